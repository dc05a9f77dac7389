package hq_test

import (
	"fmt"
	"slices"
	"time"

	"pgregory.net/rapid"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

func oneOf[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

// recent favours the end of a list, where things are still open.
func recent[T any](t *rapid.T, list []T) T {
	if len(list) == 0 {
		t.Skip()
	}
	return list[len(list)-1-rapid.IntRange(0, len(list)-1).Draw(t, "back")]
}

func (r *shopRun) who(t *rapid.T) api.Who     { return api.Who{Card: oneOf(t, r.members...)} }
func (r *shopRun) where(t *rapid.T) api.Where { return api.Where{Branch: oneOf(t, r.branches...)} }

func (r *shopRun) when(t *rapid.T) api.When {
	return api.When{At: new(r.Instant().Add(-oneOf(t, 0, 0, 0, time.Hour, 30*time.Hour)))}
}

func (r *shopRun) somePack(t *rapid.T) api.OnPack {
	return api.OnPack{Where: r.where(t), When: r.when(t), Pack: recent(t, r.packIDs), Reason: "asked"}
}

func dateOf(day int) api.Day {
	return api.Day(time.Unix(int64(day)*86400, 0).UTC().Format(time.DateOnly))
}

func (r *shopRun) checkOut(t *rapid.T) {
	request := api.Sell{Who: r.who(t), Where: r.where(t), When: r.when(t)}
	half := int64(1)
	total := int64(0)
	if len(r.coupons) > 0 && oneOf(t, false, false, true) {
		coupon := recent(t, r.coupons)
		request.Coupon = api.CouponCode(coupon.name)
		request.Card = oneOf(t, coupon.owner, coupon.owner, request.Card)
		half = 2
	}
	for range oneOf(t, 1, 1, 2, 3) {
		line := oneOf(t, api.SaleLine{Product: "short"}, api.SaleLine{Product: "long"}, api.SaleLine{Service: "facial"}, r.goods)
		request.Lines = append(request.Lines, line)
		total += listPrice(line) / half
	}
	wallet := oneOf[int64](t, 0, 0, 1, 3)
	points := oneOf[int64](t, 0, 0, 1)
	for i, quarters := range []int64{wallet, 4 - wallet - points, points} {
		if with := []api.Method{api.WithWallet, "wechat", api.WithPoints}[i]; quarters > 0 {
			request.Pay = append(request.Pay, api.Payment{With: with, Amount: api.Money(total * quarters / 4)})
		}
	}
	key := plan(t, r, api.Sales, request, func(d *deed) { d.sell(request, wallet, points) })
	packs := 0
	r.sales = append(r.sales, plannedSale{key, request})
	for _, line := range request.Lines {
		if line.Product != "" {
			packs++
			r.packIDs = append(r.packIDs, api.PackID(fmt.Sprint(key, ".", packs)))
		}
	}
}

// payAnotherWay replaces a sale that stands with one in cash.
func (r *shopRun) payAnotherWay(t *rapid.T) {
	r.flush(t)
	sale := recent(t, r.sales)
	original := r.model.deeds[sale.key]
	request := inCashInstead(sale.request, sale.key)
	if !slices.Contains(r.members, request.Card) || !original.modelsReplacement(request) {
		t.Skip()
	}
	request.When = r.when(t)
	key := plan(t, r, api.Sales, request, func(d *deed) { d.replace(original, request) })
	r.sales = append(r.sales, plannedSale{key, request})
	r.flush(t)
}

func (r *shopRun) visit(t *rapid.T) {
	request := visiting(r.who(t), oneOf[api.Visits](t, 1, 1, 3))
	request.Where = r.where(t)
	request.When = r.when(t)
	plan(t, r, api.Redemptions, request, func(d *deed) { d.redeem(request) })
}

func (r *shopRun) undo(t *rapid.T) {
	request := reversingLines(recent(t, r.keys), oneOf(t, nil, nil, nil, []int{1}, []int{2}, []int{3, 1})...)
	plan(t, r, api.Reversals, request, func(d *deed) { d.reverse(request) })
}

func (r *shopRun) topUp(t *rapid.T) {
	request := toppingUp(r.who(t), 800_00, oneOf[api.Money](t, 0, 200_00))
	request.Where = r.where(t)
	request.When = r.when(t)
	stored := int64(request.Cash + *request.Bonus)
	plan(t, r, api.TopUps, request, func(d *deed) {
		d.fill(&pot{kind: "money", owner: request.Card, price: 800_00, per: stored}, stored)
	})
}

func (r *shopRun) movePoints(t *rapid.T) {
	who := r.who(t)
	where := r.where(t)
	points := oneOf[api.Points](t, 100, 700)
	if last := dayOf(r.Instant()) + oneOf(t, 0, 1, 5); oneOf(t, false, true) {
		request := api.Earn{Who: who, Where: where, Points: points, ExpiresOn: dateOf(last)}
		plan(t, r, api.Earnings, request, func(d *deed) { d.fill(&pot{kind: "points", owner: who.Card, last: last}, int64(points)) })
		return
	}
	plan(t, r, api.Spendings, api.Spend{Who: who, Where: where, Points: points}, func(d *deed) {
		d.take(d.of(who.Card, "points"), int64(points), api.NotEnoughPoints)
	})
}

func (r *shopRun) startHold(t *rapid.T) {
	request := holding(r.who(t), oneOf(t, api.Stake{Points: 100}, api.Stake{Points: 600}, api.Stake{Amount: 600_00}))
	request.Where = r.where(t)
	request.Seconds = oneOf(t, 60, 40*3600)
	r.stakes = append(r.stakes, capturing(plan(t, r, api.Holds, request, func(d *deed) { d.hold(request) }), request.Stake))
}

func (r *shopRun) finishHold(t *rapid.T) {
	request := recent(t, r.stakes)
	halves := oneOf[int64](t, 2, 1, 0, 3)
	request.Stake = api.Stake{Points: request.Points * api.Points(halves) / 2, Amount: request.Amount * api.Money(halves) / 2}
	if end := func(d *deed) { d.endHold(request.Hold, int64(request.Points)+int64(request.Amount)) }; halves == 0 {
		plan(t, r, api.Releases, request.Release, end)
	} else {
		plan(t, r, api.Captures, request, end)
	}
}

func (r *shopRun) supply(t *rapid.T) {
	switch who, where, count := r.who(t), r.where(t), oneOf[api.Count](t, 1, 2); oneOf(t, "coupon", "coupon", "receipt", "count") {
	case "coupon":
		plan(t, r, api.Coupons, api.ClaimCoupon{Who: who, Batch: r.batch}, func(d *deed) { d.claimCoupon(who.Card, r.answer.Coupon) })
	case "receipt":
		request := api.ReceiveStock{Where: where, Goods: r.goods.Goods, Count: count}
		plan(t, r, api.StockReceipts, request, func(d *deed) { d.restock(func(int64) int64 { return int64(count) }) })
	default:
		request := api.CountStock{Where: where, Goods: r.goods.Goods, Count: count - 1, Reason: "counted"}
		plan(t, r, api.StockCounts, request, func(d *deed) { d.restock(func(left int64) int64 { return int64(request.Count) - left }) })
	}
}

func planOnPack[Request, Result any](
	t *rapid.T, r *shopRun, route api.Route[Request, Result], request Request, pack api.PackID, rule func(*deed, *packModel),
) api.Key {
	return plan(t, r, route, request, func(d *deed) { d.onPack(pack, func(found *packModel) { rule(d, found) }) })
}

func (r *shopRun) redate(t *rapid.T) {
	switch on, last := r.somePack(t), dayOf(r.Instant())+oneOf(t, 2, 0, -1, 6); oneOf(t, "pause", "resume", "extend") {
	case "pause":
		r.paused = append(r.paused, on.Pack)
		planOnPack(t, r, api.Pauses, on, on.Pack, (*deed).pause)
	case "resume":
		on.Pack = recent(t, r.paused)
		planOnPack(t, r, api.Resumptions, on, on.Pack, (*deed).resume)
	default:
		request := api.Extend{OnPack: on, LastDay: dateOf(last)}
		planOnPack(t, r, api.Extensions, request, on.Pack, func(d *deed, pack *packModel) { d.extend(pack, last) })
	}
}

// redateAlone asks for what an open pack allows, with nothing else in flight. What
// [shopRun.redate] asks for is mostly refused, and which of it is accepted depends on a race.
func (r *shopRun) redateAlone(t *rapid.T) {
	r.flush(t)
	open := slices.DeleteFunc(slices.Clone(r.packIDs), func(id api.PackID) bool {
		pack := r.model.packs[id]
		return pack == nil || len(r.model.in(pack)) == 0
	})
	on := api.OnPack{Where: r.where(t), When: r.when(t), Pack: recent(t, open), Reason: "asked"}
	pack := r.model.packs[on.Pack]
	switch {
	case pack.paused != 0:
		planOnPack(t, r, api.Resumptions, on, on.Pack, (*deed).resume)
	case pack.last != 0 && oneOf(t, false, true):
		last := pack.last + 2
		planOnPack(t, r, api.Extensions, api.Extend{OnPack: on, LastDay: dateOf(last)}, on.Pack,
			func(d *deed, pack *packModel) { d.extend(pack, last) })
	default:
		r.paused = append(r.paused, on.Pack)
		planOnPack(t, r, api.Pauses, on, on.Pack, (*deed).pause)
	}
	r.flush(t)
}

func (r *shopRun) giveOrTake(t *rapid.T) {
	switch on, other := r.somePack(t), r.who(t).Card; oneOf(t, "transfer", "adjust", "share") {
	case "transfer":
		request := api.Transfer{OnPack: on, To: other, Visits: oneOf[api.Visits](t, 0, 2, 6)}
		key := planOnPack(t, r, api.Transfers, request, on.Pack, func(d *deed, pack *packModel) { d.transfer(pack, request) })
		r.packIDs = append(r.packIDs, api.PackID(key+".1"))
	case "adjust":
		request := oneOf(t, api.Adjust{OnPack: on, Add: 2}, api.Adjust{OnPack: on, Take: 3})
		planOnPack(t, r, api.Adjustments, request, on.Pack, func(d *deed, pack *packModel) { d.adjust(pack, request) })
	default:
		request := api.Share{OnPack: on, With: other, Stop: oneOf(t, false, false, true)}
		planOnPack(t, r, api.Shares, request, on.Pack, func(d *deed, pack *packModel) { d.share(pack, request) })
	}
}

func (r *shopRun) payBack(t *rapid.T) {
	request := api.Refund{Where: r.where(t), When: r.when(t), Cause: api.ShopsCause, Reason: "closing"}
	if oneOf(t, false, true) {
		request.Who = r.who(t)
		plan(t, r, api.Refunds, request, func(d *deed) { d.refundWallet(request.Card) })
		return
	}
	request.Pack = recent(t, r.packIDs)
	planOnPack(t, r, api.Refunds, request, request.Pack, func(d *deed, pack *packModel) { d.refund(d.in(pack)) })
}

// plan queues an operation, and half the time sends all that are queued.
func plan[Request, Result any](t *rapid.T, r *shopRun, route api.Route[Request, Result], request Request, rule func(*deed)) api.Key {
	op := client.Prepare(route, request)
	r.planned = append(r.planned, planned{op, oneOf(t, r.hqs...), rule})
	r.keys = append(r.keys, op.Key)
	if oneOf(t, true, false) {
		r.flush(t)
	}
	return op.Key
}
