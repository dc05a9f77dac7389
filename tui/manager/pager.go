// Package manager is the manager's screens.
package manager

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

// A pager is one of HQ's lists for one of the manager's branches. It fetches
// more as the cursor nears the end, and stays live while the cursor is at the top.
type pager[Item any] struct {
	kit.Base
	fetch  func(after api.Cursor, then func(api.Page[Item], error))
	branch api.BranchCode

	api.Page[Item]
	list    kit.List
	asked   int // only the latest request's answer counts
	loading bool
	fetched time.Time
	problem error
}

func (s *pager[Item]) Start() { s.load("") }

func (s *pager[Item]) Refresh() {
	if s.list.At == 0 && !s.loading && s.Clock().Sub(s.fetched) > 2*time.Second {
		s.load("")
	}
}

// restart is for another day or branch, whose rows must not be mistaken for these.
func (s *pager[Item]) restart() {
	s.Page, s.list.At = api.Page[Item]{}, 0
	s.load("")
}

func (s *pager[Item]) load(after api.Cursor) {
	s.asked++
	s.loading = true
	asked := s.asked
	s.fetch(after, func(page api.Page[Item], err error) {
		if asked != s.asked {
			return
		}
		if s.loading, s.problem, s.fetched = false, err, s.Clock(); err != nil {
			return
		}
		if after != "" {
			page.Items = append(s.Items, page.Items...)
		}
		s.Page, s.list.At = page, max(0, min(s.list.At, len(page.Items)-1))
	})
}

func (s *pager[Item]) Input(key tea.KeyPressMsg) {
	if s.list.Move(key, len(s.Items)); s.Next != "" && !s.loading && s.list.At > len(s.Items)-50 {
		s.load(s.Next)
	}
}

// branchActions lets someone with several branches step through them.
func (s *pager[Item]) branchActions() []kit.Action {
	branches := s.Session.Staff.Branches
	if s.Session.Staff.Role == api.Owner {
		branches = nil
		for _, branch := range s.Cache.Catalogue().Branches {
			branches = append(branches, branch.Code)
		}
	}
	if len(branches) < 2 {
		return []kit.Action{s.BackAction()}
	}
	return []kit.Action{{Key: "tab", Label: s.T("key.branch"), Do: func() {
		s.branch = branches[(slices.Index(branches, s.branch)+1)%len(branches)]
		s.restart()
	}}, s.BackAction()}
}

// draw leaves room under the table for the chosen row's details.
func (s *pager[Item]) draw(p *kit.Page, empty string, head []string, cells func(Item) []string, details func(Item) []string) {
	if s.problem != nil {
		p.Warn(s.Explain(s.problem))
	}
	item, chosen := kit.Chosen(s.list, s.Items)
	switch {
	case chosen:
		kit.Table(p, s.list, p.Room()-4, head, s.Items, cells)
		p.Gap()
		p.Line(details(item)...)
	case s.Items != nil:
		p.Line(empty)
	case s.loading:
		p.Line(s.T("asking"))
	}
}

// open tells a cashier whom to fetch, rather than showing HQ's refusal.
func open(d *kit.Desk, screen kit.Screen) {
	if d.IsManager() {
		d.Open(screen)
	} else {
		d.Notice = d.T("manager.only")
	}
}
