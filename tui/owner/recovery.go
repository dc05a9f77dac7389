package owner

import (
	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// A pending is one thing that HQ waits for after a restore, with the keys by which the owner can stop the waiting.
type pending struct {
	what, state, advice string
	actions             []kit.Action
}

type recoveryScreen struct {
	kit.Pager[pending]
	recovery api.Recovery
}

// Recovery opens what is left to do after a restore. It keeps itself up to date as the desks report.
func Recovery(d *kit.Desk) {
	s := &recoveryScreen{}
	s.Desk = d
	s.Fetch = func(_ api.Cursor, then func(api.Page[pending], error)) {
		kit.Ask(d, kit.Patiently, api.GetRecovery, api.Nothing{}, func(recovery api.Recovery, err error) {
			if err == nil {
				s.recovery = recovery
			}
			then(api.Page[pending]{Items: s.rows()}, err)
		})
	}
	d.Open(s)
}

func (s *recoveryScreen) rows() []pending {
	rows := kit.Each(s.recovery.Awaited, s.deskRow)
	rows = append(rows, kit.Each(s.recovery.Suspended, s.tokenRow)...)
	if s.recovery.Waiting == 0 {
		return rows
	}
	return append(rows, pending{
		what: s.T("recovery.refills", "N", s.recovery.Waiting), state: s.T("recovery.waiting"),
		advice: s.T("recovery.refills_how"), actions: s.giveUp(),
	})
}

// giveUp is not offered while HQ recovers, since other programs have had no chance to send again.
func (s *recoveryScreen) giveUp() []kit.Action {
	if s.recovery.Recovering {
		return nil
	}
	step := api.RecoveryStep{GiveUp: true}
	return []kit.Action{stepAction(s.Desk, "f4", s.T("recovery.give_up"), s.T("recovery.give_up_how"), api.RecoverySteps, step)}
}

func (s *recoveryScreen) deskRow(desk api.AwaitedDesk) pending {
	row := pending{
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
	if !s.recovery.Recovering || !desk.HoldsUp() {
		row.actions = append(row.actions, s.giveUp()...)
		return row
	}
	without := api.RecoveryStep{Without: []api.TokenName{desk.Name}}
	meaning := s.T("recovery.without_how", "Name", desk.Name)
	row.actions = append(row.actions, stepAction(s.Desk, "f4", s.T("recovery.without"), meaning, api.RecoverySteps, without))
	return row
}

func (s *recoveryScreen) tokenRow(name api.TokenName) pending {
	confirm := stepAction(s.Desk, "f4", s.T("recovery.confirm"), s.T("recovery.confirm_how", "Name", name),
		api.RecoverySteps, api.RecoveryStep{Confirm: []api.TokenName{name}})
	revoke := stepAction(s.Desk, "f5", s.T("desks.revoke"), s.T("recovery.revoke_how", "Name", name),
		api.Revocations, api.NamedToken{Name: name})
	return pending{
		what: s.T("recovery.token", "Name", name), state: s.T("recovery.suspended"),
		advice: s.T("recovery.token_how"), actions: []kit.Action{confirm, revoke},
	}
}

// stepAction is a key that explains what a step of the recovery means, and sends it if the owner agrees.
func stepAction[Request any](d *kit.Desk, key, label, meaning string, route api.Route[Request, api.Saved], request Request) kit.Action {
	send := func() {
		flow.Direct(d, client.Prepare(route, request), func(_ api.Saved, err error) {
			if err != nil {
				d.Notice = d.Explain(err)
				return
			}
			announceSaved(d)
			d.Top().Start()
		})
	}
	return kit.Harmless(key, label, func() {
		d.Choose(label, []string{meaning}, kit.Answer(d.T("choice.not_now"), nil), kit.Answer(label, send))
	})
}

func (s *recoveryScreen) Actions() (actions []kit.Action) {
	if row, chosen := s.Chosen(); chosen {
		actions = append(actions, row.actions...)
		actions = append(actions, s.UpDown())
	}
	return append(actions, s.BackAction())
}

func (s *recoveryScreen) Draw(p *kit.Page) {
	p.Title(s.T("recovery.title"))
	if s.recovery.Recovering {
		p.Warn(s.T("recovery.until", "Time", s.When(s.recovery.Until, s.Outbox.Now())))
	}
	p.Line(s.T("recovery.lost"))
	p.Gap()
	s.Rows(p, s.T("recovery.done"), []string{s.T("field.what"), s.T("field.state")},
		func(w pending) []string { return []string{w.what, w.state} },
		func(w pending) []string { return []string{w.advice} })
}
