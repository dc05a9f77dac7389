package counter

import (
	"cmp"

	"example.com/punchcard/tui/estimate"
	"example.com/punchcard/tui/kit"
)

func (s *memberScreen) Draw(p *kit.Page) {
	number := cmp.Or(string(s.card.Number), s.T("member.no_number"))
	p.Text(kit.Strong, kit.Join(string(s.card.Name), number, string(s.card.Phone)))
	if s.source != fromHQ {
		s.drawSource(p)
	}
	if s.source == lookingUp || s.source == unknown {
		return
	}
	if s.source != neverSeen {
		p.Line(funds(s.Desk, s.card, s.adjusted))
	}
	p.Warn(kit.When(s.inDoubt, s.T("unsettled.warning")))
	p.Line(kit.When(s.queuedSwipes > 0, s.T("member.unconfirmed", "N", s.queuedSwipes)))
	p.Gap()
	switch {
	case s.member().erased():
		p.Warn(s.T("code.member_erased"))
	case s.card.Blocked:
		p.Warn(s.T("code.card_blocked"))
	case len(s.offers) > 0:
		s.drawChoice(p)
	case s.card.Wallet.Total() > 0:
		p.Line(s.T("member.only_wallet"))
	default:
		p.Warn(s.T("member.nothing"))
	}
	p.Gap()
	if rows := packRows(s.Desk, s.card); len(rows) > 0 && p.Room() > 1 {
		head := []string{s.T("field.pack"), s.T("field.service"), s.T("field.left"), s.T("field.valid")}
		if s.adjusted {
			head[2] = s.T("member.left_before")
		}
		p.Grid(head, rows)
	}
}

// drawSource says why the page does not show HQ's own answer.
func (s *memberScreen) drawSource(p *kit.Page) {
	switch s.source {
	case unknown:
		p.Warn(s.T("code.unknown_card"))
	case fromCache:
		p.Warn(s.T("member.cached", "Why", s.whyNotHQ(), "Age", s.Age(s.asOf.Apart(s.Outbox.Now()))))
	case neverSeen:
		p.Warn(s.T("member.never_seen", "Why", s.whyNotHQ()))
	default:
		p.Line(s.T("asking"))
	}
}

func (s *memberScreen) whyNotHQ() string {
	if s.Outbox.Status().Recovering {
		return s.T("member.hq_recovering")
	}
	return s.T("member.hq_away")
}

func (s *memberScreen) drawChoice(p *kit.Page) {
	if s.services.At < 0 {
		p.Line(s.T("redeem.choose"))
	}
	kit.Table(p, s.services, max(3, p.Room()/2-1), nil, s.offers, func(o estimate.Offer) []string {
		switch {
		case o.Unlimited:
			return []string{s.ServiceName(o.Service), s.T("unlimited")}
		case s.source == neverSeen:
			return []string{s.ServiceName(o.Service), "?"}
		case o.Times != o.Left:
			return []string{s.ServiceName(o.Service), s.T("redeem.enough_for", "N", o.Left, "Times", o.Times)}
		default:
			return []string{s.ServiceName(o.Service), s.T("outcome.left", "N", o.Left)}
		}
	})
	p.Gap()
	// The labels are set here, because the language can be switched while the page is open.
	s.visits.Label = s.T("field.visits")
	s.order.Label = s.T("field.order")
	s.performer.Label = s.T("field.performer")
	s.fields.Draw(p)
}
