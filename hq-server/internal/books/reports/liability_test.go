package reports

import (
	"slices"
	"testing"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/totals"
	"example.com/punchcard/hq-server/internal/ledger"
)

func TestEachLiabilityHasAColumn(t *testing.T) {
	for _, kind := range ledger.LotKinds() {
		row := owed{}
		row.add(totals.Key{Kind: string(kind)}, totals.Sum{Quantity: 3, Value: 2})
		cells := row.cells()
		shows := slices.ContainsFunc(cells, func(cell api.Cell) bool { return cell.Number != 0 })
		if !shows && kind.Traits().Liability != ledger.NoLiability {
			t.Errorf("no column shows a lot of kind %q: add its Liability to the columns and the cells in reports/liability.go", kind)
		}
		if len(cells)+1 != len(liability.columns) {
			t.Fatalf("a row has a name and %d cells, and the report has %d columns", len(cells), len(liability.columns))
		}
	}
}

func TestEachCauseHasARowOfTheLiabilityReport(t *testing.T) {
	for _, cause := range ledger.Causes() {
		if !slices.Contains(liabilityRows, cause.Traits().Row) {
			t.Errorf("the cause %q needs a Row in ledger/entry.go, and that must be among liabilityRows in reports/liability.go", cause)
		}
	}
}
