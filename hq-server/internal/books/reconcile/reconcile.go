// Package reconcile recomputes every stored figure from the append-only rows, and
// holds each desk's record against HQ's. It repairs nothing by itself.
package reconcile

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/totals"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// A finding is a difference, and the rows that it is about.
type finding struct {
	api.Difference
	lot       ledger.LotID
	operation ledger.OperationID
}

type findings struct {
	listed []finding
	more   api.Count
}

func (f *findings) add(found finding) {
	switch {
	case found.Stored == found.Computed:
	case len(f.listed) < api.MaxDifferences:
		f.listed = append(f.listed, found)
	default:
		f.more++
	}
}

// Run lists the differences. It reads one snapshot, so writes that go on
// meanwhile cannot cause a false one.
func Run(r store.Reading, _ api.Nothing) (api.Reconciliation, error) {
	var f findings
	err := r.Tx.Run(append(f.steps(checks), db.Query(f.checkMoney, moneyOfOperations))...)
	err = cmp.Or(err, f.checkLimits(r))
	// Damage to any other row upsets the totals too, and is the thing to name.
	if len(f.listed) == 0 {
		err = cmp.Or(err, r.Tx.Run(f.steps(checksOfTotals)...))
		if len(f.listed) == 0 && err == nil {
			sum := finding{Difference: api.Difference{Figure: "daily totals", Subject: "their checksum"}}
			sum.Computed, sum.Stored, err = totals.Checksums(r.Tx)
			f.add(sum)
		}
		for i := range f.listed {
			f.listed[i].Repair = &api.Damage{Totals: true}
		}
	}
	err = cmp.Or(err, f.explain(r), f.checkDesks(r))
	books := api.Reconciliation{Differences: []api.Difference{}, More: f.more}
	for _, found := range f.listed {
		books.Differences = append(books.Differences, found.Difference)
	}
	return books, err
}

func (f *findings) steps(checks []check) (steps []db.Step) {
	for _, c := range checks {
		steps = append(steps, db.Query(func(row db.Row) error {
			var found finding
			figures := make([]int64, 2*len(c.figures))
			fields := []any{&found.lot, &found.operation, &found.Subject}
			for i := range figures {
				fields = append(fields, &figures[i])
			}
			err := row.Scan(fields...)
			for i, figure := range c.figures {
				found.Figure = figure
				found.Stored = figures[2*i]
				found.Computed = figures[2*i+1]
				f.add(found)
			}
			return err
		}, c.sql))
	}
	return steps
}

// A sale that replaces another gives that one's money back on lines below zero, which are not its own.
const moneyOfOperations = `
	SELECT id, verdict, COALESCE(SUM(amount), 0), COALESCE(SUM(amount) FILTER (WHERE method = 'wallet'), 0),
		(SELECT COALESCE(-SUM(quantity), 0) FROM entries e CROSS JOIN lots l
			WHERE e.operation_id = o.id AND e.line >= 0 AND cause = 'used' AND l.id = lot_id AND l.kind = 'money')
	FROM operations o LEFT JOIN takings ON operation_id = id AND line >= 0
	WHERE status = 201 AND kind IN ('sales', 'top-ups', 'refunds') GROUP BY id ORDER BY id`

// checkMoney holds what a verdict said was paid against the takings and the wallet.
func (f *findings) checkMoney(row db.Row) error {
	var said struct{ Total, Cash, Amount int64 }
	var taken, fromWallet finding
	taken.Figure = "money taken"
	fromWallet.Figure = "paid from the wallet"
	err := row.Scan(&taken.operation, &db.JSON{Of: &said}, &taken.Computed, &fromWallet.Stored, &fromWallet.Computed)
	taken.Stored = said.Total + said.Cash - said.Amount
	fromWallet.operation = taken.operation
	f.add(taken)
	f.add(fromWallet)
	return err
}

const (
	entriesShown = 10
	anEntry      = `SELECT COALESCE(key, ''), COALESCE(at, 0), lot_id, cause, quantity, value
		FROM entries e LEFT JOIN operations ON id = e.operation_id WHERE `
)

// explain names each finding's lot or operation, and adds the entries around it.
// A damaged lot's chain of entries cannot be trusted, so they are searched for.
func (f *findings) explain(r store.Reading) error {
	lots := "0"
	var steps []db.Step
	for i := range f.listed {
		switch found := &f.listed[i]; {
		case found.lot != 0:
			steps = append(steps, place(r, found, "lots", int64(found.lot)))
			if found.Subject != "" {
				found.Repair = &api.Damage{Lot: int64(found.lot)}
			}
			found.Subject = fmt.Sprint("lot ", found.lot, found.Subject)
			lots = fmt.Sprint(lots, ", ", found.lot)
		case found.operation != 0:
			steps = append(steps, place(r, found, "operations", int64(found.operation)))
			found.Subject = fmt.Sprint("operation number ", found.operation)
			name := func(row db.Row) error { return row.Scan(&found.Subject) }
			steps = append(steps,
				db.Query(name, `SELECT 'operation ' || key FROM operations WHERE id = $1`, found.operation),
				db.Query(f.attach(found), anEntry+`e.operation_id = $1 ORDER BY number`, found.operation))
		}
	}
	if lots != "0" {
		steps = append(steps, db.Query(f.attach(nil), anEntry+`lot_id IN (`+lots+`) ORDER BY e.operation_id, number`))
	}
	return r.Tx.Run(steps...)
}

func place(r store.Reading, found *finding, table string, id int64) db.Step {
	return db.Query(func(row db.Row) error {
		var branch ledger.BranchID
		err := row.Scan(&branch)
		found.Branch = r.Branches.Get(branch).Code
		return err
	}, `SELECT branch_id FROM `+table+` WHERE id = $1`, id)
}

// attach gives an entry to one finding, or with nil to those about its lot.
func (f *findings) attach(only *finding) func(db.Row) error {
	return func(row db.Row) error {
		var e api.LedgerEntry
		err := row.Scan(&e.Operation, &e.At, &e.Lot, &e.Cause, &e.Quantity, &e.Value)
		for i := range f.listed {
			if found := &f.listed[i]; found == only || (only == nil && int64(found.lot) == e.Lot) {
				found.Entries = append(slices.Delete(found.Entries, 0, max(0, len(found.Entries)+1-entriesShown)), e)
			}
		}
		return err
	}
}
