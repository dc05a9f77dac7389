// Package counter is the cashier's screens.
package counter

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/reader"
)

// Home waits for a swipe.
type Home struct {
	kit.Base
	more   func() []kit.Action
	hints  func() []string
	search kit.Fields
}

// NewHome takes the actions that lead to other packages' screens, and lines to show while idle.
func NewHome(d *kit.Desk, more func() []kit.Action, hints func() []string) *Home {
	return &Home{Base: kit.Base{Desk: d}, more: more, hints: hints}
}

// Start implements [kit.Screen].
func (s *Home) Start() {
	s.search = kit.Fields{All: []*kit.Field{kit.Text(s.T("home.find"), api.MaxNumber)}}
}

// Input implements [kit.Screen].
func (s *Home) Input(key tea.KeyPressMsg) { s.search.Input(key) }

// Actions implements [kit.Screen].
func (s *Home) Actions() (actions []kit.Action) {
	if text := s.search.All[0].Value(); text != "" {
		actions = []kit.Action{kit.Harmless("enter", s.T("home.search"), func() { find(s.Desk, text) }), kit.Harmless("esc", "", s.Start)}
	}
	actions = append(actions, kit.Harmless("f3", s.T("member.new"), func() { newMember(s.Desk, "") }))
	if last := shown(s.Desk); len(last) > 0 && flow.Undoable(s.Desk, *last[0]) {
		actions = append(actions, kit.Harmless("f4", s.T("home.undo"), func() { flow.Undo(s.Desk, *last[0], last[0].Name) }))
	}
	actions = append(actions, kit.Harmless("f5", s.T("outbox.title"), func() { s.Open(&outboxScreen{Base: s.Base}) }))
	if hasTill(s.Desk, api.Card{}) && s.search.All[0].Value() == "" { // a slow reader may end with Tab
		actions = append(actions, kit.Harmless("tab", s.T("till.for_walk_in"), func() { member{Desk: s.Desk}.checkOut() }))
	}
	return append(append(actions, s.more()...),
		kit.Action{Label: s.T("reader.title"), Do: func() { s.Open(&readerTest{Base: s.Base}) }},
		kit.Action{Label: s.T("printer.title"), Do: func() { printerSettings(s.Desk) }})
}

// Draw implements [kit.Screen].
func (s *Home) Draw(p *kit.Page) {
	p.Title(s.T("home.title"))
	s.search.All[0].Label = s.T("home.find")
	s.search.Draw(p)
	p.Text(kit.Quiet, "  "+s.T("home.how"))
	p.Gap()
	if hints := s.hints(); len(hints) > 0 {
		p.Line(hints...)
		p.Gap()
	}
	if recent := shown(s.Desk); len(recent) > 0 && p.Room() > 1 {
		entryTable(s.Desk, p, kit.List{At: -1}, recent[:min(len(recent), p.Room()-1, 10)])
	}
}

// find looks for a member without their card. Offline, what looks like a card
// number can still be served.
func find(d *kit.Desk, text string) {
	typed := reader.Decode(text)
	if typed.Fault == reader.BankCard || (typed.Card != "" && string(typed.Card) != text) { // a slow reader's tracks
		d.Top().Start()
		Swiped(d, typed)
		return
	}
	if scanned(d, typed.Card) {
		return
	}
	waiting := &searching{kit.Base{Desk: d}}
	d.Open(waiting)
	show := func(matches []api.Card, offline bool) {
		if d.Top() == waiting {
			d.Back()
			showMatches(d, matches, typed.Card, offline)
		}
	}
	kit.Ask(d, kit.Briefly, api.GetMembers, api.MemberQuery{Text: api.Name(text)}, func(page api.Page[api.Card], err error) {
		if err == nil {
			show(page.Items, false)
			return
		}
		kit.Background(d, func(context.Context) ([]api.Card, error) { return d.Cache.Find(text), nil }, func(matches []api.Card, _ error) {
			show(append(matches, queuedMembers(d, text)...), true)
		})
	})
}

type searching struct{ kit.Base }

func (s *searching) Draw(p *kit.Page) { p.Line(s.T("asking")) }

func showMatches(d *kit.Desk, matches []api.Card, typed api.CardNumber, offline bool) {
	if len(matches) > 0 && typed != "" && matches[0].Number.Folded() == typed.Folded() {
		LookUp(d, typed)
		return
	}
	var options []kit.Option
	var lines []string
	for _, card := range matches {
		options = append(
			options,
			kit.Option{Cells: []string{string(card.Name), string(card.Phone), string(card.Number)}, Do: func() { openMember(d, card) }},
		)
	}
	switch {
	case offline:
		lines = append(lines, d.T("find.offline"))
		if typed != "" && api.Phone(typed).Digits() != "" {
			options = append(options, kit.Option{Cells: []string{d.T("find.as_card"), "", string(typed)}, Do: func() { LookUp(d, typed) }})
		}
	case len(matches) >= api.MaxMatches:
		lines = append(lines, d.T("find.narrow"))
	}
	if len(options) == 0 {
		d.Notice = kit.Join(append([]string{d.T("find.none")}, lines...)...)
		return
	}
	d.Browse(d.T("find.title"), lines, options...)
}

// shown is the entries that a cashier made, newest first.
func shown(d *kit.Desk) []*outbox.Entry {
	entries := slices.DeleteFunc(
		d.Outbox.Entries(),
		func(e *outbox.Entry) bool { return e.Kind == api.Reviews.Kind && e.State == outbox.Confirmed },
	)
	slices.Reverse(entries)
	return entries
}
