package tui

import (
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/counter"
	"example.com/punchcard/tui/kit"
)

// A gate is what the desk still needs before it can serve members. It decides the first screen.
type gate int

const (
	starting gate = iota
	enrolling
	connecting
	locked
	open
)

// updateGate starts again from another first screen if the gate has changed.
func (r *Root) updateGate() {
	now := open
	link := r.Outbox.Status().Link
	switch {
	case link == outbox.NotEnrolled || link == outbox.Revoked:
		now = enrolling
	case r.Cache.Catalogue().Edition == "":
		now = connecting
	case r.Session.Staff.Code == "" && len(r.Staff(api.Cashier)) > 0:
		now = locked
	}
	if now == r.gate {
		return
	}
	r.gate = now
	r.news = news{}
	base := kit.Base{Desk: r.Desk}
	switch now {
	case enrolling:
		r.Session = api.Session{}
		r.Reset(counter.NewEnrol(r.Desk))
	case starting, connecting:
		r.Reset(&firstContact{base})
	case locked:
		r.Reset(&counter.SignIn{Base: base})
	case open:
		r.Reset(counter.NewHome(r.Desk, r.homeActions, r.hints))
		r.startTop()
		if r.heldSwipe != nil {
			counter.Swiped(r.Desk, *r.heldSwipe)
			r.heldSwipe = nil
		}
	}
}

func (r *Root) lockIfIdle() {
	idle := time.Duration(r.Cache.Catalogue().Settings.IdleLockMinutes) * time.Minute
	expired := r.Session.Secret != "" && r.Outbox.Now() > r.Session.Since.Add(api.SessionFor)
	if expired || (idle > 0 && r.Clock().Sub(r.lastKey) > idle) {
		r.Session = api.Session{}
		r.heldSwipe = nil
		r.updateGate()
	}
}

type firstContact struct{ kit.Base }

func (s *firstContact) Actions() []kit.Action { return nil }
func (s *firstContact) Draw(p *kit.Page)      { p.Line(s.T("enrol.connecting")) }
