// Package manager is the manager's screens.
package manager

import (
	"cmp"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

// A branchPager is one of HQ's lists for one of the manager's branches.
type branchPager[Item any] struct {
	kit.Pager[Item]
	branch api.BranchCode
}

// branchActions lets someone with several branches step through them. The owner
// can also see all branches together.
func (s *branchPager[Item]) branchActions() []kit.Action {
	branches := s.Session.Staff.Branches
	if s.IsOwner() {
		branches = slices.Insert(kit.Codes(s.Cache.Catalogue().Branches), 0, "")
	}
	if len(branches) < 2 {
		return []kit.Action{s.BackAction()}
	}
	return []kit.Action{{Key: "tab", Label: s.T("key.branch"), Do: func() {
		s.branch = branches[(slices.Index(branches, s.branch)+1)%len(branches)]
		s.Restart()
	}}, s.BackAction()}
}

func (s *branchPager[Item]) branchName() string {
	return cmp.Or(s.BranchName(s.branch), s.T("choice.all_branches"))
}

// requireManager reports whether a manager is signed in. If not, it tells the cashier to
// fetch one, which is more use than HQ's refusal would be.
func requireManager(d *kit.Desk) bool {
	if !d.IsManager() {
		d.Notice = d.T("manager.only")
	}
	return d.IsManager()
}
