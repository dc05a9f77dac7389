package store

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// An Edit is an operation that moves no value, and so is plain SQL. It has a key and
// a verdict like any other, and runs under the ledger's lock.
type Edit struct {
	*ledger.Catalogue
	Tx *db.Tx
	Op ledger.Operation
	// Claim takes a claim that nobody has ever had, and reports whether it could. The
	// journal stores it with the verdict, as it does a rule's, unless the edit refuses.
	Claim func(ledger.ClaimKey) (bool, error)
}

// Reading lets an edit read as a call would.
func (e Edit) Reading() Reading { return Reading{e.Catalogue, e.Tx, e.Op.Actor, e.Op.Received} }

// Change runs a statement that changes something in the catalogue, adds it to
// the audit trail, and begins a new edition.
func (e Edit) Change(before, after db.JSON, sql string, args ...any) (api.Saved, error) {
	return e.Op.Saved(), e.Tx.Run(db.Statement(sql, args...), e.Audit(before, after), NewEdition())
}

// Audit is the step that adds the edit to the audit trail.
func (e Edit) Audit(before, after db.JSON) db.Step {
	return db.Statement(`INSERT INTO audit VALUES ($1, $2, $3, $4)`, e.Op.ID, e.Op.Address, before, after)
}
