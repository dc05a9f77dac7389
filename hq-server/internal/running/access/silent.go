package access

import (
	"slices"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// silentAfter is four missed check-ins.
const silentAfter = 2 * time.Minute

// SilentDesks lists the desks of a branch, or with zero of all branches, that
// hold unsent operations or have not been heard from, and so may.
func SilentDesks(r store.Reading, branch ledger.BranchID) ([]api.Desk, error) {
	r.Actor.Branches = nil // a member's swipe may be waiting at any branch
	desks, err := Desks(r, api.Nothing{})
	return slices.DeleteFunc(desks.Items, func(desk api.Desk) bool {
		silent := desk.Kind == api.DeskToken && !desk.Revoked && desk.LastContact < r.Now.Add(-silentAfter)
		return (branch != 0 && r.Branches.ID(desk.Branch) != branch) || (!silent && desk.Queued == 0)
	}), err
}
