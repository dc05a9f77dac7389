package manager

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

type dayScreen struct {
	branchPager[api.DayRow]
	day api.Day
}

// Day opens the business day's redemptions, newest first.
func Day(d *kit.Desk) {
	s := &dayScreen{day: d.Outbox.Status().Today}
	s.Desk, s.branch = d, d.Here().Branch
	s.Fetch = func(after api.Cursor, then func(api.Page[api.DayRow], error)) {
		kit.Ask(d, kit.Patiently, api.GetDay, api.DayQuery{Day: s.day, Branch: s.branch, After: after, First: "newest"}, then)
	}
	open(d, s)
}

func (s *dayScreen) Input(key tea.KeyPressMsg) {
	step := map[string]int{"left": -1, "right": 1}[key.String()]
	if step == 0 {
		s.Pager.Input(key)
	} else if day := s.day.Plus(step); day <= s.Outbox.Status().Today {
		s.day = day
		s.Restart()
	}
}

func (s *dayScreen) Actions() []kit.Action {
	actions := []kit.Action{s.UpDown(), s.LeftRight(s.T("day.step"))}
	if row, chosen := s.Chosen(); chosen && !row.Reversed {
		actions = append(actions, kit.Action{Key: "f4", Label: s.T("day.reverse"), Do: func() {
			flow.AskReason(s.Desk, s.T("day.reverse"), []string{kit.Join(s.cells(row)[:3]...), string(row.Card)}, func(reason api.Name) {
				undo := api.Reverse{When: s.Now(), Operation: row.ID, Reason: reason}
				flow.Submit(s.Desk, flow.Draft(s.Desk, api.Reversals, undo, api.Who{Card: row.Card}, row.Name))
			})
		}})
	}
	return append(actions, s.branchActions()...)
}

func (s *dayScreen) Draw(p *kit.Page) {
	count := fmt.Sprint(len(s.Items))
	if s.Next != "" {
		count += "+"
	}
	p.Title(kit.Join(s.T("day.title"), s.BranchName(s.branch), string(s.day), s.T("day.count", "N", count)))
	head := []string{s.T("field.time"), s.T("field.member"), s.T("field.service"), s.T("field.value"), s.T("field.by"), ""}
	s.Rows(p, s.T("day.empty"), head, s.cells, s.details)
}

func (s *dayScreen) cells(row api.DayRow) []string {
	var marks []string
	if row.Reversed {
		marks = append(marks, s.T("day.reversed"))
	}
	if row.Unverified || (row.Reversed && row.ReversedBy.Unverified) {
		marks = append(marks, s.T("unverified"))
	}
	what := s.T("entry.visits", "Service", s.ServiceName(row.Service), "N", row.Count)
	return []string{
		s.Words.Clock(row.At), string(row.Name), what, fmt.Sprintf("%8s", s.Money(row.Value)), s.ActorName(row.Actor),
		strings.Join(marks, " "),
	}
}

func (s *dayScreen) details(row api.DayRow) []string {
	parts := []string{s.T("day.card", "Card", row.Card), s.T("source."+string(row.Source)) + " " + string(row.Token)}
	if row.Order != "" {
		parts = append(parts, s.T("entry.order", "Order", row.Order))
	}
	if row.Performer != "" {
		parts = append(parts, s.T("entry.performer", "Name", s.StaffName(row.Performer)))
	}
	if row.Reversed {
		parts = append(parts, s.T("day.reversed_by", "Name", s.ActorName(*row.ReversedBy)))
	}
	return []string{kit.Join(parts...)}
}
