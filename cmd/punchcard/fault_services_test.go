package main

import (
	"slices"

	"example.com/punchcard/hq-server/api"
)

// judgedServices is the part of the judge that holds HQ to charging a service once.
type judgedServices struct {
	*findings
	chargedOrders map[api.Order]bool
	charges       map[memberService][]job
	standing      map[api.Key]bool
	// unguarded is the pairs of charges that no guard could have stopped, in the ledger's order.
	unguarded [][2]api.Key
}

type memberService struct {
	card    api.CardNumber
	service api.ServiceCode
}

func newJudgedServices(f *findings) *judgedServices {
	return &judgedServices{
		findings: f, chargedOrders: map[api.Order]bool{}, charges: map[memberService][]job{}, standing: map[api.Key]bool{},
	}
}

// charge notes an accepted swipe. A refill was accepted before the restore, when the
// other charge may not have been there, so it is for a manager to undo and not for HQ to refuse.
func (s *judgedServices) charge(swipe job, refilled bool) {
	s.expect(swipe.Order == "" || !s.chargedOrders[swipe.Order], orderTwice, swipe.Key)
	s.chargedOrders[swipe.Order] = true
	same := memberService{swipe.Card, swipe.Service}
	for _, earlier := range s.charges[same] {
		switch {
		case !s.standing[earlier.Key] || toldApart(earlier, swipe):
		case refilled:
			s.unguarded = append(s.unguarded, [2]api.Key{earlier.Key, swipe.Key})
		default:
			s.expect(false, repeatCharged, swipe.Key, "after", earlier.Key)
		}
	}
	s.charges[same] = append(s.charges[same], swipe)
	s.standing[swipe.Key] = true
}

// toldApart reports whether two swipes of one member's service are two real services, and
// HQ could know it. Only a program's orders prove that, and a member's whole stay is
// far shorter than the 3 hours after which time would.
func toldApart(a, b job) bool { return a.visit != b.visit && !a.atDesk() && !b.atDesk() }

func (s *judgedServices) reverse(key api.Key) { delete(s.standing, key) }

// requireReviews wants a review that names both, for each pair that still stands. It counts those that have one.
func (s *judgedServices) requireReviews(reviews map[api.Key][]api.Review) (reviewed int) {
	for _, pair := range s.unguarded {
		first := pair[0]
		second := pair[1]
		if !s.standing[first] || !s.standing[second] {
			continue
		}
		named := slices.ContainsFunc(reviews[second], func(review api.Review) bool {
			return slices.ContainsFunc(review.Problem.Earlier, func(other api.Earlier) bool { return other.ID == first })
		})
		s.expect(named, silentDouble, first, "and", second)
		if named {
			reviewed++
		}
	}
	return reviewed
}
