package owner

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

func desks(d *kit.Desk) {
	listing := &kit.Listing[api.Desk]{
		Heading: func() (string, []string) {
			return d.T("owner.desks"), []string{d.T("source.desk"), d.T("field.branch"), d.T("field.state"), d.T("desks.queued")}
		},
		Cells: func(desk api.Desk) []string {
			return []string{string(desk.Name), d.BranchName(desk.Branch), deskState(d, desk), fmt.Sprint(desk.Queued)}
		},
		Details: func(desk api.Desk) []string {
			return []string{kit.When(desk.Version != "", d.T("desks.version", "Version", desk.Version)), d.T("alarm." + string(desk.Alarm))}
		},
		Add: func() { enrol(d, api.NewEnrolment{Branch: d.Here().Branch}) },
		Keys: func(desk api.Desk) []kit.Action {
			again := api.NewEnrolment{Branch: desk.Branch, Name: desk.Name}
			actions := []kit.Action{{Key: "f4", Label: d.T("desks.new_code"), Do: func() { enrol(d, again) }}}
			if desk.Revoked {
				return actions
			}
			return append(actions, kit.Action{Key: "f5", Label: d.T("desks.revoke"), Do: func() { revoke(d, desk) }})
		},
	}
	listing.Show(d, func(_ api.Cursor, then func(api.Page[api.Desk], error)) {
		kit.Ask(d, kit.Patiently, api.GetDesks, api.Nothing{}, then)
	})
}

func deskState(d *kit.Desk, desk api.Desk) string {
	switch {
	case desk.Revoked:
		return d.T("desks.revoked")
	case desk.Kind == api.EnrolmentToken || desk.LastContact == 0:
		return d.T("link.not_enrolled")
	default:
		return kit.When(desk.Alarm != "", "! ") + d.T("desks.heard", "Age", d.Age(desk.LastContact.Apart(d.Outbox.Now())))
	}
}

// refuseOwnDesk keeps the owner from cutting off the desk that they are working at.
// It gives the reason, or nothing for any other desk.
func refuseOwnDesk(d *kit.Desk, name api.TokenName) string {
	return kit.When(name == d.Outbox.Enrolment().Desk, d.T("desks.own"))
}

func enrol(d *kit.Desk, request api.NewEnrolment) {
	form := d.NewForm(d.T("desks.new_code"), d.T("key.confirm"),
		kit.ChoiceField(d.T("field.branch"), &request.Branch, kit.Codes(d.Cache.Catalogue().Branches), d.BranchName),
		kit.CodeField(d, d.T("field.title"), &request.Name).Optional())
	form.Lines = []string{d.T("desks.how")}
	form.Submit = func() {
		save(form, api.EnrolmentCodes, request, func(issued api.Issued) {
			d.Notice = ""
			d.Open(&codeScreen{Base: kit.Base{Desk: d}, issued: issued})
		})
	}
	form.Check(nil, func() string { return refuseOwnDesk(d, request.Name) })
	d.Open(form)
}

func revoke(d *kit.Desk, desk api.Desk) {
	d.Notice = refuseOwnDesk(d, desk.Name)
	if d.Notice != "" {
		return
	}
	var sure bool
	form := d.NewForm(d.T("desks.revoke"), d.T("key.confirm"), kit.FlagField(string(desk.Name), &sure, d.T("undo.no"), d.T("desks.revoke")))
	form.Lines = []string{d.T("desks.revoke_how")}
	form.Submit = func() {
		if sure {
			save(form, api.Revocations, api.NamedToken{Name: desk.Name}, nil)
		} else {
			d.Back()
		}
	}
	d.Open(form)
}

// codeScreen shows an enrolment code, which HQ gives only once.
type codeScreen struct {
	kit.Base
	issued api.Issued
}

func (s *codeScreen) Actions() []kit.Action {
	code := string(s.issued.Secret)
	return []kit.Action{
		{Key: "f3", Label: s.T("desks.copy"), Do: func() {
			s.Run(tea.SetClipboard(code))
			s.Notice = s.T("desks.copied")
		}},
		{Key: "f4", Label: s.T("receipt.save"), Do: func() { flow.SaveText(s.Desk, "codes", string(s.issued.ID), []byte(code)) }},
		s.BackAction(),
	}
}

func (s *codeScreen) Draw(p *kit.Page) {
	p.Title(kit.Join(s.T("enrol.code"), string(s.issued.Name), s.BranchName(s.issued.Branch)))
	p.Line(s.T("desks.code_how", "Time", s.Stamp(s.issued.ExpiresAt)))
	p.Gap()
	for line := range slices.Chunk([]byte(s.issued.Secret), p.Width) {
		p.Lines = append(p.Lines, kit.Fit(string(line), p.Width))
	}
}
