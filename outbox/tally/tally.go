// Package tally compares a desk's own record of each day with HQ's, key by key,
// and tells HQ how they differ.
package tally

import (
	"context"
	"fmt"
	"math"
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

// Run compares today and yesterday, and then any day of which an entry has been
// decided since, until ctx ends.
func Run(ctx context.Context, box *outbox.Outbox) {
	comparedAt := box.Now().Add(-time.Minute) // delivery may have begun already
	var comparedStatus outbox.Status
	ticks := time.Tick(every)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		now := box.Now()
		status := box.Status()
		// Until its work is back after a restore, the desk's record must differ from HQ's.
		if status.Link != outbox.Online || status.Recovering || status.Refilling > 0 {
			continue
		}
		oldest := oldestDecidedSince(box, comparedAt)
		if status != comparedStatus {
			oldest = min(oldest, now.Add(-24*time.Hour))
		}
		if oldest > now { // there is nothing new
			continue
		}
		if err := Since(ctx, box, oldest); err != nil {
			continue // it is tried again at the next tick
		}
		comparedAt = now
		comparedStatus = status
	}
}

// oldestDecidedSince is the time of the oldest entry that has been decided since an
// instant. If there is none, it is later than any time.
func oldestDecidedSince(box *outbox.Outbox, since api.Instant) api.Instant {
	oldest := api.Instant(math.MaxInt64)
	for _, entry := range box.Entries() {
		if entry.DecidedAt >= since {
			oldest = min(oldest, entry.At)
		}
	}
	return oldest
}

// Since compares each day from today back to the one that holds an instant.
func Since(ctx context.Context, box *outbox.Outbox, oldest api.Instant) error {
	day := box.Status().Today
	for range maxDays {
		began, err := compare(ctx, box, day)
		if err != nil {
			return fmt.Errorf("comparing %s with HQ: %w", day, err)
		}
		if began <= oldest {
			return nil
		}
		day = day.Plus(-1)
	}
	return nil
}

// compare tells HQ how the two records of a day differ, and returns when that day began.
// It reads HQ's side first. An entry is saved before it is sent, so the outbox then has
// every key that HQ listed, even if a swipe is made meanwhile.
func compare(ctx context.Context, box *outbox.Outbox, day api.Day) (began api.Instant, err error) {
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	c := comparison{box: box, record: api.DeskRecord{Day: day}, atHQ: map[api.Key]bool{}}
	page := api.OwnDay{Page: api.Page[api.Key]{Next: "0"}}
	for page.Next != "" {
		page, err = client.Ask(ctx, box.Client(), api.GetOwnDay, api.OwnDayQuery{Day: day, After: page.Next})
		if err != nil {
			return 0, err
		}
		c.addKeysAtHQ(page.Items)
	}
	c.addEntriesNotAtHQ(page.From, page.Until)
	c.record.Confirmed = firstKeys(c.record.Confirmed)
	c.record.Failed = firstKeys(c.record.Failed)
	c.record.Absent = firstKeys(c.record.Absent)
	_, err = client.Ask(ctx, box.Client(), api.DeskRecords, c.record)
	return page.From, err
}

// A comparison builds the record of one day.
type comparison struct {
	box    *outbox.Outbox
	record api.DeskRecord
	atHQ   map[api.Key]bool
}

func (c *comparison) addKeysAtHQ(keys []api.Key) {
	for _, key := range keys {
		c.atHQ[key] = true
		entry, held := c.box.Entry(key)
		switch {
		case !held:
			c.record.Absent = append(c.record.Absent, key)
		case entry.Failed():
			c.record.Failed = append(c.record.Failed, key)
		default:
			c.record.Matched++
		}
	}
}

func (c *comparison) addEntriesNotAtHQ(from, until api.Instant) {
	for _, entry := range c.box.Entries() {
		if c.atHQ[entry.Key] || entry.At < from || entry.At >= until {
			continue
		}
		if entry.State == outbox.Queued {
			c.record.Queued++
		}
		if entry.State == outbox.Confirmed {
			c.record.Confirmed = append(c.record.Confirmed, entry.Key)
		}
	}
}

// firstKeys cuts a list to what HQ takes.
func firstKeys(keys []api.Key) []api.Key { return keys[:min(len(keys), maxKeys)] }
