package outbox

import (
	"cmp"
	"context"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

const checkInEvery = 30 * time.Second

// A checkIn is what the desk remembers of a report to HQ, to tell when the next is due.
type checkIn struct {
	with   *client.Client // which is another once the desk has enrolled again
	at     time.Time
	queued int
}

func (c checkIn) isDueAfter(last checkIn) bool {
	return c.with != last.with || c.queued != last.queued || c.at.Sub(last.at) >= checkInEvery
}

// checkIn reports the desk's state to HQ every half minute, and sooner when there is
// news. It returns the latest report that HQ has received.
func (o *Outbox) checkIn(ctx context.Context, last checkIn) checkIn {
	o.mu.Lock()
	now := checkIn{with: o.client, at: time.Now(), queued: o.status.Queued}
	report := api.CheckIn{
		Outbox: o.header.ID, Run: o.header.Run, RunID: o.runID, Damaged: o.header.Damaged != "",
		Queued: now.queued, Version: cmp.Or(o.options.Version, "unknown"), Clock: api.InstantOf(o.options.Clock()),
	}
	o.mu.Unlock()
	if !now.isDueAfter(last) {
		return last
	}
	desk, err := askWatchingLink(ctx, o, now.with, api.CheckIns, report)
	if err != nil {
		return last
	}
	if report.Damaged {
		_ = o.changeHeader(func(h *header) { h.Damaged = "" }) // at worst HQ is told twice
	}
	o.mu.Lock()
	o.status.Alarm = desk.Alarm
	o.mu.Unlock()
	o.changed.Ring()
	return now
}
