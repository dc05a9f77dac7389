package owner

import (
	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// list shows part of the catalogue. It asks HQ, because the desk's own copy has only this
// branch's staff. To add a thing, it calls edit with the zero value.
func list[Thing any](d *kit.Desk, listing kit.Listing[Thing], part func(api.Catalogue) []Thing, edit func(*kit.Desk, Thing)) {
	var blank Thing
	listing.Add = func() { edit(d, blank) }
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

// codeField is hidden once a thing has a code. The code cannot change, because other programs refer to it.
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
		announceSaved(form.Desk)
		if then != nil {
			then(result)
		}
	}))
}

func announceSaved(d *kit.Desk) {
	d.Notice = d.T("owner.saved")
	d.Outbox.SendNow() // HQ's pulse tells the cache of the new edition
}
