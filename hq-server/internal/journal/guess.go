package journal

import (
	"slices"

	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// Most requests are new and repeat nothing. So a batch is first decided on that
// guess, and its commit has the database prove it. That spares a round trip, a
// run of each rule and most look-ups. A batch that guessed wrong is rolled back,
// and runs again asking first.

// caution counts the batches that will ask first. Each wrong guess doubles it, so
// that a storm of retries, or another process's writing, wastes few batches.
type caution struct{ left, penalty int }

const mostCaution = 64

func (c *caution) raise() {
	c.penalty = min(2*c.penalty+1, mostCaution)
	c.left = c.penalty
}

func (c *caution) relax() {
	if c.left > 0 {
		c.left--
	} else {
		c.penalty /= 2
	}
}

// mayGuess is never so for an edit or a refill, whose SQL reads what the view does not.
func (j *Journal) mayGuess(requests []*request) bool {
	return j.caution.left == 0 && j.head != head{} &&
		!slices.ContainsFunc(requests, func(r *request) bool { return r.Edit != nil || r.Lost != nil })
}

var movedHead = db.NewLookup(`SELECT 1 FROM `+theHead+` WHERE edition <> $1 OR last <> $2 OR last_key <> $3`,
	func(h head) []any { return []any{h.edition, h.last, h.lastKey} }, func(found *int) []any { return []any{found} })

// proofs is the steps that fail unless the view's guesses were right.
func proofs(view *ledger.View) []db.Step {
	return []db.Step{
		records.None(view.Loaded.Records.Guessed(func(r ledger.Record) bool { return r.ID != 0 })),
		claims.None(view.Loaded.Claims.Guessed(func(c ledger.Claim) bool { return c.Turn != 0 })),
		counters.None(view.Kept.Counters.Guessed(func(c ledger.Counter) bool { return c.Turn != 0 })),
		probes.None(view.Loaded.Probes.Guessed(func([]ledger.Redemption) bool { return false })),
	}
}
