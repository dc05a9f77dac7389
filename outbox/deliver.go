package outbox

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

// inFlight is how much of a backlog is sent at once.
const inFlight = 32

// Run keeps in touch with HQ and delivers entries until ctx ends.
func (o *Outbox) Run(ctx context.Context) {
	c := courier{Outbox: o, attempts: map[api.Key]*attempt{}, outcomes: make(chan outcome, inFlight)}
	defer c.working.Wait()
	c.working.Go(func() { o.watchLink(ctx) })
	c.working.Go(func() { o.refillAfterRestores(ctx) })
	for {
		var due <-chan time.Time
		next := c.dispatch(ctx)
		if !next.IsZero() {
			due = time.After(time.Until(next))
		}
		select {
		case <-ctx.Done():
			return
		case first := <-c.outcomes:
			c.storeVerdicts(c.withOthersWaiting(first))
		case <-o.wake:
		case <-due:
		}
	}
}

// SendNow cuts every wait short. One courier does all the sending, so this
// cannot send an entry that is already on its way.
func (o *Outbox) SendNow() {
	o.retrySoon()
	o.redial.Ring()
}

func (o *Outbox) retrySoon() {
	o.mu.Lock()
	o.retryNow = true
	o.mu.Unlock()
	o.wake.Ring()
}

// The courier sends the queued entries, and nothing else does. Only the goroutine
// of [Outbox.Run] touches attempts and flying, so they need no lock.
type courier struct {
	*Outbox
	attempts map[api.Key]*attempt // of the queued entries that have been sent at least once
	flying   int                  // how many requests are on their way
	outcomes chan outcome
	working  sync.WaitGroup
}

// An attempt is how the delivery of one entry is going.
type attempt struct {
	flying bool // a request is on its way
	pause  *backoff.ExponentialBackOff
	next   time.Time // it is not sent again before this
}

// An outcome is what came of sending an entry once.
type outcome struct {
	entry   Entry
	verdict client.Verdict
	err     error
}

// send returns at once. The answer arrives in c.outcomes.
func (c *courier) send(ctx context.Context, hq *client.Client, entry Entry) {
	if c.attempts[entry.Key] == nil {
		c.attempts[entry.Key] = &attempt{pause: newBackoff(time.Second, 30*time.Second)}
	}
	c.attempts[entry.Key].flying = true
	c.flying++
	c.working.Go(func() {
		limited, stop := context.WithTimeout(ctx, callLimit)
		defer stop()
		verdict, err := hq.Send(limited, entry.Operation)
		select {
		case c.outcomes <- outcome{entry: entry, verdict: verdict, err: err}:
		case <-ctx.Done():
		}
	})
}

// withOthersWaiting gathers the outcomes that have arrived, so that one write to disk stores them all.
func (c *courier) withOthersWaiting(first outcome) []outcome {
	outcomes := []outcome{first}
	for len(c.outcomes) > 0 {
		outcomes = append(outcomes, <-c.outcomes)
	}
	return outcomes
}

// storeVerdicts saves the entries that HQ has decided. The others stay queued and
// are sent again, and so are these if they cannot be saved.
func (c *courier) storeVerdicts(outcomes []outcome) {
	var decided []Entry
	for _, sent := range outcomes {
		c.endAttempt(sent.entry.Key)
		entry, isDecided := c.entryAfter(sent)
		if isDecided {
			decided = append(decided, entry)
		}
	}
	if len(decided) == 0 {
		return
	}
	c.saving.Lock()
	defer c.saving.Unlock()
	if err := c.store(decided...); err != nil {
		return
	}
	for _, entry := range decided {
		delete(c.attempts, entry.Key)
	}
}

// endAttempt notes that a request is no longer on its way, and when the next one may go.
func (c *courier) endAttempt(key api.Key) {
	c.flying--
	tried := c.attempts[key]
	tried.flying = false
	tried.next = time.Now().Add(tried.pause.NextBackOff())
}

// entryAfter is the entry as an outcome leaves it. A refusal and its pending review
// are in the one record, so no crash can store the first without the second.
func (c *courier) entryAfter(sent outcome) (entry Entry, decided bool) {
	entry = sent.entry
	fault, permanent := permanentFault(sent.err)
	switch {
	case permanent:
		entry.park(fault)
	case sent.err != nil:
		return entry, false
	default:
		entry.decide(sent.verdict)
	}
	entry.DecidedAt = c.Now()
	if entry.Failed() && c.needsReview(entry) {
		entry.Review = ReviewPending
	}
	return entry, true
}

// permanentStatuses are those of the faults that sending again cannot cure.
var permanentStatuses = []int{http.StatusBadRequest, http.StatusForbidden, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}

// permanentFault reports whether HQ has answered that it will never take a request.
func permanentFault(err error) (*api.Problem, bool) {
	fault, fromHQ := errors.AsType[*api.Problem](err)
	return fault, fromHQ && slices.Contains(permanentStatuses, fault.Status)
}
