package ledger

import (
	"slices"

	"example.com/punchcard/hq-server/api"
)

// Rights is a set of things that a caller may do. Package access says who has which.
type Rights uint32

// The rights.
const (
	MayLookUp Rights = 1 << iota
	MayRedeem
	MaySell
	MaySpend
	MayUndo
	MayCorrect
	MayDiscount
	MayGive
	MayAdjust
	MayStock
	MayReverse
	MayResolve
	MayReadReports
	MayEditCatalogue
	MayAudit
	MayGrantAccess
	MayRunDesk
	MayEnrol
)

// An Actor is who makes an operation, and what they may do.
type Actor struct {
	Source     api.Source
	Token      TokenID
	Staff      StaffID
	Approver   StaffID
	Unverified bool

	// The rest is not stored with the operation.
	Rights   Rights
	Home     BranchID   // the only branch where the caller serves members; zero for all
	Branches []BranchID // the branches that the caller may look into; nil for all
	Address  string
}

// May reports whether the actor has a right.
func (a Actor) May(right Rights) bool { return a.Rights&right == right }

// Reaches reports whether the actor may look into a branch. Every actor reaches branch zero, which
// stands for no branch.
func (a Actor) Reaches(branch BranchID) bool {
	return branch == 0 || a.Branches == nil || slices.Contains(a.Branches, branch)
}
