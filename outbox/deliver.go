package outbox

import (
	"cmp"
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
	c.working.Go(func() { o.watch(ctx) })
	c.working.Go(func() { o.keepHQWhole(ctx) })
	for {
		var due <-chan time.Time
		if next := c.dispatch(ctx); !next.IsZero() {
			due = time.After(time.Until(next))
		}
		select {
		case <-ctx.Done():
			return
		case first := <-c.outcomes:
			outcomes := []outcome{first}
			for len(c.outcomes) > 0 {
				outcomes = append(outcomes, <-c.outcomes)
			}
			c.settle(outcomes)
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

// The courier is the only one to send what has no verdict yet.
type courier struct {
	*Outbox
	attempts map[api.Key]*attempt
	flying   int
	outcomes chan outcome
	working  sync.WaitGroup
}

type attempt struct {
	flying bool
	pause  *backoff.ExponentialBackOff
	next   time.Time
}

type outcome struct {
	entry   Entry
	verdict client.Verdict
	err     error
}

// dispatch sends each card's oldest queued entry, and reports the refusals that
// nobody saw. It returns when to look again, if anything is waiting for a time.
func (c *courier) dispatch(ctx context.Context) (next time.Time) {
	c.mu.Lock()
	online := c.status.Link == Online && !c.rollDue && !c.header.Pulse.Recovering
	hq := c.client
	retryNow := c.retryNow
	unfinished := slices.Clone(c.unfinished)
	// What is queued may depend on what a restored HQ has yet to get back.
	cards := map[api.CardNumber]bool{}
	members := map[api.Key]bool{}
	for _, entry := range c.missing {
		cards[entry.Card.Folded()] = entry.Card != ""
		members[entry.Member] = entry.Member != ""
	}
	c.retryNow = false
	c.mu.Unlock()
	if retryNow {
		for _, tried := range c.attempts {
			tried.pause.Reset()
			tried.next = time.Time{}
		}
	}
	waitFor := func(t time.Time) {
		if next.IsZero() || t.Before(next) {
			next = t
		}
	}
	// A sale that was paid another way goes before the visits that its pack has given since.
	slices.SortStableFunc(unfinished, func(a, b *Entry) int { return cmp.Compare(cmp.Or(a.Place, a.Number), cmp.Or(b.Place, b.Number)) })
	var unseen []api.Key
	for _, entry := range unfinished {
		if entry.Review == ReviewPending {
			waitFor(time.Now().Add(time.Second))
			if !c.Attended(entry.Key) {
				unseen = append(unseen, entry.Key)
			}
		}
		if entry.State != Queued {
			continue
		}
		card := entry.Card.Folded()
		behind := cards[card] || members[entry.Member]
		cards[card] = card != ""
		members[entry.Member] = entry.Member != ""
		switch tried := c.attempts[entry.Key]; {
		case behind, tried != nil && tried.flying:
		case tried != nil && time.Now().Before(tried.next):
			waitFor(tried.next)
		// A backlog waits for the line. A swipe that someone is watching gets one try at once,
		// unless its time is a guess, which HQ's pulse is about to correct.
		case online && c.flying < inFlight, tried == nil && entry.NotBefore == 0 && c.Attended(entry.Key):
			c.send(ctx, hq, *entry)
		}
	}
	c.queueReviews(unseen)
	return next
}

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
		case c.outcomes <- outcome{entry, verdict, err}:
		case <-ctx.Done():
		}
	})
}

// neverTaken is the faults that sending again cannot cure.
var neverTaken = []int{http.StatusBadRequest, http.StatusForbidden, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}

// settle stores verdicts. A refusal and its pending review are one record, so
// no crash can hide one. An entry whose verdict cannot be stored stays queued.
func (c *courier) settle(outcomes []outcome) {
	var settled []Entry
	for _, o := range outcomes {
		c.flying--
		tried := c.attempts[o.entry.Key]
		tried.flying = false
		tried.next = time.Now().Add(tried.pause.NextBackOff())
		entry := o.entry
		fault, fromHQ := errors.AsType[*api.Problem](o.err)
		switch {
		case fromHQ && slices.Contains(neverTaken, fault.Status):
			entry.park(fault)
		case o.err != nil:
			continue
		default:
			entry.decide(o.verdict)
		}
		entry.DecidedAt = c.Now()
		if entry.Failed() && c.needsReview(entry) {
			entry.Review = ReviewPending
		}
		settled = append(settled, entry)
	}
	if len(settled) == 0 {
		return
	}
	c.saving.Lock()
	defer c.saving.Unlock()
	if c.store(settled...) == nil {
		for _, entry := range settled {
			delete(c.attempts, entry.Key)
		}
	}
}
