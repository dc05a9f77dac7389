package outbox

import (
	"context"
	"slices"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

const rollEvery = 5 * time.Second

// refillAfterRestores notices when HQ's ledger has gone back, whether by `punchcard restore`
// or by a file copied by hand, and sends HQ the operations that it has lost.
func (o *Outbox) refillAfterRestores(ctx context.Context) {
	offeredAll := false
	wait := rollEvery
	hurry := newBackoff(100*time.Millisecond, rollEvery)
	for o.rollNow.Wait(ctx, wait) {
		if o.Status().Link != Online {
			offeredAll = false
			continue
		}
		var found rollResult
		found, offeredAll = o.refillOnce(ctx, offeredAll)
		if found.recovering || len(found.missing) > 0 {
			wait = hurry.NextBackOff()
		} else {
			wait = rollEvery
			hurry.Reset()
		}
	}
}

// refillOnce asks HQ what it lacks, and offers it that. It reports whether everything was
// offered, which the next roll call passes on to HQ.
func (o *Outbox) refillOnce(ctx context.Context, offeredBefore bool) (found rollResult, offeredAll bool) {
	hq := o.Client()
	// A restored HQ goes on once its desks have reported. It must first learn from the word
	// whose access was ended since the backup, so the desk reports nothing until it has.
	var report api.RollCall
	if err := o.exchangeWord(ctx, hq); err == nil {
		report = api.RollCall{Tried: offeredBefore, Last: true}
	}
	found, err := o.callRoll(ctx, hq, report)
	if err != nil {
		o.rollFailed()
		return rollResult{}, false
	}
	o.rollAnswered(found)
	_ = o.markLost(found.missing) // if the disk is full, HQ must still get them back
	return found, o.offer(ctx, hq, found.missing)
}

// rollFailed lets the queue go anyway, or a roll call that always failed would hold it for ever.
func (o *Outbox) rollFailed() {
	o.mu.Lock()
	o.rollDue = false
	o.mu.Unlock()
	o.wake.Ring()
}

// rollAnswered lets the queue go, except for the cards that have an entry missing.
func (o *Outbox) rollAnswered(found rollResult) {
	o.mu.Lock()
	o.rollDue = false
	o.missing = slices.Clone(found.missing)
	pulseIsOutOfDate := found.recovering != o.header.Pulse.Recovering
	o.mu.Unlock()
	o.wake.Ring()
	if pulseIsOutOfDate {
		o.redial.Ring()
	}
}

// markLost saves that these entries need a refill, before any is sent. If the answer to a
// refill then goes astray, the desk sends it again, although HQ no longer lacks the key.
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

// offer sends the missing entries in order, and reports whether HQ answered for all of them.
// It goes on past one that HQ keeps waiting or fails on, since another desk's refill may
// depend on a later one. Any other error, such as a dead line, ends it.
func (o *Outbox) offer(ctx context.Context, hq *client.Client, missing []*Entry) (all bool) {
	all = true
	for _, entry := range missing {
		o.changed.Ring()
		err := o.refill(ctx, hq, entry)
		if api.HasCode(err, api.Unavailable) {
			all = false
			continue
		}
		if err != nil {
			return false
		}
	}
	return all
}

// refill offers one entry. It stays missing, without an error, if HQ waits for other desks.
func (o *Outbox) refill(ctx context.Context, hq *client.Client, entry *Entry) error {
	verdict, err := sendRefill(ctx, hq, entry)
	fault, permanent := permanentFault(err)
	var change func(*Entry)
	switch {
	case api.HasCode(err, api.AwaitingDesks):
		return nil
	case permanent:
		change = func(e *Entry) { e.park(fault) }
	case err != nil:
		return err
	default:
		change = func(e *Entry) { e.decide(verdict) }
	}
	if err := o.storeRefilled(entry.Key, change); err != nil {
		return err
	}
	o.mu.Lock()
	o.missing = slices.DeleteFunc(o.missing, func(e *Entry) bool { return e == entry })
	o.mu.Unlock()
	o.wake.Ring()
	o.changed.Ring()
	return nil
}

// sendRefill gives HQ an operation with its lost verdict, and returns the verdict that it has now.
func sendRefill(ctx context.Context, hq *client.Client, entry *Entry) (client.Verdict, error) {
	ctx, stop := context.WithTimeout(ctx, callLimit)
	defer stop()
	lost := string(entry.Result) + string(entry.Refusal) // one of the two is empty
	refill := api.Refill{ID: entry.Key, Kind: entry.Kind, Request: entry.Body, Verdict: lost, Seal: entry.Seal}
	answer, err := client.Ask(ctx, hq, api.Refills, refill)
	if err != nil {
		return client.Verdict{}, err
	}
	if answer.Seal == "" { // a proxy may answer with JSON of its own
		return client.Verdict{}, client.ErrNotHQ
	}
	return client.Verdict{Status: answer.Status, Body: []byte(answer.Verdict), Seal: answer.Seal}, nil
}

// storeRefilled saves what a refill has made of an entry.
func (o *Outbox) storeRefilled(key api.Key, change func(*Entry)) error {
	o.saving.Lock()
	defer o.saving.Unlock()
	entry, kept := o.Entry(key)
	if !kept { // it has been pruned meanwhile
		return nil
	}
	wasConfirmed := entry.State == Confirmed
	entry.Lost = false
	change(&entry)
	// An entry that HQ calls cancelled had been undone or replaced, so nothing is lost with it.
	if wasConfirmed && entry.Failed() && entry.Problem.Code != api.Cancelled {
		entry.NotRefilled = true
		if o.lossNeedsReview(entry) {
			entry.Review = ReviewPending
		}
	}
	return o.store(entry)
}

// lossNeedsReview reports whether a manager should see an entry that was confirmed
// before a restore, and has failed now.
func (o *Outbox) lossNeedsReview(lost Entry) bool {
	// Its verdict was another chain's, so it is nothing to this chain's managers.
	if lost.Problem.Code == api.WrongSeal {
		return false
	}
	// A manager's answer to a review is not reviewed when it first fails. But this one had
	// been accepted, so money may have changed hands, and the review has ended otherwise since.
	if lost.EndsReview() {
		return true
	}
	return o.needsReview(lost)
}
