package flow

import (
	"fmt"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

func init() {
	register(api.Redemptions, operation[api.Redeem, api.Redemption]{
		describe: describeSwipe,
		slip:     memberGetsSlip,
		onCard: func(u cardUpdate, swipe api.Redeem, visit api.Redemption) {
			if !visit.Duplicate {
				u.use(swipe.Service, swipe.Visits())
			}
		},
		afterwards: visitsLeft,
		again: func(d *kit.Desk, swipe api.Redeem, r repeat) {
			swipe.Again = append(swipe.Again, r.earlier...)
			Submit(d, Draft(d, api.Redemptions, swipe, r.who, r.name))
		},
		visits: func(swipe api.Redeem) api.Redeem { return swipe },
	})

	register(api.ServiceChanges, operation[api.ChangeService, api.Redemption]{
		describe: func(d *kit.Desk, change api.ChangeService, _ api.Redemption) []string {
			return []string{d.T("entry.change", "Service", d.ServiceName(change.Service))}
		},
		slip: memberGetsSlip,
		onCard: func(u cardUpdate, change api.ChangeService, _ api.Redemption) {
			original, _ := u.Outbox.Entry(change.Operation)
			swipe, _ := SwipeOf(original)
			u.opposite().apply(original)
			u.use(change.Service, swipe.Visits())
		},
		afterwards: visitsLeft,
		again: func(d *kit.Desk, change api.ChangeService, r repeat) {
			change.Again = append(change.Again, r.earlier...)
			Submit(d, Draft(d, api.ServiceChanges, change, r.who, r.name))
		},
		visits: func(change api.ChangeService) api.Redeem { return api.Redeem{Service: change.Service} },
		// Even if the new service had been charged already, the old service's visit was given back.
		actsEvenIfDuplicate: true,
	})

	register(api.Performers, operation[api.NamePerformer, api.PerformerNamed]{
		describe: func(d *kit.Desk, named api.NamePerformer, _ api.PerformerNamed) []string {
			return []string{d.T("entry.performer", "Name", d.StaffName(named.Performer))}
		},
		slip:           noSlip,
		noEffectOnCard: true,
	})
}

// visitsOf is what an entry redeems, if it is of a kind that redeems visits.
func visitsOf(entry outbox.Entry) (asked api.Redeem, redeems bool) {
	visits := handlers[entry.Kind].visits
	if visits == nil {
		return api.Redeem{}, false
	}
	return visits(entry), true
}

// SwipeOf is the request of a redemption, or of a review's charge. A change of
// service is not a swipe: it only corrects one.
func SwipeOf(entry outbox.Entry) (swipe api.Redeem, isSwipe bool) {
	if entry.Corrects() != "" {
		return api.Redeem{}, false
	}
	return visitsOf(entry)
}

func describeSwipe(d *kit.Desk, swipe api.Redeem, visit api.Redemption) []string {
	lines := []string{d.T("entry.visits", "Service", d.ServiceName(swipe.Service), "N", swipe.Visits())}
	if swipe.Order != "" {
		lines = append(lines, d.T("entry.order", "Order", swipe.Order))
	}
	if swipe.Performer != "" {
		lines = append(lines, d.T("entry.performer", "Name", d.StaffName(swipe.Performer)))
	}
	if visit.Duplicate {
		lines = append(lines, alreadyCharged(d, visit.At, visit.Branch))
	}
	if visit.Used > 0 {
		lines = append(lines, d.T("entry.used", "N", visit.Used))
	}
	if visit.OtherPacks > 0 {
		lines = append(lines, d.T("entry.other_packs", "N", visit.OtherPacks))
	}
	return lines
}

func visitsLeft(d *kit.Desk, visit api.Redemption) headline {
	switch {
	case visit.Remaining != nil:
		return remainingVisits(d, *visit.Remaining)
	case visit.Pack != "": // a pass paid
		return headline{sentence: d.T("unlimited")}
	default:
		return headline{}
	}
}

func remainingVisits(d *kit.Desk, remaining api.Visits) headline {
	return headline{number: fmt.Sprint(remaining), sentence: Left(d, &remaining)}
}
