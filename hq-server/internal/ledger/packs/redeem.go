package packs

import (
	"cmp"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// Redeem takes visits from the member's pack that expires first, unless the
// same service has been charged already.
func Redeem(view *ledger.View, op ledger.Operation, swipe api.Redeem) (api.Redemption, ledger.Effects, error) {
	visit, err := visitOf(view, op, swipe)
	if err != nil {
		return api.Redemption{}, ledger.Effects{}, err
	}
	order := orderOf(view, visit)
	if order.Turn > 0 && !order.Tied {
		if first, decided, err := sameOrder(view, op, swipe, order); decided {
			return first, ledger.Effects{Member: visit.Member}, err
		}
	}
	if err := op.CheckTime(); err != nil {
		return api.Redemption{}, ledger.Effects{}, err
	}
	result, effects, err := draw(view, op, swipe, visit.Member)
	if err != nil {
		return api.Redemption{}, ledger.Effects{}, err
	}
	// Last, so that "again" is only offered when it would succeed.
	if ties, err := refuseRepeat(view, visit, order, swipe.Again); err != nil {
		return api.Redemption{}, ledger.Effects{Member: visit.Member, Claims: ties}, err
	}
	for _, entry := range effects.Entries {
		visit.Value -= entry.Value
	}
	effects.Redemptions = []ledger.Redemption{visit}
	if visit.Order != "" {
		effects.Claims = []ledger.Claim{order.PassTo(op.ID, op.Key)}
	}
	return result, effects, nil
}

func visitOf(view *ledger.View, op ledger.Operation, swipe api.Redeem) (ledger.Redemption, error) {
	member, noMember := view.Member(swipe.Who)
	service, noService := view.Services.Find(swipe.Service)
	performer, noPerformer := view.Staff.Find(swipe.Performer)
	return ledger.Redemption{
		Operation: op.ID, Key: op.Key, Branch: op.Branch, Day: op.Day, At: op.At,
		Member: member.ID, Card: member.Card, Service: service, Performer: performer, Visits: swipe.Visits(),
		Order: swipe.Order, SureOrder: swipe.Order != "" && op.Source != api.FromDesk,
	}, cmp.Or(noMember, noService, noPerformer)
}

func orderOf(view *ledger.View, visit ledger.Redemption) ledger.Claim {
	if visit.Order == "" {
		return ledger.Claim{}
	}
	return view.Claim(ledger.OrderClaim(visit.Order, visit.Member, visit.Service))
}

// sameOrder answers a swipe whose order was charged before. It leaves undecided
// only a reversed order that a person has chosen to charge again.
func sameOrder(
	view *ledger.View, op ledger.Operation, swipe api.Redeem, order ledger.Claim,
) (first api.Redemption, decided bool, err error) {
	reversed := view.Reversed(order.Holder, 0)
	if first, err = holderOf(view, order); err != nil {
		return first, true, err
	}
	earlier := []api.Earlier{{ID: first.ID, At: first.At, Branch: first.Branch}}
	switch {
	case reversed && shown(earlier, swipe.Again):
		return first, false, nil
	case reversed:
		return first, true, inTheWay(api.OrderReversed, "this order was charged and then reversed", earlier)
	case first.Count != swipe.Visits() || first.At.Apart(op.At) > 24*time.Hour:
		return first, true, inTheWay(api.OrderConflict, "this order was charged with another count, or more than 24 hours away", earlier)
	default:
		first.Verdict = api.Verdict{ID: op.Key, Duplicate: true, Original: first.ID}
		return first, true, nil
	}
}

func holderOf(view *ledger.View, order ledger.Claim) (api.Redemption, error) {
	record, _ := view.Record(order.Holder)
	return ledger.Result[api.Redemption](record)
}
