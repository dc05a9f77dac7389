package counter

import (
	"cmp"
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
	inDoubt      bool // one of the member's payments is in doubt
	arrivals     int  // how often the page has come to the top

	services                 kit.List
	visits, order, performer *kit.Field
	performers               []api.Staff
	fields                   kit.Fields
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
// one. A refusal that is closed in this way counts as unseen, and goes to a manager.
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
	s.performer = &kit.Field{Choices: []string{"-"}}
	s.fields = kit.Fields{All: []*kit.Field{s.visits, s.order}, Focus: -1}
	for _, person := range s.performers {
		s.performer.Choices = append(s.performer.Choices, string(person.Name))
	}
	if len(s.performers) > 0 {
		s.fields.All = append(s.fields.All, s.performer)
	}
	d.Open(s)
	return s
}

func (s *memberScreen) Start() {
	s.source = lookingUp
	s.arrivals++
	// A member's id is the key of the operation that added them, so the outbox has it if they joined at this desk.
	joining, joinedHere := s.Outbox.Entry(s.card.Member)
	if joinedHere {
		if joining.Failed() {
			s.Back()
			return
		}
		_, added, _ := outbox.Read(joining, api.Members)
		if added.Card == "" { // HQ does not know them yet
			known := api.Card{Member: s.card.Member, Number: s.card.Number, Name: s.card.Name, Phone: s.card.Phone}
			s.show(known, fromCache, s.Outbox.Now())
			return
		}
		s.card.Number = cmp.Or(s.card.Number, added.Card)
	}
	s.After(previewAfter, s.preview)
	kit.Ask(s.Desk, kit.Briefly, api.GetCard, api.CardQuery{Number: s.card.Number}, func(card api.Card, err error) {
		if err != nil {
			s.fallBack(api.HasCode(err, api.UnknownCard))
			return
		}
		s.show(card, fromHQ, math.MaxInt64) // HQ's answer includes every confirmed entry
	})
}

// previewAfter is how long HQ has to answer before the cache's copy is shown. It is short, so
// that a cashier who presses Enter 0.7 s after the swipe has had time to read the page. It is
// not zero, so that on a quick connection the page does not flicker from one copy to the other.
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

// fallBack shows what the desk itself knows of the card, when HQ did not give it.
func (s *memberScreen) fallBack(hqSaysUnknown bool) {
	type copies struct {
		card   api.Card
		family []api.Card
	}
	number := s.card.Number
	kit.Lookup(s.Desk, func() copies {
		card, _ := s.Cache.Card(number)
		return copies{card: card, family: flow.FamilyOf(s.Desk, card)}
	}, func(cached copies) {
		queued, isQueued := queuedCard(s.Desk, number)
		switch {
		case isQueued:
			s.show(queued, fromCache, s.Outbox.Now())
		case hqSaysUnknown:
			s.show(api.Card{Number: number}, unknown, 0)
			s.Bell()
		case cached.card.Member != "":
			s.show(cached.card, fromCache, s.Cache.AsOf(), cached.family...)
		default:
			s.show(api.Card{Number: number, Member: s.card.Member, Name: s.card.Name}, neverSeen, 0)
		}
	})
}

// show puts a card on the page, and offers the services that it can pay for. Offline it
// offers the other services after those, since the copy may be out of date.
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
	if from == fromCache || from == neverSeen {
		for _, service := range s.Cache.Catalogue().Services {
			other := estimated.Offer(service.Code)
			if !other.Covers(1) {
				s.offers = append(s.offers, other)
			}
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
	_, s.inDoubt = s.member().paymentInDoubt()
}

// Refresh asks for the card again once a payment that was in doubt has its verdict.
func (s *memberScreen) Refresh() {
	if !s.inDoubt || s.source == lookingUp {
		return
	}
	_, s.inDoubt = s.member().paymentInDoubt()
	if !s.inDoubt {
		s.Start()
	}
}

func (s *memberScreen) member() member {
	return member{Desk: s.Desk, card: s.card, live: s.source == fromHQ}
}

func (s *memberScreen) Input(key tea.KeyPressMsg) {
	name := key.String()
	switch {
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
	actions = append(actions, s.member().actions()...)
	return append(actions, s.BackAction())
}
