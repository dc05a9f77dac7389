package owner

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

func staff(d *kit.Desk) {
	list(d, kit.Listing[api.Staff]{
		Heading: func() (string, []string) {
			return d.T("owner.staff"), []string{d.T("field.name"), d.T("field.code"), d.T("staff.role"), d.T("owner.branches"), ""}
		},
		Cells: func(s api.Staff) []string {
			left := kit.When(s.Left, d.T("staff.left"))
			return []string{string(s.Name), string(s.Code), d.T("role." + string(s.Role)), d.BranchNames(s.Branches), left}
		},
	}, func(c api.Catalogue) []api.Staff { return c.Staff }, editStaff)
}

func editStaff(d *kit.Desk, was api.Staff) {
	person := api.StaffForm{Staff: was}
	var repeated api.PIN
	route := routeFor(was.Code, api.StaffAdditions, api.StaffEdits)
	roles := []api.Role{api.Cashier, api.Manager, api.Owner, api.Performer}
	role := kit.ChoiceField(d.T("staff.role"), &person.Role, roles, func(r api.Role) string { return d.T("role." + string(r)) })
	signsIn := func() bool { return person.Role != api.Performer }
	pin := d.PINField(d.T("pin.new"), &person.PIN)
	pins := []*kit.Field{pin.If(signsIn), d.PINField(d.T("pin.again"), &repeated).If(signsIn)}
	if was.Role.AtLeast(api.Cashier) {
		pins = []*kit.Field{d.Switch(d.T("field.pin"), false, d.T("member.keep"), d.T("pin.change"), pins...).If(signsIn)}
	}
	fields := []*kit.Field{
		codeField(d, &person.Code), d.NameField(d.T("field.name"), &person.Name), role,
		kit.SeveralField(d, d.T("owner.branches"), &person.Branches, kit.Codes(d.Cache.Catalogue().Branches), d.BranchName).
			If(func() bool { return person.Role != api.Owner }),
	}
	left := kit.FlagField(d.T("field.state"), &person.Left, d.T("staff.works"), d.T("staff.left")).Aside().Only(was.Code != "")
	fields = append(fields, pins...)
	fields = append(fields, left)
	form := edit(d, kit.Join(d.T("owner.staff"), string(was.Code)), route, &person, fields...)
	self := was.Code == d.Session.Staff.Code
	form.Submit = func() {
		save(form, route, person, func(api.Saved) {
			if self && person.PIN != "" {
				d.Session = api.Session{} // a session lasts only as long as its PIN
			}
		})
	}
	form.Check(nil, func() string {
		if person.PIN != repeated {
			return d.T("pin.differ")
		}
		stepsDown := self && (person.Left || person.Role != api.Owner) // which could leave the chain without an owner
		return kit.When(stepsDown, d.T("staff.self"))
	})
}
