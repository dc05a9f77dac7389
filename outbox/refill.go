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
		missing, awaited, err := o.callRoll(ctx, hq, tried)
		o.mu.Lock()
		// If the roll call fails, the queue must still go.
		if o.rollDue = false; err == nil {
			o.missing = slices.Clone(missing)
		}
		o.mu.Unlock()
		o.wake.Ring()
		if tried, wait = err == nil && o.offer(ctx, hq, missing), rollEvery; awaited || len(missing) > 0 {
			wait = hurry.NextBackOff()
		} else {
			hurry.Reset()
		}
	}
}

// callRoll asks after each verdict that no mark vouches for.
func (o *Outbox) callRoll(ctx context.Context, hq *client.Client, tried bool) (missing []*Entry, awaited bool, err error) {
	known := o.vouched()
	rest, gapless := o.after(known.UpTo), true
	for first := true; first || len(rest) > 0; first = false {
		page := rest[:min(len(rest), api.MaxRoll)]
		roll, err := askRoll(ctx, hq, api.RollCall{Since: known.Mark, Tried: tried && first}, page)
		if err != nil {
			return nil, false, err
		}
		if roll.WentBack {
			o.noteRestore(vouched{Mark: roll.Mark})
			return o.callRoll(ctx, hq, false)
		}
		if len(roll.Missing) > 0 && o.Status().Refilling == 0 { // it went back to after the mark
			o.noteRestore(known)
		}
		for _, entry := range page {
			if slices.Contains(roll.Missing, entry.Key) {
				missing = append(missing, entry)
			}
			if gapless = gapless && entry.State != Queued && len(missing) == 0; gapless {
				known.UpTo = entry.Number
			}
		}
		known.Mark, awaited, rest = roll.Mark, roll.Awaited, rest[len(page):]
		o.mu.Lock()
		o.header.Vouched = known // it is saved with the next pulse; an older one only means more to ask
		o.mu.Unlock()
	}
	return missing, awaited, nil
}

func (o *Outbox) noteRestore(still vouched) {
	now := o.Now()
	_ = o.changeHeader(func(h *header) { h.Vouched, h.Restored = still, now }) // if the disk is full, memory still has them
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
	case err == nil && now.Verdict != had:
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
// to a manager, unless the desk has since joined another chain.
func (o *Outbox) revise(key api.Key, change func(*Entry)) error {
	o.saving.Lock()
	defer o.saving.Unlock()
	entry, kept := o.Entry(key)
	if !kept {
		return nil
	}
	confirmed := entry.State == Confirmed
	if change(&entry); confirmed && entry.Failed() {
		if entry.NotRefilled = true; entry.Problem.Code != api.WrongSeal && o.needsReview(entry) {
			entry.Review = ReviewPending
		}
	}
	return o.store(entry)
}
