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

// guessPause stops the guessing for a while after a wrong guess. Each wrong guess
// doubles the pause, so that a storm of retries, or another process's writing,
// wastes few batches. Each right guess halves it again.
type guessPause struct {
	length int // in batches
	left   int
}

const longestPause = 64

func (p *guessPause) wentWrong() {
	p.length = min(2*p.length+1, longestPause)
	p.left = p.length
}

func (p *guessPause) committed() {
	if p.left > 0 {
		p.left--
	} else {
		p.length /= 2
	}
}

// mayGuess is false during a pause. It is also false for a batch with an edit or a refill, since their
// SQL reads rows that the view does not hold, and for the first batch, which does not know the head
// yet.
func (j *Journal) mayGuess(requests []*request) bool {
	hasSQL := slices.ContainsFunc(requests, func(r *request) bool { return r.Edit != nil || r.Lost != nil })
	return !j.options.NoCache && j.guesses.left == 0 && j.head != head{} && !hasSQL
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
