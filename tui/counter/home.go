// Package counter is the cashier's screens.
package counter

import (
	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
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
func (s *Home) Actions() []kit.Action {
	var actions kit.HarmlessActions
	text := s.search.All[0].Value()
	if text != "" {
		actions.Add("enter", s.T("home.search"), func() { find(s.Desk, text) })
		actions.Add("esc", "", s.Start)
	}
	actions.Add("f3", s.T("member.new"), func() { newMember(s.Desk, "") })
	entries := listedEntries(s.Desk)
	if len(entries) > 0 && flow.Undoable(s.Desk, *entries[0]) {
		last := entries[0]
		actions.Add("f4", s.T("home.undo"), func() { flow.Undo(s.Desk, *last, last.Name) })
	}
	actions.Add("f5", s.T("outbox.title"), func() { s.Open(&outboxScreen{Base: s.Base}) })
	// A slow reader may end a card with Tab, so Tab opens the till only while nothing is typed.
	if hasTill(s.Desk, api.Card{}) && text == "" {
		actions.Add("tab", s.T("till.for_walk_in"), func() { member{Desk: s.Desk}.checkOut() })
	}
	actions = append(actions, s.more()...)
	return append(actions,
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
	if recent := listedEntries(s.Desk); len(recent) > 0 && p.Room() > 1 {
		entryTable(s.Desk, p, kit.List{At: -1}, recent[:min(len(recent), p.Room()-1, 10)])
	}
}
