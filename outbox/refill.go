package outbox

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

const rollEvery = 5 * time.Second

// vouched says that a ledger which holds the mark has the verdict of every entry up to a number.
type vouched struct {
	Mark *api.Mark `json:"mark,omitempty"`
	UpTo uint64    `json:"up_to,omitempty"`
}

// keepHQWhole notices a ledger that has gone back, however that came about, and
// sends it again what it has lost.
func (o *Outbox) keepHQWhole(ctx context.Context) {
	var tried bool
	hurry := newBackoff(100*time.Millisecond, rollEvery)
	for wait := rollEvery; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		case <-o.reconnected:
		}
		if o.Status().Link != Online {
			tried = false
			continue
		}
		hq := o.Client()
		// The word goes first, so that HQ has shut out whom it should before this desk lets it go on.
		heard := o.exchangeWord(ctx, hq) == nil
		missing, recovering, err := o.callRoll(ctx, hq, api.RollCall{Tried: heard && tried, Last: heard})
		o.mu.Lock()
		o.rollDue = false // even if the roll call failed, the queue must go
		if err == nil {
			o.missing = slices.Clone(missing)
		}
		news := err == nil && recovering != o.header.Pulse.Recovering
		o.mu.Unlock()
		o.wake.Ring()
		if news {
			o.redial.Ring()
		}
		_ = o.markLost(missing) // if the disk is full, HQ must still get them back
		tried = err == nil && o.offer(ctx, hq, missing)
		wait = rollEvery
		if recovering || len(missing) > 0 {
			wait = hurry.NextBackOff()
		} else {
			hurry.Reset()
		}
	}
}

// callRoll asks after each verdict that no mark vouches for, a page at a time. What
// the desk has to report goes with the first page, or with the last.
func (o *Outbox) callRoll(ctx context.Context, hq *client.Client, report api.RollCall) (missing []*Entry, recovering bool, err error) {
	known := o.vouched()
	rest := o.after(known.UpTo)
	gapless := true
	for first := true; first || len(rest) > 0; first = false {
		page := rest[:min(len(rest), api.MaxRoll)]
		last := len(page) == len(rest) && len(missing) == 0
		roll, err := askRoll(ctx, hq, api.RollCall{Since: known.Mark, Tried: report.Tried && first, Last: report.Last && last}, page)
		if err != nil {
			return nil, false, err
		}
		if roll.WentBack {
			o.noteRestore(vouched{Mark: roll.Mark})
			return o.callRoll(ctx, hq, api.RollCall{})
		}
		if len(roll.Missing) > 0 && o.Status().Refilling == 0 { // it went back to after the mark
			o.noteRestore(known)
		}
		for _, entry := range page {
			if entry.Lost || slices.Contains(roll.Missing, entry.Key) {
				missing = append(missing, entry)
			}
			gapless = gapless && entry.State != Queued && len(missing) == 0
			if gapless {
				known.UpTo = entry.Number
			}
		}
		known.Mark = roll.Mark
		recovering = roll.Recovering
		rest = rest[len(page):]
		o.mu.Lock()
		o.header.Vouched = known // it is saved with the next pulse; an older one only means more to ask
		o.mu.Unlock()
	}
	return missing, recovering, nil
}

func (o *Outbox) noteRestore(still vouched) {
	now := o.Now()
	_ = o.changeHeader(func(h *header) {
		h.Vouched = still
		h.Restored = now
	}) // if the disk is full, memory still has them
	o.changed.Ring()
}

func (o *Outbox) vouched() vouched {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.header.Vouched
}

func askRoll(ctx context.Context, hq *client.Client, call api.RollCall, entries []*Entry) (api.Roll, error) {
	for _, entry := range entries {
		if entry.Seal != "" {
			call.Keys = append(call.Keys, entry.Key)
		}
	}
	ctx, stop := context.WithTimeout(ctx, callLimit/2)
	defer stop()
	roll, err := client.Ask(ctx, hq, api.RollCalls, call)
	if err == nil && roll.Mark == nil { // a proxy may answer with JSON of its own
		err = client.ErrNotHQ
	}
	return roll, err
}

// markLost is saved before any refill is sent, so that one whose answer goes astray is sent again.
func (o *Outbox) markLost(missing []*Entry) error {
	o.saving.Lock()
	defer o.saving.Unlock()
	var marked []Entry
	for _, lost := range missing {
		entry, kept := o.Entry(lost.Key)
		if kept && !entry.Lost {
			entry.Lost = true
			marked = append(marked, entry)
		}
	}
	return o.store(marked...)
}

// offer goes on past an entry that waits or that HQ fails on, since another desk may need the next.
func (o *Outbox) offer(ctx context.Context, hq *client.Client, missing []*Entry) (all bool) {
	all = true
	for _, entry := range missing {
		o.changed.Ring()
		err := o.refill(ctx, hq, entry)
		if fault, fromHQ := errors.AsType[*api.Problem](err); err != nil && (!fromHQ || fault.Code != api.Unavailable) {
			return false
		}
		all = all && err == nil
	}
	return all
}

// refill offers one entry. It stays missing, without an error, if HQ waits for other desks.
func (o *Outbox) refill(ctx context.Context, hq *client.Client, entry *Entry) error {
	ctx, stop := context.WithTimeout(ctx, callLimit)
	defer stop()
	had := string(entry.Result) + string(entry.Refusal)
	now, err := client.Ask(
		ctx, hq, api.Refills, api.Refill{ID: entry.Key, Kind: entry.Kind, Request: entry.Body, Verdict: had, Seal: entry.Seal},
	)
	fault, fromHQ := errors.AsType[*api.Problem](err)
	switch {
	case fromHQ && fault.Code == api.AwaitingDesks:
		return nil
	case fromHQ && slices.Contains(neverTaken, fault.Status):
		err = o.revise(entry.Key, func(e *Entry) { e.park(fault) })
	case err == nil && now.Seal == "":
		err = client.ErrNotHQ
	case err == nil:
		err = o.revise(entry.Key, func(e *Entry) {
			e.decide(client.Verdict{Status: now.Status, Body: []byte(now.Verdict), Seal: now.Seal})
		})
	}
	if err != nil {
		return err
	}
	o.mu.Lock()
	o.missing = slices.DeleteFunc(o.missing, func(e *Entry) bool { return e == entry })
	o.mu.Unlock()
	o.wake.Ring()
	o.changed.Ring()
	return nil
}

// revise stores an entry's new fate. One that was confirmed and now is not goes
// to a manager, unless its verdict is from another chain. So does a manager's own
// answer to a review: money may have changed hands, and the review ended otherwise since.
func (o *Outbox) revise(key api.Key, change func(*Entry)) error {
	o.saving.Lock()
	defer o.saving.Unlock()
	entry, kept := o.Entry(key)
	if !kept {
		return nil
	}
	confirmed := entry.State == Confirmed
	entry.Lost = false
	change(&entry)
	// One that is cancelled had been undone or replaced, so nothing is lost with it.
	if confirmed && entry.Failed() && entry.Problem.Code != api.Cancelled {
		entry.NotRefilled = true
		if entry.Problem.Code != api.WrongSeal && (entry.EndsReview() || o.needsReview(entry)) {
			entry.Review = ReviewPending
		}
	}
	return o.store(entry)
}
