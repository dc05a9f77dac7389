package reports

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/totals"
	"example.com/punchcard/hq-server/internal/ledger"
)

// liability is what the chain owes its members, on what a branch sold. Its rows
// add up from opening to closing, though those two are worked out separately.
var liability = report{
	title: "title.liability",
	columns: []column{
		text("column.movement"), count("column.visits"), money("column.packs_value"), money("column.passes"),
		money("column.wallet_cash"), money("column.total_owed"), money("column.wallet_bonus"), count("column.points"),
	},
	fill: func(s *sheet) error {
		books := totals.Open(s.Tx)
		rows := map[ledger.LiabilityRow]owed{}
		for _, row := range liabilityRows {
			rows[row] = owed{}
		}
		for key, sum := range books.Owed(s.From.Plus(-1), s.span.Branch) {
			rows[openingRow].add(key, sum)
		}
		for key, sum := range books.Movements(s.span) {
			rows[rowOf(key)].add(key, sum)
		}
		for key, sum := range books.Owed(s.To, s.span.Branch) {
			rows[closingRow].add(key, sum)
		}
		for _, row := range liabilityRows {
			s.add(append([]api.Cell{term(s, row)}, rows[row].cells()...)...)
		}
		return books.Err
	},
}

// These rows have no cause of their own.
const (
	openingRow ledger.LiabilityRow = "opening"
	revivedRow ledger.LiabilityRow = "revived"
	closingRow ledger.LiabilityRow = "closing"
)

var liabilityRows = []ledger.LiabilityRow{
	openingRow, ledger.SoldRow, ledger.ImportedRow, ledger.AdjustedRow, ledger.UsedRow, ledger.RefundedRow, ledger.ExpiredRow,
	revivedRow, closingRow,
}

func rowOf(movement totals.Key) ledger.LiabilityRow {
	if movement.Cause == totals.Revived {
		return revivedRow
	}
	// Only a damaged entry has a cause without a row, and the report should still add up.
	return cmp.Or(ledger.Cause(movement.Cause).Traits().Row, ledger.AdjustedRow)
}

// owed is one row of the liability report.
type owed map[ledger.Liability]totals.Sum

func (o owed) add(key totals.Key, sum totals.Sum) {
	liability := ledger.LotKind(key.Kind).Traits().Liability
	o[liability] = o[liability].Plus(sum)
}

func (o owed) cells() []api.Cell {
	packs := o[ledger.OwedInPacks]
	passes := o[ledger.OwedInPasses]
	wallet := o[ledger.OwedInWallet]
	total := packs.Value + passes.Value + wallet.Value
	bonus := api.Money(wallet.Quantity) - wallet.Value
	return []api.Cell{
		number(packs.Quantity), number(packs.Value), number(passes.Value), number(wallet.Value),
		number(total), number(bonus), number(o[ledger.OwedInPoints].Quantity),
	}
}
