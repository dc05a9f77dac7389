package owner

import (
	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// A wait is one thing that HQ waits for after a restore, and how the owner can end that.
type wait struct {
	what, state, advice string
	actions             []kit.Action
}

type recoveryScreen struct {
	kit.Pager[wait]
	left api.Recovery
}

// Recovery opens what is left to do after a restore. It keeps itself up to date as the desks report.
func Recovery(d *kit.Desk) {
	s := &recoveryScreen{}
	s.Desk = d
	s.Fetch = func(_ api.Cursor, then func(api.Page[wait], error)) {
		kit.Ask(d, kit.Patiently, api.GetRecovery, api.Nothing{}, func(left api.Recovery, err error) {
			if err == nil {
				s.left = left
			}
			then(api.Page[wait]{Items: s.waits()}, err)
		})
	}
	d.Open(s)
}

func (s *recoveryScreen) waits() []wait {
	waits := kit.Each(s.left.Awaited, s.deskWait)
	waits = append(waits, kit.Each(s.left.Suspended, s.tokenWait)...)
	if s.left.Waiting == 0 {
		return waits
	}
	return append(waits, wait{
		what: s.T("recovery.refills", "N", s.left.Waiting), state: s.T("recovery.waiting"),
		advice: s.T("recovery.refills_how"), actions: s.giveUp(),
	})
}

// giveUp is not offered while HQ recovers, since other programs have had no chance to send again.
func (s *recoveryScreen) giveUp() []kit.Action {
	if s.left.Recovering {
		return nil
	}
	step := api.RecoveryStep{GiveUp: true}
	return []kit.Action{ending(s.Desk, "f4", s.T("recovery.give_up"), s.T("recovery.give_up_how"), api.RecoverySteps, step)}
}

func (s *recoveryScreen) deskWait(desk api.AwaitedDesk) wait {
	row := wait{
		what:  kit.Join(s.T("checks.desk", "Name", desk.Name), s.BranchName(desk.Branch)),
		state: s.T("recovery.unheard"), advice: s.T("recovery.switch_on"),
	}
	switch {
	case desk.Revoked:
		row.state = s.T("desks.revoked")
		row.advice = s.T("recovery.revoked_how")
	case desk.Unknown:
		row.state = s.T("recovery.needs_code")
		row.advice = s.T("recovery.needs_code_how")
	}
	if desk.Revoked || desk.Unknown {
		code := api.NewEnrolment{Branch: desk.Branch, Name: desk.Name}
		row.actions = append(row.actions, kit.Harmless("f3", s.T("desks.new_code"), func() { enrol(s.Desk, code) }))
	}
	if !s.left.Recovering || !desk.HoldsUp() {
		row.actions = append(row.actions, s.giveUp()...)
		return row
	}
	without := api.RecoveryStep{Without: []api.TokenName{desk.Name}}
	meaning := s.T("recovery.without_how", "Name", desk.Name)
	row.actions = append(row.actions, ending(s.Desk, "f4", s.T("recovery.without"), meaning, api.RecoverySteps, without))
	return row
}

func (s *recoveryScreen) tokenWait(name api.TokenName) wait {
	confirm := ending(s.Desk, "f4", s.T("recovery.confirm"), s.T("recovery.confirm_how", "Name", name),
		api.RecoverySteps, api.RecoveryStep{Confirm: []api.TokenName{name}})
	revoke := ending(
		s.Desk,
		"f5",
		s.T("desks.revoke"),
		s.T("recovery.revoke_how", "Name", name),
		api.Revocations,
		api.NamedToken{Name: name},
	)
	return wait{s.T("recovery.token", "Name", name), s.T("recovery.suspended"), s.T("recovery.token_how"), []kit.Action{confirm, revoke}}
}

// ending is a key that ends a wait, once the owner has read what that means.
func ending[Request any](d *kit.Desk, key, label, meaning string, route api.Route[Request, api.Saved], request Request) kit.Action {
	send := func() {
		flow.Direct(d, client.Prepare(route, request), func(_ api.Saved, err error) {
			if err != nil {
				d.Notice = d.Explain(err)
				return
			}
			saved(d)
			d.Top().Start()
		})
	}
	return kit.Harmless(key, label, func() {
		d.Choose(label, []string{meaning}, kit.Answer(d.T("choice.not_now"), nil), kit.Answer(label, send))
	})
}

func (s *recoveryScreen) Actions() (actions []kit.Action) {
	if row, chosen := s.Chosen(); chosen {
		actions = append(append(actions, row.actions...), s.UpDown())
	}
	return append(actions, s.BackAction())
}

func (s *recoveryScreen) Draw(p *kit.Page) {
	p.Title(s.T("recovery.title"))
	if s.left.Recovering {
		p.Warn(s.T("recovery.until", "Time", s.When(s.left.Until, s.Outbox.Now())))
	}
	p.Line(s.T("recovery.lost"))
	p.Gap()
	s.Rows(p, s.T("recovery.done"), []string{s.T("field.what"), s.T("field.state")},
		func(w wait) []string { return []string{w.what, w.state} },
		func(w wait) []string { return []string{w.advice} })
}
