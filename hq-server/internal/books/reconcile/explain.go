package reconcile

import (
	"fmt"
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

const (
	entriesShown = 10
	anEntry      = `SELECT COALESCE(key, ''), COALESCE(at, 0), lot_id, cause, quantity, value
		FROM entries e LEFT JOIN operations ON id = e.operation_id WHERE `
)

// explain names each finding's lot or operation and its branch, and adds its last entries.
func (f *findings) explain(r store.Reading) error {
	var steps []db.Step
	var lots []string
	for i := range f.listed {
		found := &f.listed[i]
		switch {
		case found.lot != 0:
			steps = append(steps, found.explainLot(r))
			lots = append(lots, fmt.Sprint(found.lot))
		case found.operation != 0:
			steps = append(steps, found.explainOperation(r)...)
		}
	}
	// A damaged lot's chain of entries cannot be trusted, so one pass through all entries finds those of every lot.
	if len(lots) > 0 {
		steps = append(steps, entriesWhere(`lot_id IN (`+strings.Join(lots, ", ")+`)`, f.showWithItsLot))
	}
	if err := r.Tx.Run(steps...); err != nil {
		return fmt.Errorf("describing the differences: %w", err)
	}
	return nil
}

func (found *finding) explainLot(r store.Reading) db.Step {
	// Only a finding of [lotBalances] can be repaired, and it is the only kind that has both a lot and
	// a subject.
	if found.Subject != "" {
		found.Repair = &api.Damage{Lot: int64(found.lot)}
	}
	found.Subject = fmt.Sprint("lot ", found.lot, found.Subject)
	return db.Query(func(row db.Row) error {
		var branch ledger.BranchID
		err := row.Scan(&branch)
		found.Branch = r.Branches.Get(branch).Code
		return err
	}, `SELECT branch_id FROM lots WHERE id = $1`, found.lot)
}

func (found *finding) explainOperation(r store.Reading) []db.Step {
	found.Subject = fmt.Sprint("operation number ", found.operation) // this stays if its row is gone
	name := db.Query(func(row db.Row) error {
		var branch ledger.BranchID
		err := row.Scan(&found.Subject, &branch)
		found.Branch = r.Branches.Get(branch).Code
		return err
	}, `SELECT 'operation ' || key, branch_id FROM operations WHERE id = $1`, found.operation)
	return []db.Step{name, entriesWhere(`e.operation_id = $1`, found.show, found.operation)}
}

func entriesWhere(condition string, each func(api.LedgerEntry), args ...any) db.Step {
	return db.Query(func(row db.Row) error {
		var e api.LedgerEntry
		if err := row.Scan(&e.Operation, &e.At, &e.Lot, &e.Cause, &e.Quantity, &e.Value); err != nil {
			return err
		}
		each(e)
		return nil
	}, anEntry+condition+` ORDER BY e.operation_id, number`, args...)
}

func (f *findings) showWithItsLot(entry api.LedgerEntry) {
	for i := range f.listed {
		if int64(f.listed[i].lot) == entry.Lot {
			f.listed[i].show(entry)
		}
	}
}

// show adds an entry to a finding, which keeps only the last few.
func (found *finding) show(entry api.LedgerEntry) {
	found.Entries = append(found.Entries, entry)
	if len(found.Entries) > entriesShown {
		found.Entries = found.Entries[1:]
	}
}
