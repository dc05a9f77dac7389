package access

import (
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// silentAfter is four missed check-ins.
const silentAfter = 2 * time.Minute

// SilentDesks lists the desks that may hold operations which HQ lacks: those that said so
// at their last check-in, and those that have not checked in lately. A zero branch means all.
func SilentDesks(r store.Reading, branch ledger.BranchID) ([]api.Desk, error) {
	r.Actor.Branches = nil // a member's swipe may be waiting at any branch
	desks, err := Desks(r, api.Nothing{})
	if err != nil {
		return nil, err
	}
	listed := []api.Desk{}
	for _, desk := range desks.Items {
		if branch != 0 && r.Branches.ID(desk.Branch) != branch {
			continue
		}
		silent := desk.Kind == api.DeskToken && !desk.Revoked && desk.LastContact < r.Now.Add(-silentAfter)
		if silent || desk.Queued != 0 {
			listed = append(listed, desk)
		}
	}
	return listed, nil
}
