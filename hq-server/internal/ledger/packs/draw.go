package packs

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/calendar"
	"example.com/punchcard/hq-server/internal/ledger"
)

// draw takes the swipe's visits from the items that cover its service, going
// on to the next when one runs out or reaches a limit.
func draw(view *ledger.View, op ledger.Operation, swipe api.Redeem, member ledger.MemberID) (api.Redemption, ledger.Effects, error) {
	lots, err := covering(view, member, swipe)
	if err != nil {
		return api.Redemption{}, ledger.Effects{}, err
	}
	result := api.Redemption{
		Verdict: op.Verdict(), Service: swipe.Service, Branch: swipe.Branch, At: op.At, BusinessDay: op.Day, Count: swipe.Visits(),
	}
	effects := ledger.Effects{Member: member}
	wanted := ledger.Quantity(swipe.Visits())
	var inTheWay *api.Limit
	for _, lot := range lots {
		if !lot.ValidOn(op.Day) {
			continue
		}
		taken, limit := allowed(view, lot, op.Day, lot.Available(wanted))
		if inTheWay == nil {
			inTheWay = limit
		}
		if taken == 0 {
			result.OtherPacks += api.Visits(max(lot.Remaining, 0))
			continue
		}
		wanted -= taken
		effects.Entries = append(effects.Entries, lot.Take(taken))
		for _, limit := range itemOf(view.Catalogue, lot).Limits {
			effects.Uses = append(
				effects.Uses,
				ledger.Use{Window: window(lot, limit, op.Day), Quantity: taken, Counter: ledger.Counter{Most: ledger.Quantity(limit.Max)}},
			)
		}
		if result.Remaining != nil {
			result.OtherPacks += *result.Remaining
		}
		result.Pack, result.Remaining = lot.Pack, nil
		if !lot.Unlimited() {
			result.Remaining = new(api.Visits(lot.Remaining - taken))
		}
	}
	if wanted > 0 {
		return api.Redemption{}, ledger.Effects{}, whyNot(lots, op.Day, swipe, inTheWay)
	}
	return result, effects, nil
}

func covering(view *ledger.View, member ledger.MemberID, swipe api.Redeem) ([]ledger.Lot, error) {
	lots := view.LotsOf(member)
	if swipe.Pack != "" {
		if lots = slices.DeleteFunc(lots, func(lot ledger.Lot) bool { return lot.Pack != swipe.Pack }); len(lots) == 0 {
			return nil, api.NewProblem(api.UnknownPack, "the member has no pack %s", swipe.Pack)
		}
	}
	return slices.DeleteFunc(lots, func(lot ledger.Lot) bool {
		return !slices.Contains(itemOf(view.Catalogue, lot).Services, swipe.Service)
	}), nil
}

// allowed is as much of the wanted quantity as the lot's limits leave room for
// on a day, and the limit that cut it short, if one did.
func allowed(view *ledger.View, lot ledger.Lot, day api.Day, wanted ledger.Quantity) (ledger.Quantity, *api.Limit) {
	var tightest *api.Limit
	for _, limit := range itemOf(view.Catalogue, lot).Limits {
		if wanted == 0 {
			break
		}
		if room := ledger.Quantity(limit.Max) - view.Used(window(lot, limit, day)); room < wanted {
			wanted, tightest = room, &limit
		}
	}
	return wanted, tightest
}

func window(lot ledger.Lot, limit api.Limit, day api.Day) ledger.Window {
	return ledger.Window{Lot: lot.ID, Per: limit.Per, FirstDay: calendar.Start(limit.Per, day)}
}

// whyNot names the obstacle that is easiest to do something about.
func whyNot(lots []ledger.Lot, day api.Day, swipe api.Redeem, limit *api.Limit) *api.Problem {
	wanted := ledger.Quantity(swipe.Visits())
	var valid ledger.Quantity
	var outOfDate *ledger.Lot
	for _, lot := range lots {
		if lot.ValidOn(day) {
			valid += lot.Available(wanted)
		} else if lot.Available(1) > 0 {
			outOfDate = &lot
		}
	}
	var refusal *api.Problem
	switch {
	case valid >= wanted:
		refusal = api.NewProblem(api.LimitReached, "this pack allows %d a %s", limit.Max, limit.Per)
		refusal.Limit = limit
	case valid == 0 && outOfDate != nil && outOfDate.Expired(day):
		refusal = api.NewProblem(api.PackExpired, "the pack's last day was %s", outOfDate.LastDay)
		refusal.Day = outOfDate.LastDay
	case valid == 0 && outOfDate != nil:
		refusal = api.NewProblem(api.PackNotStarted, "the pack's first day is %s", outOfDate.FirstDay)
		refusal.Day = outOfDate.FirstDay
	default:
		refusal = api.NewProblem(api.NoVisitsLeft, "%d visits are left for %q", valid, swipe.Service)
		refusal.Remaining = new(api.Visits(valid))
	}
	return refusal
}
