// Package store is what all code that holds SQL starts from: a [Reading] or an
// [Edit], the catalogue as it is now, pages, and the few queries that several
// packages need. Every other query stays with the package that uses it.
package store

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// A Reading is a call that changes nothing, on one snapshot of the database.
type Reading struct {
	*ledger.Catalogue
	Tx    *db.Tx
	Actor ledger.Actor
	Now   api.Instant
}

// Today is the business day now.
func (r Reading) Today() api.Day { return r.Calendar.Day(r.Now) }

// NameOf is the name of someone on the staff, or of a token. Their ids never clash.
func (r Reading) NameOf(id int64) api.Name {
	return cmp.Or(r.Staff.Get(ledger.StaffID(id)).Name, api.Name(r.Tokens.Get(ledger.TokenID(id)).Name))
}

// Branch finds the branch that a call asks about, and refuses one that is not the reader's. With no
// code it gives the reader's own branch, or zero, which means all, to a reader who may see them all.
func (r Reading) Branch(code api.BranchCode) (ledger.BranchID, error) {
	branch, unknown := r.Branches.Find(code)
	if unknown != nil {
		return 0, api.BadField("branch", "%q does not exist", code)
	}
	if !r.Actor.Reaches(branch) {
		return 0, api.NewProblem(api.Forbidden, "branch %q is not one of yours", code)
	}
	if r.Actor.Branches == nil {
		return branch, nil
	}
	return cmp.Or(branch, r.Actor.Home), nil
}
