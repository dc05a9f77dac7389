package journal

import (
	"fmt"
	"math"

	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// Look runs a pure function on a draft that is thrown away, loading what it asks for.
func Look[T any](r store.Reading, look func(*ledger.Draft) (T, error)) (T, error) {
	// The draft is never stored, so anything that it opens can have an id far beyond the real ones.
	const beyondAll = math.MaxInt64 / 2
	view := &ledger.View{Catalogue: r.Catalogue, LastMember: beyondAll, LastLot: beyondAll}
	op := ledger.Operation{At: r.Now, Received: r.Now, Day: r.Today(), Actor: r.Actor}
	for {
		found, err := runRule(&ledger.Draft{View: view, Op: op}, look)
		if !view.Missed {
			return found, err
		}
		if err := r.Tx.Run(loads(view)...); err != nil {
			return found, fmt.Errorf("loading what a rule reads: %w", err)
		}
	}
}

// runRule is the only place where a rule is called. A row that is not loaded yet reads
// as none, so a rule may well panic on it, as in d.LotsOf(member, ledger.Money)[0].
// That does no harm: the panic becomes an error, and since the view has missed a row,
// the caller drops the error, loads the row and runs the rule again.
func runRule[T any](d *ledger.Draft, rule func(*ledger.Draft) (T, error)) (result T, err error) {
	defer survive(&err)
	return rule(d)
}

// Take gives an edit a claim's next turn, as [ledger.Draft.Take] does for a rule. It
// is written at once, so that the SQL of the batch's other edits finds it.
func Take(e store.Edit, claim ledger.Claim) error {
	taken := claim.PassTo(e.Op.ID, e.Op.Key)
	return e.Tx.Run(addClaim.Of([]ledger.Claim{taken}))
}
