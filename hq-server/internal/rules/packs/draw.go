package packs

import (
	"cmp"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/ledger/calendar"
)

// draw pays for the swipe from the items that cover its service, going on to
// the next when one runs out or reaches a limit.
func draw(d *ledger.Draft, swipe api.Redeem, visit *ledger.Redemption) (api.Redemption, error) {
	result := api.Redemption{
		Verdict: d.Op.Verdict(), Service: swipe.Service, Branch: swipe.Branch, At: d.Op.At, BusinessDay: d.Op.Day, Count: swipe.Visits(),
	}
	items, err := covering(d, visit.Member, swipe)
	if err != nil {
		return result, err
	}
	wanted := swipe.Visits()
	if d.Op.Refill != nil && wanted == 1 {
		preferLostPack(d.Op.Refill, items)
	}
	var inTheWay *api.Limit
	for _, item := range items {
		if obstacle(d, item.head(), swipe.Branch) != nil {
			continue
		}
		times, limit := allowed(d, item, item.affords(swipe.Service, wanted))
		inTheWay = cmp.Or(inTheWay, limit)
		if times == 0 {
			result.OtherPacks += api.Visits(max(ledger.Sum(item.lots), 0))
			continue
		}
		taken := times * item.Cost(swipe.Service)
		wanted -= times
		visit.Visits += taken
		visit.Value += use(d, item, times, taken)
		if result.Remaining != nil {
			result.OtherPacks += *result.Remaining
		}
		result.Pack = api.PackID(item.head().Ref)
		result.Remaining = item.remaining()
		if result.Remaining != nil {
			*result.Remaining -= taken
		}
	}
	if wanted > 0 {
		return result, whyNot(d, items, swipe, inTheWay)
	}
	if visit.Visits != result.Count {
		result.Used = visit.Visits
	}
	return result, nil
}

// preferLostPack puts first the pack that a refill used before the restore. Otherwise it might use a
// pack that was sold later but expires sooner, whose sale another desk has refilled already.
func preferLostPack(refill *ledger.Refill, items []item) {
	lost, _ := api.ResultAs[api.Redemption](api.Redemptions.Kind, refill.Verdict)
	own := slices.IndexFunc(items, func(i item) bool { return i.head().Ref == ledger.Ref(lost.Pack) })
	if own > 0 {
		items[0], items[own] = items[own], items[0]
	}
}

// covering lists the items that are good for the swipe's service, in the order in which they are spent.
func covering(d *ledger.Draft, member ledger.MemberID, swipe api.Redeem) ([]item, error) {
	lots := usableBy(d, member)
	if swipe.Pack != "" {
		lots = slices.DeleteFunc(lots, func(lot ledger.Lot) bool { return lot.Ref != ledger.Ref(swipe.Pack) })
		if len(lots) == 0 {
			return nil, api.NewProblem(api.UnknownPack, "the member has no pack %s", swipe.Pack)
		}
	}
	return slices.DeleteFunc(itemsOf(d.Catalogue, lots), func(i item) bool { return !slices.Contains(i.Services, swipe.Service) }), nil
}

// affords is how many of the wanted services the item holds visits for.
func (i item) affords(service api.ServiceCode, wanted api.Visits) api.Visits {
	if i.head().Kind == ledger.Pass {
		return wanted
	}
	return min(wanted, api.Visits(ledger.Sum(i.lots))/i.Cost(service))
}

// obstacle is why a lot cannot be used at this time and place, if it cannot.
func obstacle(d *ledger.Draft, lot ledger.Lot, branch api.BranchCode) (refusal *api.Problem) {
	product := d.Products.Get(lot.Terms)
	switch {
	case lot.Paused != 0 && d.Op.At >= lot.Paused:
		refusal = api.NewProblem(api.PackPaused, "the pack is paused")
	case lot.LastDay != "" && d.Op.Day > lot.LastDay:
		refusal = api.NewProblem(api.PackExpired, "the pack's last day was %s", lot.LastDay)
		refusal.Day = lot.LastDay
	case d.Op.Day < lot.FirstDay && !product.FromFirstUse: // an offline desk may report an earlier first use
		refusal = api.NewProblem(api.PackNotStarted, "the pack's first day is %s", lot.FirstDay)
		refusal.Day = lot.FirstDay
	case !product.Branches.Has(branch):
		refusal = api.NewProblem(api.NotHere, "the pack is for other branches")
	}
	return refusal
}

// allowed is as many of the wanted uses as the item's limits leave room for,
// and the limit that cut them short, if one did.
func allowed(d *ledger.Draft, item item, wanted api.Visits) (api.Visits, *api.Limit) {
	var tightest *api.Limit
	for _, limit := range item.Limits {
		if wanted == 0 {
			break
		}
		used := d.Counter(window(item, limit, d.Op.Day)).Used
		room := limit.Max - api.Visits(used)
		if room < wanted {
			wanted = room
			tightest = &limit
		}
	}
	return wanted, tightest
}

func window(item item, limit api.Limit, day api.Day) ledger.Window {
	return ledger.Window{Subject: int64(item.head().ID), Per: limit.Per, FirstDay: calendar.Start(limit.Per, day)}
}

// use takes visits from an item, counts the times against its limits, and returns the visits' value.
// If the pack is valid from its first use, and this is that use, it also sets the pack's dates.
func use(d *ledger.Draft, item item, times, visits api.Visits) api.Money {
	head := d.Lot(item.head().ID)
	if unstarted(d.Catalogue, head) {
		first, last := calendar.Validity(d.Products.Get(head.Terms), d.Op.Day)
		d.Redate(d.Pack(head.Ref), func(lot *ledger.Lot) {
			lot.FirstDay = first
			lot.LastDay = last
		})
	}
	for _, limit := range item.Limits {
		d.Count(window(item, limit, d.Op.Day), ledger.Quantity(times), ledger.Quantity(limit.Max))
	}
	return ledger.ValueOf(d.Draw(item.lots, ledger.Used, ledger.Quantity(visits)))
}

// whyNot chooses the refusal for a swipe that could not be paid: a limit if enough visits are left,
// else why a pack that has visits cannot be used (such as a pause), else that too few are left.
func whyNot(d *ledger.Draft, items []item, swipe api.Redeem, limit *api.Limit) *api.Problem {
	var affordable, left api.Visits
	var blocked *api.Problem
	for _, item := range items {
		refusal := obstacle(d, item.head(), swipe.Branch)
		if refusal == nil {
			affordable += item.affords(swipe.Service, swipe.Visits())
			left += api.Visits(max(ledger.Sum(item.lots), 0))
		} else if item.affords(swipe.Service, 1) > 0 {
			blocked = refusal
		}
	}
	switch {
	case affordable >= swipe.Visits():
		refusal := api.NewProblem(api.LimitReached, "this pack allows %d a %s", limit.Max, limit.Per)
		refusal.Limit = limit
		return refusal
	case affordable == 0 && blocked != nil:
		return blocked
	default:
		refusal := api.NewProblem(api.NoVisitsLeft, "%d visits are left for %q", left, swipe.Service)
		refusal.Remaining = &left
		return refusal
	}
}
