package manager

import (
	"context"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox/tally"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// dayScreen is the manager's day: its figures, whether it is in order, and its redemptions.
type dayScreen struct {
	branchPager[api.DayRow]
	day          api.Day
	filter       api.DayQuery
	summary      *api.Summary // nil until it has come
	summaryQuery api.SummaryQuery
}

// Day opens the business day, newest redemption first.
func Day(d *kit.Desk) {
	s := &dayScreen{day: d.Today()}
	s.Desk = d
	s.branch = d.Here().Branch
	s.Fetch = func(after api.Cursor, then func(api.Page[api.DayRow], error)) {
		query := s.filter
		query.Day = s.day
		query.Branch = s.branch
		query.After = after
		query.First = "newest"
		kit.Ask(d, kit.Patiently, api.GetDay, query, then)
		if after == "" {
			s.fetchSummary()
		}
	}
	if requireManager(d) {
		d.Open(s)
		s.compareOwnRecord()
	}
}

// Refresh keeps the figures live. The pager reloads them with its rows, but only while the cursor is on the first row.
func (s *dayScreen) Refresh() {
	s.Pager.Refresh()
	if s.At() > 0 {
		s.fetchSummary()
	}
}

func (s *dayScreen) fetchSummary() {
	query := api.SummaryQuery{Day: s.day, Branch: s.branch}
	if query != s.summaryQuery {
		s.summary = nil
		s.summaryQuery = query
	}
	kit.Ask(s.Desk, kit.Patiently, api.GetSummary, query, func(summary api.Summary, err error) {
		if query != s.summaryQuery {
			return
		}
		if err != nil {
			s.summary = nil // an old "all in order" would be worse than none
			return
		}
		s.summary = &summary
	})
}

// compareOwnRecord compares this desk's outbox with HQ's ledger now. The desk also does that
// in the background from time to time, but the manager should see a fresh result.
func (s *dayScreen) compareOwnRecord() {
	compare := func(ctx context.Context) error { return tally.Since(ctx, s.Outbox, s.Outbox.Now()) }
	kit.Attempt(s.Desk, compare, func(error) { s.fetchSummary() })
}

func (s *dayScreen) Input(key tea.KeyPressMsg) {
	step := kit.Sideways(key)
	if step == 0 {
		s.Pager.Input(key)
		return
	}
	day := s.day.Plus(step)
	if day <= s.Today() {
		s.day = day
		s.Restart()
	}
}

func (s *dayScreen) Actions() []kit.Action {
	actions := []kit.Action{s.LeftRight(s.T("day.step"))}
	row, chosen := s.Chosen()
	if chosen {
		actions = append(actions, kit.Action{Key: "enter", Label: s.T("key.open"), Do: func() { s.show(row) }})
	}
	actions = append(actions, kit.Action{Key: "f3", Label: s.T("home.search"), Do: s.search})
	if chosen && !row.Reversed {
		actions = append(actions, s.reverse(row))
	}
	if s.summary != nil {
		summary := *s.summary
		actions = append(actions,
			kit.Action{Key: "f5", Label: s.T("totals.title"), Do: func() { totals(s.Desk, s.place(), summary) }},
			kit.Action{Key: "f6", Label: s.T("checks.title"), Do: func() { checks(s.Desk, s.place(), s.summaryQuery) }})
		// HQ lets a desk close only its own branch.
		if summary.Close == nil && s.branch == s.Here().Branch {
			actions = append(actions, kit.Action{Key: "f7", Label: s.T("close.title"), Do: func() { closeDay(s.Desk, s.day, summary) }})
		}
	}
	return append(actions, s.branchActions()...)
}

func (s *dayScreen) reverse(row api.DayRow) kit.Action {
	return kit.Action{Key: "f4", Label: s.T("day.reverse"), Do: func() {
		flow.AskReason(s.Desk, s.T("day.reverse"), []string{kit.Join(s.cells(row)[:3]...), string(row.Card)}, func(reason api.Name) {
			kit.BackTo[*dayScreen](s.Desk)
			undo := api.Reverse{When: s.Now(), Operation: row.ID, Reason: reason}
			flow.Submit(s.Desk, flow.Draft(s.Desk, api.Reversals, undo, api.Who{Card: row.Card}, row.Name))
		})
	}}
}

func (s *dayScreen) place() string { return kit.Join(s.branchName(), string(s.day)) }

func (s *dayScreen) Draw(p *kit.Page) {
	count := fmt.Sprint(len(s.Items), kit.When(s.Next != "", "+"))
	p.Text(kit.Strong, kit.Join(s.T("day.title"), s.place(), s.T("day.count", "N", count)))
	if s.summary != nil {
		drawOverview(s.Desk, p, *s.summary, s.branch)
	}
	p.Warn(s.filterNotice())
	p.Gap()
	head := []string{
		s.T("field.time"),
		s.T("field.member"),
		s.T("field.service"),
		s.T("field.left"),
		kit.Right(s.T("field.value")),
		s.T("field.by"),
		"",
	}
	empty := s.T("day.empty")
	if s.filterNotice() != "" {
		empty = s.T("day.no_match")
	}
	s.Rows(p, empty, head, s.cells, func(row api.DayRow) []string { return []string{kit.Join(s.details(row)...)} })
}

func (s *dayScreen) cells(row api.DayRow) []string {
	what := s.T("entry.visits", "Service", s.ServiceName(row.Service), "N", row.Count)
	left := "-"
	if row.Remaining != nil {
		left = fmt.Sprint(*row.Remaining)
	}
	return []string{
		s.Words.Clock(row.At), string(row.Name), what, left, kit.Right(s.Money(row.Value)), s.ActorName(row.Actor), s.marks(row),
	}
}

func (s *dayScreen) marks(row api.DayRow) string {
	return strings.Join(kit.Filled(
		kit.When(row.Reversed, s.T("day.reversed")), kit.When(row.Late, s.T("day.late")), kit.When(row.Repeated, s.T("day.repeated")),
		kit.When(row.Doubtful, s.T("day.doubtful")),
		kit.When(row.Unverified || (row.Reversed && row.ReversedBy.Unverified), s.T("unverified")),
	), " ")
}

func (s *dayScreen) details(row api.DayRow) []string {
	parts := kit.Filled(
		s.T("day.card", "Card", row.Card), kit.When(s.branch == "", s.BranchName(row.Branch)),
		s.T("source."+string(row.Source))+" "+string(row.Token),
		kit.When(row.Used > row.Count, s.T("entry.used", "N", row.Used)),
		kit.When(row.Order != "", s.T("entry.order", "Order", row.Order)),
		kit.When(row.Performer != "", s.T("entry.performer", "Name", s.StaffName(row.Performer))),
	)
	if row.Reversed {
		parts = append(parts, s.T("day.reversed_by", "Name", s.ActorName(*row.ReversedBy)))
	}
	return parts
}

// show opens one redemption, with nothing cut short.
func (s *dayScreen) show(row api.DayRow) {
	s.Read(func(p *kit.Page) {
		p.Title(kit.Join(string(row.Name), s.cells(row)[2], s.marks(row)))
		p.Line(kit.Join(s.Stamp(row.At), s.BranchName(row.Branch)))
		p.Line(kit.Join(s.T("entry.used", "N", row.Used), flow.Left(s.Desk, row.Remaining), s.T("day.worth", "Amount", s.Money(row.Value))))
		approver := kit.When(row.Approver != "", s.T("entry.approver", "Name", s.StaffName(row.Approver)))
		p.Line(kit.Join(s.T("day.by", "Name", s.ActorName(row.Actor)), approver))
		p.Line(s.details(row)...)
		p.Gap()
		p.Line(kit.When(row.Late, s.T("day.late_means")))
		p.Line(kit.When(row.Doubtful, s.T("day.doubtful_means")))
		p.Line(kit.When(row.Repeated, s.T("day.repeated_means")))
		p.Line(kit.When(row.Unverified, s.T("day.unverified_means")))
		p.Text(kit.Quiet, string(row.ID))
	}, func() []kit.Action {
		if row.Reversed {
			return nil
		}
		return []kit.Action{s.reverse(row)}
	})
}
