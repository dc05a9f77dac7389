// Package tally holds a desk's own record of each day against HQ's, key by key,
// and tells HQ how they compare.
package tally

import (
	"context"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
)

const (
	every    = 20 * time.Second
	maxDays  = 30 // the outbox keeps entries for longer
	maxKeys  = 2000
	patience = 30 * time.Second
)

// Run compares today and yesterday, and then any day on which something has
// settled since, until ctx ends.
func Run(ctx context.Context, box *outbox.Outbox) {
	compared := box.Now().Add(-time.Minute) // delivery may have begun already
	var last outbox.Status
	for ticks := time.Tick(every); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		now := box.Now()
		status := box.Status()
		oldest := now + 1
		if status != last {
			oldest = now.Add(-24 * time.Hour)
		}
		for _, entry := range box.Entries() {
			if entry.DecidedAt >= compared {
				oldest = min(oldest, entry.At)
			}
		}
		// Until its work is back after a restore, the desk's record must differ from HQ's.
		settled := status.Link == outbox.Online && !status.Recovering && status.Refilling == 0
		if settled && oldest <= now && Since(ctx, box, oldest) == nil {
			compared = now
			last = status
		}
	}
}

// Since compares each day from the one that holds an instant until today.
func Since(ctx context.Context, box *outbox.Outbox, oldest api.Instant) error {
	for day, back := box.Status().Today, 0; back < maxDays; day, back = day.Plus(-1), back+1 {
		if began, err := compare(ctx, box, day); err != nil || began <= oldest {
			return err
		}
	}
	return nil
}

// compare reads HQ's side first. Whatever HQ has was in the outbox before it was sent.
func compare(ctx context.Context, box *outbox.Outbox, day api.Day) (began api.Instant, err error) {
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	record := api.DeskRecord{Day: day}
	listed := map[api.Key]bool{}
	own := api.OwnDay{Page: api.Page[api.Key]{Next: "0"}}
	for own.Next != "" {
		own, err = client.Ask(ctx, box.Client(), api.GetOwnDay, api.OwnDayQuery{Day: day, After: own.Next})
		if err != nil {
			return 0, err
		}
		for _, key := range own.Items {
			switch entry, held := box.Entry(key); {
			case !held:
				record.Absent = append(record.Absent, key)
			case entry.Failed():
				record.Failed = append(record.Failed, key)
			default:
				record.Matched++
			}
			listed[key] = true
		}
	}
	for _, entry := range box.Entries() {
		switch {
		case listed[entry.Key] || entry.At < own.From || entry.At >= own.Until:
		case entry.State == outbox.Queued:
			record.Queued++
		case entry.State == outbox.Confirmed:
			record.Confirmed = append(record.Confirmed, entry.Key)
		}
	}
	for _, keys := range []*[]api.Key{&record.Confirmed, &record.Failed, &record.Absent} {
		*keys = (*keys)[:min(len(*keys), maxKeys)]
	}
	_, err = client.Ask(ctx, box.Client(), api.DeskRecords, record)
	return own.From, err
}
