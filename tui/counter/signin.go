package counter

import (
	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// SignIn is the screen of a locked desk, which lists the staff.
type SignIn struct {
	kit.Base
	list kit.List
}

// Input implements [kit.Screen].
func (s *SignIn) Input(key tea.KeyPressMsg) { s.list.Move(key, len(s.Staff(api.Cashier))) }

// Actions implements [kit.Screen].
func (s *SignIn) Actions() []kit.Action {
	return []kit.Action{s.UpDown(), kit.Harmless("enter", s.T("key.choose"), func() {
		if person, chosen := kit.Chosen(s.list, s.Staff(api.Cashier)); chosen {
			s.askPIN(person)
		}
	})}
}

// askPIN takes a name on trust while HQ is out of reach: no desk holds anything
// to check a PIN against. HQ marks what is then done as unverified.
func (s *SignIn) askPIN(person api.Staff) {
	if !s.Connected() {
		// This dialog takes no text, so a PIN that is typed from habit is dropped here and not shown on the next screen.
		s.Browse(
			string(person.Name), []string{s.T("sign_in.offline")},
			kit.Answer(s.T("sign_in.without_pin"), func() { s.Session = api.Session{Staff: person} }),
		)
		return
	}
	pin := kit.Secret(s.T("field.pin"), 12)
	form := s.NewForm(string(person.Name), s.T("sign_in.verb"), pin)
	form.Submit = func() {
		if !s.Connected() {
			s.askPIN(person)
			return
		}
		flow.CheckPIN(form, pin, api.SignIn{Staff: person.Code}, func(session api.Session) { s.Session = session })
	}
	s.Open(form)
}

// Draw implements [kit.Screen].
func (s *SignIn) Draw(p *kit.Page) {
	p.Title(s.T("sign_in.title"))
	kit.Table(p, s.list, p.Room(), nil, s.Staff(api.Cashier), func(person api.Staff) []string {
		return []string{string(person.Name), s.T("role." + string(person.Role))}
	})
}
