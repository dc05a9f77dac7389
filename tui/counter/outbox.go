package counter

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// outboxScreen lists all that this desk has done in the last 35 days.
type outboxScreen struct {
	kit.Base
	entries []*outbox.Entry
	list    kit.List
}

func (s *outboxScreen) Start() { s.Refresh() }

// Refresh keeps the cursor on its entry when others arrive above it.
func (s *outboxScreen) Refresh() {
	was, chosen := kit.Chosen(s.list, s.entries)
	s.entries = listedEntries(s.Desk)
	s.list.At = max(0, slices.IndexFunc(s.entries, func(e *outbox.Entry) bool { return chosen && e.Key == was.Key }))
}

func (s *outboxScreen) Input(key tea.KeyPressMsg) { s.list.Move(key, len(s.entries)) }

func (s *outboxScreen) Actions() (actions []kit.Action) {
	if entry, chosen := kit.Chosen(s.list, s.entries); chosen {
		actions = append(actions, s.UpDown(), kit.Harmless("enter", s.T("key.open"), func() { flow.Show(s.Desk, *entry) }))
	}
	return append(actions, kit.Harmless("f3", s.T("outbox.send"), s.Outbox.SendNow), s.BackAction())
}

func (s *outboxScreen) Draw(p *kit.Page) {
	p.Title(s.T("outbox.title"))
	entry, chosen := kit.Chosen(s.list, s.entries)
	if !chosen {
		p.Line(s.T("outbox.empty"))
		return
	}
	const detail = 3 // lines kept under the table, for a refusal
	p.Height -= detail
	entryTable(s.Desk, p, s.list, s.entries)
	p.Height += detail
	if entry.Failed() {
		p.Gap()
		p.Warn(s.Explain(entry.Problem))
	}
}

func entryTable(d *kit.Desk, p *kit.Page, list kit.List, entries []*outbox.Entry) {
	head := []string{d.T("field.time"), d.T("field.state"), d.T("field.member"), d.T("field.card"), d.T("field.what")}
	kit.Table(p, list, p.Room(), head, entries, func(e *outbox.Entry) []string {
		state := flow.StateOf(d, *e)
		if e.Review == outbox.ReviewReported {
			state = d.T("outbox.for_manager", "State", state)
		}
		return []string{d.When(e.At, d.Outbox.Now()), state, string(e.Name), string(flow.CardOf(*e)), flow.Describe(d, *e)[0]}
	})
}

// listedEntries is the outbox, newest first, without the reports to the manager that HQ has received.
func listedEntries(d *kit.Desk) []*outbox.Entry {
	isDeliveredReport := func(e *outbox.Entry) bool { return e.Kind == api.Reviews.Kind && e.State == outbox.Confirmed }
	entries := slices.DeleteFunc(d.Outbox.Entries(), isDeliveredReport)
	slices.Reverse(entries)
	return entries
}
