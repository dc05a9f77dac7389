package counter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/reader"
)

// source is where the member screen got its card.
type source int

const (
	lookingUp source = iota
	fromHQ
	fromCache
	neverSeen // HQ is out of reach, and the cache has no such card
	unknown   // HQ says that there is no such card
)

// memberScreen shows a member's packs, and takes the one key that redeems a visit.
type memberScreen struct {
	kit.Base
	card    api.Card
	source  source
	asOf    api.Instant
	balance balance

	services            kit.List
	visits, order, done *kit.Field
	performers          []api.Staff
	fields              kit.Fields
}

// Swiped looks a swiped card up, whatever was on the screen.
func Swiped(d *kit.Desk, swipe reader.Swipe) {
	if swipe.Fault != "" {
		d.Notice = d.T("reader." + string(swipe.Fault))
		d.Bell()
		return
	}
	d.Home()
	LookUp(d, swipe.Card)
}

// LookUp opens a card's member.
func LookUp(d *kit.Desk, number api.CardNumber) { openMember(d, api.Card{Number: number}) }

func openMember(d *kit.Desk, card api.Card) {
	s := &memberScreen{Base: kit.Base{Desk: d}, card: card, performers: d.Staff(api.Performer)}
	s.visits, s.order, s.done = kit.Text("", 3).Suggest("1"), kit.Text("", api.MaxNumber), &kit.Field{Choices: []string{"-"}}
	s.fields = kit.Fields{All: []*kit.Field{s.visits, s.order}, Focus: -1}
	for _, person := range s.performers {
		s.done.Choices = append(s.done.Choices, string(person.Name))
	}
	if len(s.performers) > 0 {
		s.fields.All = append(s.fields.All, s.done)
	}
	d.Open(s)
}

func (s *memberScreen) Start() {
	s.source = lookingUp
	// A member made at this desk has a number only once HQ has issued it.
	if made, here := s.Outbox.Entry(s.card.Member); here && made.Failed() {
		s.Back()
		return
	} else if _, added, _ := outbox.Read(made, api.Members); added.Card != "" {
		s.card.Number = added.Card
	} else if here {
		s.show(s.card, fromCache, s.Outbox.Now())
		return
	}
	kit.Ask(s.Desk, kit.Briefly, api.GetCard, api.CardQuery{Number: s.card.Number}, func(card api.Card, err error) {
		problem, _ := errors.AsType[*api.Problem](err)
		if err == nil {
			s.show(card, fromHQ, s.Outbox.Now())
		} else {
			s.fallBack(problem != nil && problem.Code == api.UnknownCard)
		}
	})
}

func (s *memberScreen) fallBack(hqSaysUnknown bool) {
	number := s.card.Number
	kit.Background(s.Desk, func(context.Context) (api.Card, error) {
		card, _ := s.Cache.Card(number)
		return card, nil
	}, func(cached api.Card, _ error) {
		switch queued, isQueued := queuedCard(s.Desk, number); {
		case isQueued:
			s.show(queued, fromCache, s.Outbox.Now())
		case hqSaysUnknown:
			s.show(api.Card{Number: number}, unknown, 0)
			s.Bell()
		case cached.Member != "":
			s.show(cached, fromCache, s.Cache.AsOf())
		default:
			s.show(api.Card{Number: number, Member: s.card.Member, Name: s.card.Name}, neverSeen, 0)
		}
	})
}

// show offers the services that fit. Offline the rest follow, since the copy may be out of date.
func (s *memberScreen) show(card api.Card, from source, asOf api.Instant) {
	s.card, s.source, s.asOf, s.balance = card, from, asOf, balanceOf(s.Desk, card, asOf)
	offers := slices.DeleteFunc(slices.Clone(s.balance.offers), func(o offer) bool { return !o.covers(1) })
	fitting := len(offers)
	for _, service := range s.Cache.Catalogue().Services {
		if other := *s.balance.offer(service.Code); !other.covers(1) && (from == fromCache || from == neverSeen) {
			offers = append(offers, other)
		}
	}
	if s.balance.offers, s.services.At = offers, -1; fitting == 1 || len(offers) == 1 {
		s.services.At = 0
	}
}

func (s *memberScreen) Input(key tea.KeyPressMsg) {
	if name := key.String(); name == "up" || name == "down" {
		s.services.Move(key, len(s.balance.offers))
	} else {
		s.fields.Input(key)
	}
}

func (s *memberScreen) Actions() (actions []kit.Action) {
	if s.source == lookingUp {
		return s.Base.Actions()
	}
	if s.source == unknown {
		return []kit.Action{{Key: "f3", Label: s.T("member.new_with_card"), Do: func() {
			s.Back()
			newMember(s.Desk, s.card.Number)
		}}, s.BackAction()}
	}
	if chosen, is := kit.Chosen(s.services, s.balance.offers); is {
		label := s.T("redeem.verb", "Service", s.ServiceName(chosen.service), "N", s.visits.Value())
		actions = append(actions, kit.Action{Key: "enter", Label: label, Do: func() { s.redeem(chosen) }})
	}
	if len(s.balance.offers) > 1 {
		actions = append(actions, kit.Action{Key: s.UpDown().Key, Label: s.T("field.service")})
	}
	if len(s.balance.offers) > 0 {
		actions = append(actions, kit.Action{Key: "tab", Label: s.T("redeem.details")})
	}
	return append(actions, kit.Action{Key: "f3", Label: s.T("sell.title"), Do: func() { sell(s.Desk, s.card) }}, s.BackAction())
}

func (s *memberScreen) Draw(p *kit.Page) {
	p.Text(
		kit.Strong,
		kit.Join(string(s.card.Name), string(cmp.Or(s.card.Number, api.CardNumber(s.T("member.no_number")))), string(s.card.Phone)),
	)
	switch s.source {
	case lookingUp:
		p.Line(s.T("asking"))
		return
	case unknown:
		p.Warn(s.T("code.unknown_card"))
		return
	case fromCache:
		p.Warn(s.T("member.cached", "Age", s.Age(s.asOf.Apart(s.Outbox.Now()))))
	case neverSeen:
		p.Warn(s.T("member.never_seen"))
	case fromHQ:
	}
	if s.balance.unconfirmed > 0 {
		p.Line(s.T("member.unconfirmed", "N", s.balance.unconfirmed))
	}
	p.Gap()
	if len(s.balance.offers) == 0 {
		p.Warn(s.T("member.nothing"))
	} else {
		s.drawChoice(p)
	}
	p.Gap()
	if rows := s.packRows(); len(rows) > 0 && p.Room() > 1 {
		head := []string{s.T("field.pack"), s.T("field.service"), s.T("field.left"), s.T("field.valid")}
		if s.balance.adjusted {
			head[2] = s.T("member.left_before")
		}
		kit.Table(p, kit.List{At: -1}, p.Room(), head, rows, func(row []string) []string { return row })
	}
}

func (s *memberScreen) drawChoice(p *kit.Page) {
	if s.services.At < 0 {
		p.Line(s.T("redeem.choose"))
	}
	kit.Table(p, s.services, max(3, p.Room()/2-1), nil, s.balance.offers, func(o offer) []string {
		switch {
		case o.unlimited:
			return []string{s.ServiceName(o.service), s.T("unlimited")}
		case s.source == neverSeen:
			return []string{s.ServiceName(o.service), "?"}
		default:
			return []string{s.ServiceName(o.service), s.T("outcome.left", "N", max(o.left, 0))}
		}
	})
	p.Gap()
	s.visits.Label, s.order.Label, s.done.Label = s.T("field.visits"), s.T("field.order"), s.T("field.performer")
	s.fields.Draw(p)
}

// packRows puts the items that can be used first.
func (s *memberScreen) packRows() [][]string {
	var usable, spent [][]string
	for _, pack := range s.card.Packs {
		valid := cmp.Or(string(pack.LastDay), s.T("member.no_end"))
		expired := pack.LastDay != "" && pack.LastDay < s.Outbox.Status().Today
		if expired {
			valid = s.T("member.expired", "Day", pack.LastDay)
		}
		for _, item := range pack.Items {
			var services []string
			for _, service := range item.Services {
				services = append(services, s.ServiceName(service))
			}
			left := s.T("unlimited")
			if item.Remaining != nil {
				left = fmt.Sprintf("%d/%d", *item.Remaining, item.Visits)
			}
			for _, limit := range item.Limits {
				left += " " + s.T("member.limit", "Max", limit.Max, "Per", s.T("per."+string(limit.Per)))
			}
			if row := []string{
				string(pack.Name), strings.Join(services, "/"), left, valid,
			}; expired ||
				(item.Remaining != nil && *item.Remaining == 0) {
				spent = append(spent, row)
			} else {
				usable = append(usable, row)
			}
		}
	}
	return append(usable, spent...)
}
