// Package owner is the screens that set a chain up. What they change moves no
// value, so it goes straight to HQ.
package owner

import (
	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/flow"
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

// list shows part of the catalogue as HQ has it now, with the staff of every
// branch. Adding is editing a blank.
func list[Thing any](d *kit.Desk, listing kit.Listing[Thing], part func(api.Catalogue) []Thing, edit func(*kit.Desk, Thing)) {
	listing.Add = func() { edit(d, *new(Thing)) }
	listing.Keys = func(thing Thing) []kit.Action {
		return []kit.Action{{Key: "enter", Label: d.T("key.edit"), Do: func() { edit(d, thing) }}}
	}
	listing.Show(d, func(_ api.Cursor, then func(api.Page[Thing], error)) {
		kit.Ask(d, kit.Patiently, api.GetCatalogue, api.Nothing{}, func(catalogue api.Catalogue, err error) {
			then(api.Page[Thing]{Items: part(catalogue)}, err)
		})
	})
}

// routeFor adds a thing that has no code yet, and edits one that has.
func routeFor[Code ~string, Thing any](code Code, add, edit api.Route[Thing, api.Saved]) api.Route[Thing, api.Saved] {
	if code == "" {
		return add
	}
	return edit
}

// codeField is there only for a new thing: other programs know a thing by its code.
func codeField[Code ~string](d *kit.Desk, code *Code) *kit.Field {
	if *code != "" {
		return kit.Text("", 1).Only(false)
	}
	return kit.CodeField(d, d.T("field.code"), code)
}

// branchesField chooses all branches, or some.
func branchesField(d *kit.Desk, into *api.BranchList) *kit.Field {
	some := kit.SeveralField(d, d.T("field.which"), into, kit.Codes(d.Cache.Catalogue().Branches), d.BranchName)
	return d.Switch(d.T("owner.branches"), len(*into) > 0, d.T("choice.all_branches"), d.T("choice.some"), some)
}

func servicesField(d *kit.Desk, label string, into *[]api.ServiceCode) *kit.Field {
	return kit.SeveralField(d, label, into, kit.Codes(d.Cache.Catalogue().Services), d.ServiceName)
}

// edit opens a form whose fields fill a request in, and which stays open until HQ has taken it.
func edit[Request any](d *kit.Desk, title string, route api.Route[Request, api.Saved], request *Request, fields ...*kit.Field) *kit.Form {
	form := d.NewForm(title, d.T("key.save"), fields...)
	form.Submit = func() { save(form, route, *request, nil) }
	d.Open(form)
	return form
}

// save closes the form once HQ has accepted the request, and then goes on, if there is more to do.
func save[Request, Result any](form *kit.Form, route api.Route[Request, Result], request Request, then func(Result)) {
	flow.Direct(form.Desk, client.Prepare(route, request), flow.Await(form, func(result Result) {
		saved(form.Desk)
		if then != nil {
			then(result)
		}
	}))
}

func saved(d *kit.Desk) {
	d.Notice = d.T("owner.saved")
	d.Outbox.SendNow() // HQ's pulse tells the cache of the new edition
}
