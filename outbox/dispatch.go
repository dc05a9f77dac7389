package outbox

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

// dispatch sends each card's oldest queued entry, and queues the reviews of the refusals
// that nobody saw. It returns when to look again, or zero if nothing waits for a time.
func (c *courier) dispatch(ctx context.Context) time.Time {
	r := c.beginRound()
	if r.retryNow {
		c.endPauses()
	}
	slices.SortStableFunc(r.entries, byTurn)
	var unseen []api.Key
	for _, entry := range r.entries {
		if entry.Review == ReviewPending {
			r.lookAgainBy(time.Now().Add(time.Second))
			if !c.Attended(entry.Key) {
				unseen = append(unseen, entry.Key)
			}
		}
		if entry.State == Queued {
			c.sendIfReady(ctx, &r, entry)
		}
	}
	c.queueReviews(unseen)
	return r.next
}

// A round is one pass of the courier over the unfinished entries.
type round struct {
	hq       *client.Client
	online   bool // HQ is there, has answered the roll call, and is giving verdicts
	retryNow bool
	entries  []*Entry

	// These are the cards and members whose turn an earlier entry has taken.
	busyCards   map[api.CardNumber]bool
	busyMembers map[api.Key]bool

	next time.Time // when the next round is due
}

// beginRound copies what a round needs, so that the round itself holds no lock.
func (c *courier) beginRound() round {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := round{
		hq:          c.client,
		online:      c.status.Link == Online && !c.rollDue && !c.header.Pulse.Recovering,
		retryNow:    c.retryNow,
		entries:     slices.Clone(c.unfinished),
		busyCards:   map[api.CardNumber]bool{},
		busyMembers: map[api.Key]bool{},
	}
	c.retryNow = false
	// What a restored HQ has yet to get back goes first. A queued swipe may use a pack
	// whose sale HQ has lost.
	for _, entry := range c.missing {
		r.takeTurn(entry)
	}
	return r
}

// takeTurn reports whether an entry is the round's first about its card and its member.
// Either way, later entries about them must wait.
func (r *round) takeTurn(entry *Entry) (first bool) {
	card := entry.Card.Folded()
	first = !r.busyCards[card] && !r.busyMembers[entry.Member]
	if card != "" {
		r.busyCards[card] = true
	}
	if entry.Member != "" {
		r.busyMembers[entry.Member] = true
	}
	return first
}

func (r *round) lookAgainBy(t time.Time) {
	if r.next.IsZero() || t.Before(r.next) {
		r.next = t
	}
}

// endPauses lets every entry that is waiting for a retry go at once.
func (c *courier) endPauses() {
	for _, tried := range c.attempts {
		tried.pause.Reset()
		tried.next = time.Time{}
	}
}

// byTurn is the order of saving, except that a sale which replaces another takes that
// one's place. It then reaches HQ before the visits that were drawn on its pack in between.
func byTurn(a, b *Entry) int {
	return cmp.Compare(cmp.Or(a.Place, a.Number), cmp.Or(b.Place, b.Number))
}

// sendIfReady sends a queued entry, unless it must wait for its turn, its retry or the line.
func (c *courier) sendIfReady(ctx context.Context, r *round, entry *Entry) {
	first := r.takeTurn(entry)
	if !first {
		return
	}
	tried := c.attempts[entry.Key]
	if tried != nil && tried.flying {
		return
	}
	if tried != nil && time.Now().Before(tried.next) {
		r.lookAgainBy(tried.next)
		return
	}
	lineHasRoom := r.online && c.flying < inFlight
	if lineHasRoom || (tried == nil && c.isUrgent(entry)) {
		c.send(ctx, r.hq, *entry)
	}
}

// isUrgent reports whether an entry gets its first try even though the line is busy or
// seems to be down. It does if the member is at the counter. An entry whose time is a
// guess never does, because it should wait for HQ's pulse to correct that time.
func (c *courier) isUrgent(entry *Entry) bool {
	return entry.NotBefore == 0 && c.Attended(entry.Key)
}
