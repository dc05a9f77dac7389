// Package owner is the screens that set a chain up. What they change moves no
// value, so it goes straight to HQ.
package owner

import (
	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/tui/kit"
)

type menu struct {
	kit.Base
	list kit.List
}

// Open opens the owner's menu.
func Open(d *kit.Desk) { d.Open(&menu{Base: kit.Base{Desk: d}}) }

type section struct {
	title, about string
	open         func(*kit.Desk)
}

func (m *menu) sections() []section {
	return []section{
		{m.T("owner.services"), m.T("about.services"), services},
		{m.T("owner.products"), m.T("about.products"), products},
		{m.T("owner.goods"), m.T("about.goods"), goods},
		{m.T("owner.batches"), m.T("about.batches"), batches},
		{m.T("owner.branches"), m.T("about.branches"), branches},
		{m.T("owner.desks"), m.T("about.desks"), desks},
		{m.T("owner.staff"), m.T("about.staff"), staff},
		{m.T("owner.wallets"), m.T("about.wallets"), withSettings(walletSettings)},
		{m.T("owner.points"), m.T("about.points"), withSettings(pointsSettings)},
		{m.T("owner.desk_rules"), m.T("about.desk_rules"), withSettings(deskSettings)},
	}
}

func (m *menu) Input(key tea.KeyPressMsg) { m.list.Move(key, len(m.sections())) }

func (m *menu) Actions() []kit.Action {
	open := func() { m.sections()[m.list.At].open(m.Desk) }
	return []kit.Action{m.UpDown(), {Key: "enter", Label: m.T("key.open"), Do: open}, m.BackAction()}
}

func (m *menu) Draw(p *kit.Page) {
	p.Title(m.T("owner.title"))
	kit.Table(p, m.list, p.Room(), nil, m.sections(), func(s section) []string { return []string{s.title, s.about} })
}
