package counter

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/reader"
)

// find looks for a member without their card. Offline, what looks like a card
// number can still be served.
func find(d *kit.Desk, text string) {
	typed := reader.Decode(text)
	isTrack := typed.Card != "" && string(typed.Card) != text // as a slow reader types it
	if typed.Fault == reader.BankCard || isTrack {
		d.Top().Start()
		Swiped(d, typed)
		return
	}
	if scanIntoTill(d, typed.Card) {
		return
	}
	waiting := &askingScreen{kit.Base{Desk: d}}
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
		kit.Lookup(d, func() []api.Card { return d.Cache.Find(text) }, func(matches []api.Card) {
			show(append(matches, queuedMembers(d, text)...), true)
		})
	})
}

// An askingScreen is shown while HQ is being asked. Esc closes it, and the answer is then dropped.
type askingScreen struct{ kit.Base }

func (s *askingScreen) Draw(p *kit.Page) { p.Line(s.T("asking")) }

func showMatches(d *kit.Desk, matches []api.Card, typed api.CardNumber, offline bool) {
	if len(matches) > 0 && typed != "" && matches[0].Number.Folded() == typed.Folded() {
		LookUp(d, typed)
		return
	}
	var options []kit.Option
	var lines []string
	for _, card := range matches {
		cells := []string{string(card.Name), string(card.Phone), string(card.Number)}
		options = append(options, kit.Option{Cells: cells, Do: func() { openMember(d, card) }})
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
