// Package reconcile recomputes every stored figure from the append-only rows, and
// compares each desk's record with HQ's. It repairs nothing by itself.
package reconcile

import (
	"fmt"

	"example.com/punchcard/hq-server/api"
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

// add keeps a finding if its two figures differ.
func (f *findings) add(found finding) {
	if found.Stored == found.Computed {
		return
	}
	if len(f.listed) < api.MaxDifferences {
		f.listed = append(f.listed, found)
	} else {
		f.more++
	}
}

// Run lists the differences. It reads one snapshot, so writes that go on
// meanwhile cannot cause a false one.
func Run(r store.Reading, _ api.Nothing) (api.Reconciliation, error) {
	var f findings
	if err := f.checkAll(r); err != nil {
		return api.Reconciliation{}, err
	}
	books := api.Reconciliation{Differences: []api.Difference{}, More: f.more}
	for _, found := range f.listed {
		books.Differences = append(books.Differences, found.Difference)
	}
	return books, nil
}

func (f *findings) checkAll(r store.Reading) error {
	if err := f.run(r.Tx, checksOfLedger...); err != nil {
		return err
	}
	if err := f.checkMoney(r.Tx); err != nil {
		return err
	}
	if err := f.checkLimits(r); err != nil {
		return fmt.Errorf("checking the limits: %w", err)
	}
	// Damage to any other row upsets the totals too, and that row is the thing to name.
	if len(f.listed) == 0 {
		if err := f.checkTotals(r.Tx); err != nil {
			return err
		}
	}
	if err := f.explain(r); err != nil {
		return err
	}
	return f.checkDesks(r)
}
