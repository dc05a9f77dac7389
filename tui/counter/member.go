package counter

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/estimate"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// source is where the member screen got its card.
type source int

const (
	lookingUp source = iota
	preview          // the cache's copy, while HQ is slow to answer
	fromHQ
	fromCache
	neverSeen // HQ is out of reach, and the cache has no such card
	unknown   // HQ says that there is no such card
)

// memberScreen shows a member's packs, and takes the one key that redeems a visit.
type memberScreen struct {
	kit.Base
	card         api.Card
	source       source
	asOf         api.Instant
	adjusted     bool // the card includes what this desk has done since asOf
	queuedSwipes int
	offers       []estimate.Offer
	unsettled    bool
	arrivals     int // how often the page has come to the top

	services            kit.List
	visits, order, done *kit.Field
	performers          []api.Staff
	fields              kit.Fields
}

// LookUp opens a card's member.
func LookUp(d *kit.Desk, number api.CardNumber) { openMember(d, api.Card{Number: number}) }

// ShowsMember reports whether a member's page is on top.
func ShowsMember(d *kit.Desk) bool {
	_, showing := d.Top().(*memberScreen)
	return showing
}

// MakeWay closes a member's page or a result, if one is showing. It is for when
// another card may have been swiped, and the cashier's next Enter is meant for that
// one. A refusal that is closed so has not been seen, and goes to a manager.
func MakeWay(d *kit.Desk) {
	result, isResult := d.Top().(*flow.Outcome)
	if (isResult && !result.NotSaved()) || ShowsMember(d) {
		d.Home()
	}
}

func openMember(d *kit.Desk, card api.Card) *memberScreen {
	s := &memberScreen{Base: kit.Base{Desk: d}, card: card, performers: d.Staff(api.Performer)}
	s.visits = kit.Text("", 3).Suggest("1")
	s.order = kit.Text("", api.MaxNumber)
	s.done = &kit.Field{Choices: []string{"-"}}
	s.fields = kit.Fields{All: []*kit.Field{s.visits, s.order}, Focus: -1}
	for _, person := range s.performers {
		s.done.Choices = append(s.done.Choices, string(person.Name))
	}
	if len(s.performers) > 0 {
		s.fields.All = append(s.fields.All, s.done)
	}
	d.Open(s)
	return s
}

func (s *memberScreen) Start() {
	s.source = lookingUp
	s.arrivals++
	// A member made at this desk has a number only once HQ has issued it.
	if made, here := s.Outbox.Entry(s.card.Member); here && made.Failed() {
		s.Back()
		return
	} else if _, added, _ := outbox.Read(made, api.Members); added.Card != "" {
		s.card.Number = cmp.Or(s.card.Number, added.Card)
	} else if here {
		s.show(api.Card{Member: s.card.Member, Number: s.card.Number, Name: s.card.Name, Phone: s.card.Phone}, fromCache, s.Outbox.Now())
		return
	}
	s.After(previewAfter, s.preview)
	kit.Ask(s.Desk, kit.Briefly, api.GetCard, api.CardQuery{Number: s.card.Number}, func(card api.Card, err error) {
		problem, _ := errors.AsType[*api.Problem](err)
		if err == nil {
			s.show(card, fromHQ, math.MaxInt64) // HQ's answer has all that is confirmed
		} else {
			s.fallBack(problem != nil && problem.Code == api.UnknownCard)
		}
	})
}

// previewAfter leaves a cashier time to read the page before an Enter 0.7 s after
// the swipe, and spares a quick line the flicker of two pages.
const previewAfter = 150 * time.Millisecond

func (s *memberScreen) preview() {
	if s.source != lookingUp || s.arrivals > 1 || s.Top() != s {
		return
	}
	cached, known := s.Cache.Card(s.card.Number)
	if known {
		s.show(cached, preview, s.Cache.AsOf())
	}
}

func (s *memberScreen) fallBack(hqSaysUnknown bool) {
	number := s.card.Number
	var family []api.Card
	kit.Background(s.Desk, func(context.Context) (api.Card, error) {
		card, _ := s.Cache.Card(number)
		family = flow.FamilyOf(s.Desk, card)
		return card, nil
	}, func(cached api.Card, _ error) {
		switch queued, isQueued := queuedCard(s.Desk, number); {
		case isQueued:
			s.show(queued, fromCache, s.Outbox.Now())
		case hqSaysUnknown:
			s.show(api.Card{Number: number}, unknown, 0)
			s.Bell()
		case cached.Member != "":
			s.show(cached, fromCache, s.Cache.AsOf(), family...)
		default:
			s.show(api.Card{Number: number, Member: s.card.Member, Name: s.card.Name}, neverSeen, 0)
		}
	})
}

// show offers the services that fit. Offline the rest follow, since the copy may be out of date.
func (s *memberScreen) show(card api.Card, from source, asOf api.Instant, family ...api.Card) {
	previewed, hadChosen := kit.Chosen(s.services, s.offers)
	hadChosen = hadChosen && s.source == preview
	s.source = from
	s.asOf = asOf
	estimated := flow.Estimate(s.Desk, card, asOf, family)
	s.card = estimated.Card
	s.adjusted = estimated.Adjusted
	s.queuedSwipes = countQueuedSwipes(s.Desk, card)
	s.offers = kit.Where(kit.Each(estimated.Services(), estimated.Offer), func(o estimate.Offer) bool { return o.Covers(1) })
	fitting := len(s.offers)
	for _, service := range s.Cache.Catalogue().Services {
		if other := estimated.Offer(service.Code); !other.Covers(1) && (from == fromCache || from == neverSeen) {
			s.offers = append(s.offers, other)
		}
	}
	if s.card.Blocked {
		s.offers = nil
	}
	// On the way back from another screen nothing is chosen, so that one Enter too many there redeems nothing here.
	s.services.At = -1
	if s.arrivals == 1 && (fitting == 1 || len(s.offers) == 1) {
		s.services.At = 0
	}
	if hadChosen { // the cursor must not move from under the cashier
		s.services.At = slices.IndexFunc(s.offers, func(o estimate.Offer) bool { return o.Service == previewed.Service })
	}
	_, s.unsettled = s.member().unsettled()
}

// Refresh looks again once an unsettled payment has its verdict.
func (s *memberScreen) Refresh() {
	if !s.unsettled || s.source == lookingUp {
		return
	}
	_, s.unsettled = s.member().unsettled()
	if !s.unsettled {
		s.Start()
	}
}

func (s *memberScreen) member() member { return member{s.Desk, s.card, s.source == fromHQ} }

func (s *memberScreen) Input(key tea.KeyPressMsg) {
	switch name := key.String(); {
	case s.source == lookingUp && key.Code >= tea.KeyF3 && key.Code <= tea.KeyF8:
		// The cashier wants something other than a visit, so the Enter that follows must not redeem one.
		s.arrivals++
		s.Notice = s.T("ignored.too_soon", "Key", strings.ToUpper(name))
	case name == "up", name == "down":
		s.services.Move(key, len(s.offers))
	default:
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
	if chosen, is := kit.Chosen(s.services, s.offers); is {
		label := s.T("redeem.verb", "Service", s.ServiceName(chosen.Service), "N", s.visits.Value())
		actions = append(actions, kit.Action{Key: "enter", Label: label, Do: func() { s.redeem(chosen) }})
	}
	if len(s.offers) > 1 || (len(s.offers) == 1 && s.services.At < 0) {
		actions = append(actions, kit.Action{Key: s.UpDown().Key, Label: s.T("field.service")})
	}
	if len(s.offers) > 0 {
		actions = append(actions, kit.Action{Key: "tab", Label: s.T("redeem.details")})
	}
	return append(append(actions, s.member().actions()...), s.BackAction())
}

func (s *memberScreen) Draw(p *kit.Page) {
	number := cmp.Or(string(s.card.Number), s.T("member.no_number"))
	p.Text(kit.Strong, kit.Join(string(s.card.Name), number, string(s.card.Phone)))
	switch s.source {
	case lookingUp:
		p.Line(s.T("asking"))
		return
	case preview:
		p.Line(s.T("asking"))
	case unknown:
		p.Warn(s.T("code.unknown_card"))
		return
	case fromCache:
		p.Warn(s.T("member.cached", "Why", s.whyNotHQ(), "Age", s.Age(s.asOf.Apart(s.Outbox.Now()))))
	case neverSeen:
		p.Warn(s.T("member.never_seen", "Why", s.whyNotHQ()))
	case fromHQ:
	}
	if s.source != neverSeen {
		p.Line(funds(s.Desk, s.card, s.adjusted))
	}
	p.Warn(kit.When(s.unsettled, s.T("unsettled.warning")))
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
	s.visits.Label, s.order.Label, s.done.Label = s.T("field.visits"), s.T("field.order"), s.T("field.performer")
	s.fields.Draw(p)
}
