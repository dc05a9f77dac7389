package packs

import (
	"cmp"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// refuseRepeat refuses a swipe that may repeat another of the same service within [api.RepeatWindow].
// It lets the swipe through if again names every such redemption, which shows that a person has seen
// them all.
func refuseRepeat(d *ledger.Draft, visit ledger.Redemption, order ledger.Claim, again []api.Key) error {
	// A refill is not checked. It passed the first time, and the redemptions near it now may have been
	// made after it.
	if d.Op.Refill != nil {
		for _, earlier := range again {
			d.Take(d.Claim(ledger.InSpiteClaim(earlier, d.Op.Key)))
		}
		return nil
	}
	matches := possibleRepeats(d, visit, again)
	var earlier []api.Earlier
	for _, match := range matches {
		earlier = append(earlier, api.Earlier{ID: match.Key, At: match.At, Branch: d.Branches.Get(match.Branch).Code})
	}
	tied := order.Tied && !d.Reversed(order.Holder, 0)
	if tied && !slices.ContainsFunc(earlier, func(e api.Earlier) bool { return e.ID == order.Holder }) {
		_, charge, err := ChargeOf(d, order)
		if err != nil {
			return err
		}
		earlier = append(earlier, charge.Earlier)
	}
	unseen := func(e api.Earlier) bool { return !slices.Contains(again, e.ID) }
	if !slices.ContainsFunc(earlier, unseen) {
		return nil
	}
	effects := ledger.Effects{Member: visit.Member}
	// The refusal ties the swipe's order to the nearest match, so that a callback which is
	// delivered again after the window has passed is still refused. An order that was
	// charged and then reversed keeps its claim, so that it stays order_reversed.
	if visit.Order != "" && !tied && !order.Sure() {
		tie := order.PassTo(matches[0].Operation, matches[0].Key)
		tie.Tied = true
		effects.Claims = []ledger.Claim{tie}
	}
	refusal := ledger.InTheWay(api.PossibleRepeat, "this service was already redeemed for this member within 3 hours", earlier)
	return d.RefuseWith(refusal, effects)
}

// possibleRepeats lists the redemptions that may be the same visit, the nearest in time
// first. Two that each have an order from a program are never the same.
func possibleRepeats(d *ledger.Draft, visit ledger.Redemption, again []api.Key) []ledger.Redemption {
	matches := nearby(d, visit, false, again)
	if !visit.SureOrder {
		matches = append(matches, nearby(d, visit, true, again)...)
	}
	matches = slices.DeleteFunc(matches, func(match ledger.Redemption) bool {
		return d.Claim(ledger.InSpiteClaim(d.Op.Key, match.Key)).Turn > 0
	})
	slices.SortFunc(matches, func(a, b ledger.Redemption) int {
		return cmp.Or(cmp.Compare(a.At.Apart(visit.At), b.At.Apart(visit.At)), cmp.Compare(b.Operation, a.Operation))
	})
	return matches
}

// nearby finds standing redemptions within the repeat window. It loads a few, and
// loads more only while all that it has found were reversed or have been seen.
func nearby(d *ledger.Draft, visit ledger.Redemption, sureOrder bool, again []api.Key) []ledger.Redemption {
	probe := ledger.Probe{
		Member: visit.Member, Service: visit.Service, SureOrder: sureOrder,
		From: visit.At.Add(-api.RepeatWindow), To: visit.At.Add(api.RepeatWindow), Limit: 32 + len(again),
	}
	for {
		found, more := d.Redemptions(probe)
		found = slices.DeleteFunc(found, func(r ledger.Redemption) bool { return d.Reversed(r.Key, 0) })
		unseen := func(r ledger.Redemption) bool { return !slices.Contains(again, r.Key) }
		if !more || slices.ContainsFunc(found, unseen) {
			return found
		}
		probe.Limit *= 4
	}
}
