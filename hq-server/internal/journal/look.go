package journal

import (
	"fmt"
	"math"

	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// Look runs a pure function on a draft that is thrown away, loading what it asks for.
func Look[T any](r store.Reading, look func(*ledger.Draft) (T, error)) (T, error) {
	// The draft is never stored, so anything that it opens can have an id far beyond the real ones.
	const beyondAll = math.MaxInt64 / 2
	view := &ledger.View{Catalogue: r.Catalogue, LastMember: beyondAll, LastLot: beyondAll}
	op := ledger.Operation{At: r.Now, Received: r.Now, Day: r.Today(), Actor: r.Actor}
	return runLoaded(r.Tx, view, op, look)
}

// runLoaded runs a rule, on a new draft each time, until it has had all the rows that it asks for.
func runLoaded[T any](tx *db.Tx, view *ledger.View, op ledger.Operation, rule func(*ledger.Draft) (T, error)) (T, error) {
	for {
		found, err := runRule(&ledger.Draft{View: view, Op: op}, rule)
		if !view.Missed {
			return found, err
		}
		if err := tx.Run(loads(view)...); err != nil {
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
