package main

import (
	"fmt"
	"math/rand/v2"

	"golang.org/x/sync/errgroup"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

// A job is one operation of the fault run: a swipe, a sale, a reversal, a top-up or a payment.
type job struct {
	Key      api.Key
	Card     api.CardNumber
	Service  api.ServiceCode `json:",omitempty"`
	Order    api.Order       `json:",omitempty"`
	Product  api.ProductCode `json:",omitempty"`
	Reverses api.Key         `json:",omitempty"`
	Money    api.Money       `json:",omitempty"` // what it adds to the wallet

	desk, copies int
}

const miniProgram = -1

func (j job) operation(at *api.Instant) (op client.Operation) {
	who, where, when := api.Who{Card: j.Card}, api.Where{Branch: "east"}, api.When{At: at}
	switch {
	case j.Reverses != "":
		op = client.Prepare(api.Reversals, api.Reverse{When: when, Operation: j.Reverses, Reason: "mistake"})
	case j.Money > 0:
		op = client.Prepare(api.TopUps, api.TopUp{Who: who, Where: where, When: when, Cash: j.Money})
	case j.Money < 0:
		lines, pay := []api.SaleLine{{Service: j.Service}}, []api.Payment{{With: api.WithWallet, Amount: -j.Money}}
		op = client.Prepare(api.Sales, api.Sell{Who: who, Where: where, When: when, Lines: lines, Pay: pay})
	case j.Product != "":
		op = client.Prepare(api.Sales, api.Sell{Who: who, Where: where, When: when, Lines: []api.SaleLine{{Product: j.Product}}})
	default:
		op = client.Prepare(api.Redemptions, api.Redeem{Who: who, Where: where, When: when, Service: j.Service, Order: j.Order})
	}
	op.Key = j.Key
	return op
}

// The packs are small, so that members keep running into their ends.
var faultProducts = map[api.ProductCode]struct{ visits, perDay api.Visits }{"five": {5, 0}, "daily": {50, 4}}

const (
	faultServices = 24
	servicePrice  = 150_00
	jobsPerMember = 50
	membersInShop = 40 // how many are being served at once
)

// A script is all that a seed decides about the operations.
type script struct {
	dice  *rand.Rand
	cards []api.CardNumber
	jobs  []job
}

func newScript(seed uint64, operations int) *script {
	s := &script{dice: rand.New(rand.NewPCG(seed, seed))}
	for n := range operations/jobsPerMember + membersInShop {
		s.cards = append(s.cards, api.CardNumber(fmt.Sprint(7_000_000+n)))
	}
	for len(s.jobs) < operations {
		s.serve(s.cards[len(s.jobs)/jobsPerMember+s.dice.IntN(membersInShop)])
	}
	s.jobs = s.jobs[:operations]
	return s
}

func (s *script) chance(percent int) bool { return s.dice.IntN(100) < percent }

func (s *script) anyDesk() int { return s.dice.IntN(len(deskSkews)) }

func (s *script) add(j job, desk int) api.Key {
	j.Key, j.desk, j.copies = api.Key(fmt.Sprintf("job-%08d", len(s.jobs))), desk, 1
	if s.chance(5) {
		j.copies = 2
	}
	s.jobs = append(s.jobs, j)
	return j.Key
}

// serve writes one payment or sale, or one service with all the ways in which it arrives.
func (s *script) serve(card api.CardNumber) {
	first := miniProgram
	if s.chance(20) {
		first = s.anyDesk()
	}
	if s.chance(10) {
		s.add(job{Card: card, Service: "s0", Money: []api.Money{200_00, -servicePrice}[s.dice.IntN(2)]}, first)
		return
	}
	if s.chance(22) {
		product := api.ProductCode("five")
		if s.chance(15) {
			product = "daily"
		}
		s.add(job{Card: card, Product: product}, first)
		return
	}
	swipe := job{
		Card:    card,
		Service: api.ServiceCode(fmt.Sprint("s", s.dice.IntN(faultServices))),
		Order:   api.Order(fmt.Sprint(len(s.jobs))),
	}
	if first != miniProgram && s.chance(40) {
		swipe.Order = "" // the cashier typed no ticket number
	}
	key := s.add(swipe, first)
	if swipe.Order != "" && s.chance(20) {
		s.add(swipe, miniProgram) // the callback, under a key of its own
	}
	if swipe.Order = ""; s.chance(2) {
		s.add(swipe, s.anyDesk()) // a second swipe
	}
	if s.chance(6) {
		s.add(job{Card: card, Reverses: key}, first)
	}
}

func (s *script) setUp(c *Chain) {
	var services []api.ServiceCode
	for n := range faultServices {
		services = append(services, api.ServiceCode(fmt.Sprint("s", n)))
		Do(c, api.Services, api.Service{Code: services[n], Name: "Service", Price: servicePrice})
	}
	for code, terms := range faultProducts {
		item := api.Item{Services: services, Visits: terms.visits}
		if terms.perDay > 0 {
			item.Limits = []api.Limit{{Per: "day", Max: terms.perDay}}
		}
		Do(c, api.Products, api.Product{Code: code, Name: "Pack", Price: 999_99, Items: []api.Item{item}})
	}
	Check(c, s.eachCard(func(card api.CardNumber) error {
		_, err := client.Do(c.Context(), c.Owner, api.Members, api.NewMember{Card: card, Name: "Member"})
		return err
	}))
}

func (s *script) eachCard(work func(api.CardNumber) error) error {
	var all errgroup.Group
	all.SetLimit(32)
	for _, card := range s.cards {
		all.Go(func() error { return work(card) })
	}
	return all.Wait()
}
