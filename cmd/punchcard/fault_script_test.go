package main

import (
	"fmt"
	"math/rand/v2"

	"example.com/punchcard/hq-server/api"
)

const (
	jobsPerMember = 50
	membersInShop = 40 // how many are being served at once
)

// A script is all that a seed decides: the operations, and the mishaps between them.
type script struct {
	dice    *rand.Rand
	cards   []api.CardNumber
	jobs    []job
	mishaps []mishap

	regulars []api.CardNumber
	packs    map[api.CardNumber][]api.PackID // the small ones that each member may have by now
	openHold map[api.CardNumber]job
}

func (s *script) chance(percent int) bool { return s.dice.IntN(100) < percent }

func (s *script) anyDesk() int { return s.dice.IntN(len(deskSkews)) }

func (s *script) anyCaller() int {
	if s.chance(20) {
		return s.anyDesk()
	}
	return miniProgram
}

func (s *script) newMember() api.CardNumber {
	card := api.CardNumber(fmt.Sprint(7_000_000 + len(s.cards)))
	s.cards = append(s.cards, card)
	return card
}

// anyMember is one of those who are in the shop. They come and go as the run goes on.
func (s *script) anyMember() api.CardNumber {
	left := len(s.jobs) / jobsPerMember
	for len(s.regulars) < left+membersInShop {
		s.regulars = append(s.regulars, s.newMember())
	}
	return s.regulars[left+s.dice.IntN(membersInShop)]
}

func (s *script) add(j job, desk int) job {
	j.Key = api.Key(fmt.Sprintf("job-%08d", len(s.jobs)))
	j.desk = desk
	j.copies = 1
	if s.chance(5) {
		j.copies = 2
	}
	s.jobs = append(s.jobs, j)
	return j
}

// addAndMaybeReverse has the job's own caller take it back now and then.
func (s *script) addAndMaybeReverse(j job, percent int) {
	j = s.add(j, s.anyCaller())
	if s.chance(percent) {
		s.add(job{Kind: reversalJob, Card: j.Card, Target: j.Key}, j.desk)
	}
}

// trade writes at least so many more jobs of the shop's everyday business.
func (s *script) trade(jobs int) {
	for end := len(s.jobs) + jobs; len(s.jobs) < end; {
		card := s.anyMember()
		roll := s.dice.IntN(100)
		switch {
		case roll < 54:
			s.serve(card)
		case roll < 70:
			s.sellPack(card)
		case roll < 73:
			s.partWithPack(card)
		case roll < 82:
			s.useWallet(card)
		case roll < 87:
			s.usePoints(card)
		case roll < 93:
			s.useHold(card)
		case roll < 97:
			s.useCoupon(card)
		default:
			s.sellGoods(card)
		}
	}
}

// serve writes one real service, with all the ways in which it arrives.
func (s *script) serve(card api.CardNumber) {
	caller := s.anyCaller()
	swipe := s.newVisit(card)
	if caller == miniProgram || s.chance(60) { // otherwise the cashier typed no ticket number
		swipe.Order = api.Order(fmt.Sprint(swipe.visit))
	}
	first := s.add(swipe, caller)
	if swipe.Order != "" && s.chance(20) {
		s.add(swipe, miniProgram) // the callback, under a key of its own
	}
	if s.chance(2) {
		swipe.Order = ""
		s.add(swipe, s.anyDesk()) // a second swipe
	}
	if s.chance(6) {
		s.add(job{Kind: reversalJob, Card: card, Target: first.Key}, caller)
	}
}

func (s *script) newVisit(card api.CardNumber) job {
	return job{Kind: swipeJob, Card: card, Service: serviceCode(s.dice.IntN(faultServices)), visit: len(s.jobs)}
}

// packMadeBy is the id that HQ gives to the pack of a sale or a transfer.
func packMadeBy(j job) api.PackID { return api.PackID(j.Key + ".1") }

func (s *script) sellPack(card api.CardNumber) {
	if s.chance(15) {
		s.add(job{Kind: packSaleJob, Card: card, Product: dailyPack}, s.anyCaller())
		return
	}
	sale := s.add(job{Kind: packSaleJob, Card: card, Product: smallPack}, s.anyCaller())
	s.packs[card] = append(s.packs[card], packMadeBy(sale))
}

// partWithPack refunds a member's newest pack, or gives some of it away. No integration may do either.
func (s *script) partWithPack(card api.CardNumber) {
	packs := s.packs[card]
	if len(packs) == 0 {
		return
	}
	pack := packs[len(packs)-1]
	if s.chance(50) {
		transfer := s.add(job{Kind: transferJob, Card: card, Pack: pack, To: s.anyMember()}, s.anyDesk())
		s.packs[transfer.To] = append(s.packs[transfer.To], packMadeBy(transfer))
		return
	}
	refund := job{Kind: refundJob, Card: card, Pack: pack}
	s.add(refund, s.anyDesk())
	if s.chance(40) {
		s.add(refund, s.anyDesk()) // the member asks again
	}
}

func (s *script) useWallet(card api.CardNumber) {
	if s.chance(55) {
		s.addAndMaybeReverse(job{Kind: topUpJob, Card: card, Stake: api.Stake{Amount: 200_00}}, 5)
		return
	}
	s.addAndMaybeReverse(job{Kind: paymentJob, Card: card, Service: serviceCode(0), Stake: api.Stake{Amount: servicePrice}}, 5)
}

func (s *script) usePoints(card api.CardNumber) {
	if s.chance(30) {
		s.addAndMaybeReverse(job{Kind: earningJob, Card: card, Stake: api.Stake{Points: 10}}, 0)
		return
	}
	s.addAndMaybeReverse(job{Kind: spendingJob, Card: card, Stake: api.Stake{Points: 20}}, 5)
}

// useHold makes a hold, or ends the member's last one, often in two ways at once.
func (s *script) useHold(card api.CardNumber) {
	hold, open := s.openHold[card]
	if !open {
		stake := api.Stake{Points: 6}
		if s.chance(50) {
			stake = api.Stake{Amount: 100_00}
		}
		s.openHold[card] = s.add(job{Kind: holdJob, Card: card, Stake: stake}, s.anyCaller())
		return
	}
	delete(s.openHold, card)
	half := api.Stake{Points: hold.Stake.Points / 2, Amount: hold.Stake.Amount / 2}
	endings := []job{{Kind: captureJob, Card: card, Target: hold.Key, Stake: half}, {Kind: releaseJob, Card: card, Target: hold.Key}}
	s.add(endings[s.dice.IntN(len(endings))], s.anyCaller())
	if s.chance(60) {
		s.add(endings[s.dice.IntN(len(endings))], s.anyCaller())
	}
}

func (s *script) useCoupon(card api.CardNumber) {
	attempt := job{Kind: couponClaimJob, Card: card}
	if s.chance(60) {
		attempt = job{Kind: couponSaleJob, Card: card, Service: serviceCode(0)}
	}
	s.addAndMaybeReverse(attempt, 10)
	if s.chance(40) {
		s.add(attempt, s.anyCaller())
	}
}

func (s *script) sellGoods(card api.CardNumber) {
	if s.chance(20) {
		s.add(job{Kind: deliveryJob, Card: card}, s.anyCaller())
		return
	}
	sale := job{Kind: goodsSaleJob, Card: card}
	s.addAndMaybeReverse(sale, 10)
	if s.chance(30) {
		s.add(sale, s.anyCaller())
	}
}
