package outbox

import (
	"cmp"
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

// Link is the state of the line to HQ.
type Link string

// The states of the line.
const (
	NotEnrolled Link = "not_enrolled"
	Connecting  Link = "connecting"
	Online      Link = "online"
	Offline     Link = "offline"
	Revoked     Link = "revoked"
	Impostor    Link = "impostor" // the server lacks HQ's pinned key
)

// Status is what the status line shows.
type Status struct {
	Link    Link
	Queued  int
	Alarm   api.Alarm // what HQ has noticed about this outbox
	Damaged string    // the damaged file that was set aside
	Today   api.Day
	Guessed bool // the time is by the computer's own clock, since it has restarted without HQ
	Edition api.Edition
	Heard   api.Edition // the edition of HQ's word on access that the desk keeps for it

	Recovering  bool        // HQ was restored, and gives no new verdicts until its desks have reported
	Restored    api.Instant // when the desk last found that HQ's ledger had gone back
	Refilling   int         // verdicts that HQ lost then, and has yet to take back
	NotRefilled int         // confirmed entries of the last 35 days that it could not take back
}

// Connected reports whether it is worth calling HQ.
func (s Status) Connected() bool { return s.Link == Online || s.Link == Connecting }

// Reachable reports whether it is worth waiting for a verdict, or asking about a
// member. An HQ that is recovering gives none, and may know less than the desk.
func (s Status) Reachable() bool { return s.Connected() && !s.Recovering }

// Status is the outbox's state now.
func (o *Outbox) Status() Status {
	o.mu.Lock()
	defer o.mu.Unlock()
	status := o.status
	status.Today = o.header.today(o.header.timeAt(o.options.Uptime()))
	status.Edition = o.header.Pulse.Edition
	status.Guessed = o.header.Anchor.NotBefore != 0
	status.Heard = o.header.Heard
	status.Recovering = status.Link == Online && o.header.Pulse.Recovering
	status.Restored = o.header.Restored
	status.Refilling = len(o.missing)
	return status
}

// Together these notice a dead line within 2 seconds.
const (
	pulseEvery = 900 * time.Millisecond
	pulseLate  = time.Second
	callLimit  = 10 * time.Second
)

// watch asks for HQ's pulse, backing off while there is none.
func (o *Outbox) watch(ctx context.Context) {
	pause := newBackoff(pulseEvery/2, 3*time.Second)
	var checkedIn checkIn
	for wait := time.Duration(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		case <-o.redial:
		}
		_ = o.file.Keep() // if it cannot be put back, the next entry is not saved, and the cashier is told
		wait = pause.NextBackOff()
		if o.Status().Link != NotEnrolled && o.pulse(ctx) {
			pause.Reset()
			wait = pulseEvery
			checkedIn = o.checkIn(ctx, checkedIn)
		} else {
			checkedIn = checkIn{} // HQ should hear at once that this desk is back
		}
	}
}

func newBackoff(first, longest time.Duration) *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: first, MaxInterval: longest, Multiplier: 2, RandomizationFactor: 0.3}
}

// patiently makes a call, and marks the line as down if it is slow. It goes on
// waiting, so that a slow line still gets its work done.
func patiently[Request, Result any](
	ctx context.Context, o *Outbox, hq *client.Client, call api.Call[Request, Result], request Request,
) (Result, error) {
	ctx, stop := context.WithTimeout(ctx, callLimit/2)
	defer stop()
	defer time.AfterFunc(pulseLate, func() { o.setLink(hq, Offline) }).Stop()
	return client.Ask(ctx, hq, call, request)
}

// setLink ignores news from before the desk enrolled again.
func (o *Outbox) setLink(from *client.Client, link Link) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if from == o.client && link != o.status.Link {
		o.status.Link = link
		o.retryNow = link == Online
		o.reconnected.Ring()
		o.wake.Ring()
		o.changed.Ring()
	}
}

type checkIn struct {
	with   *client.Client
	at     time.Time
	queued int
}

// checkIn reports to HQ every half minute, and sooner when there is news.
func (o *Outbox) checkIn(ctx context.Context, last checkIn) checkIn {
	o.mu.Lock()
	now := checkIn{o.client, time.Now(), o.status.Queued}
	report := api.CheckIn{
		Outbox: o.header.ID, Run: o.header.Run, RunID: o.runID, Damaged: o.header.Damaged != "",
		Queued: now.queued, Version: cmp.Or(o.options.Version, "unknown"), Clock: api.InstantOf(o.options.Clock()),
	}
	o.mu.Unlock()
	if now.with == last.with && now.queued == last.queued && now.at.Sub(last.at) < 30*time.Second {
		return last
	}
	desk, err := patiently(ctx, o, now.with, api.CheckIns, report)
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
