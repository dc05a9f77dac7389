package reconcile

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/totals"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// Repair ends one difference, puts that in the audit trail, and has HQ check again.
// It only ever makes a stored figure what the entries say, so it cannot mint value.
func Repair(e store.Edit, request api.Repair) (_ api.Saved, err error) {
	var before db.JSON
	switch {
	case request.Desk == "" && !mayRepair(e, request.Damage):
		err = api.NewProblem(api.NeedsManager, "only the owner can repair what HQ's last check did not show you")
	case request.Lot != 0:
		before, err = repairLot(e.Tx, ledger.LotID(request.Lot), e.Op.ID)
	case request.Totals:
		err = totals.Reset(e.Tx)
	default:
		before, err = acceptMismatches(e, request.Damage)
	}
	if err != nil {
		return api.Saved{}, err
	}
	return e.Op.Saved(), e.Tx.Run(e.Audit(before, db.JSON{Of: request}), db.Statement(`UPDATE checks SET at = 0 WHERE differences > 0`))
}

// mayRepair lets the owner repair anything, and a manager what HQ's last check showed them.
func mayRepair(e store.Edit, damage api.Damage) bool {
	if e.Op.May(ledger.MayAudit) {
		return true
	}
	last, _ := CheckFor(e.Reading()) // an error has ended the transaction
	isThis := func(d api.Difference) bool { return d.Repair != nil && *d.Repair == damage }
	return last != nil && slices.ContainsFunc(last.Differences, isThis)
}

func nothingToRepair() error {
	return api.NewProblem(api.NothingToRepair, "there is nothing here that a repair could put right")
}

// lotFigures are the columns of a lot that follow from its entries.
type lotFigures struct{ Remaining, Value, Issued, Paid, Version int64 }

func (f *lotFigures) fields() []any {
	return []any{&f.Remaining, &f.Value, &f.Issued, &f.Paid, &f.Version}
}

func repairLot(tx *db.Tx, lot ledger.LotID, by ledger.OperationID) (db.JSON, error) {
	var stored, computed lotFigures
	var kind ledger.LotKind
	isLot, err := tx.Get(
		append(stored.fields(), &kind),
		`SELECT remaining, value, issued, paid, version, kind FROM lots WHERE id = $1`,
		lot,
	)
	if err != nil {
		return db.JSON{}, err
	}
	hasEntries, err := tx.Get(append([]any{&lot}, computed.fields()...), sumsOfLots+` WHERE lot_id = $1 GROUP BY lot_id`, lot)
	if err != nil {
		return db.JSON{}, err
	}
	// If the entries add up to what no lot can hold, it is they that are damaged.
	impossible := computed.Value < 0 || (computed.Remaining < 0 && !kind.Traits().BelowZero)
	if !isLot || !hasEntries || stored == computed || impossible {
		return db.JSON{}, nothingToRepair()
	}
	return db.JSON{Of: stored}, tx.Run(
		db.Statement(`UPDATE lots SET remaining = $2, value = $3, issued = $4, paid = $5, version = $6 WHERE id = $1`,
			lot, computed.Remaining, computed.Value, computed.Issued, computed.Paid, computed.Version),
		// Give the member a new version, so that the desks refresh their caches. They would otherwise
		// miss the repair, which writes no entry.
		db.Statement(`UPDATE members SET version = $2 WHERE id = (SELECT member_id FROM lots WHERE id = $1)`, lot, by))
}

func acceptMismatches(e store.Edit, damage api.Damage) (db.JSON, error) {
	var day api.DeskDay
	desk := e.Tokens.ID(damage.Desk)
	_, err := e.Tx.Get(deskDayFields(&day), deskDay, damage.Day, desk)
	if err != nil {
		return db.JSON{}, err
	}
	if !slices.ContainsFunc(day.Mismatches, standing) || !e.Op.Reaches(branchOf(e.Catalogue, damage.Desk)) {
		return db.JSON{}, nothingToRepair()
	}
	before := slices.Clone(day.Mismatches)
	for i := range day.Mismatches {
		day.Mismatches[i].Accepted = true
	}
	return db.JSON{Of: before}, saveDeskDay(e.Tx, desk, day)
}
