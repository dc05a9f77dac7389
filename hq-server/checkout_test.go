package hq_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func TestACheckoutIsAllOrNothingAndGoesBackByLine(t *testing.T) {
	withChain(t, func(c *Chain) {
		setUp(c, api.Settings{PointsPer: 10_00, PointWorth: 1_00})
		who := newcomer(c)
		cream := stockUp(c, api.Goods{Code: "cream"}, 1)
		Do(c, api.TopUps, toppingUp(who, 400_00, 200_00))
		Do(c, api.Earnings, earning(who, 120, ""))
		request := buying(who, api.SaleLine{Service: "facial"}, api.SaleLine{Product: "ten"}, api.SaleLine{Goods: "cream", Count: 2})
		request.Coupon = couponFor(c, who, api.Batch{Percent: 10})
		request.Pay = []api.Payment{
			{With: api.WithWallet, Amount: 600_00},
			{With: api.WithPoints, Amount: 120_00},
			{With: "alipay", Amount: 405_00},
		}
		before := cardOf(c, who)
		allRefused(c, c.Owner, gets(api.SoldOut, api.Sales, request))

		request.Lines[2].Count = 1
		request.Pay[2].Amount = 360_00
		sold := Do(c, api.Sales, request)
		Equal(c, sold.CouponOff, 120_00)
		Equal(c, sold.Lines[0].Total, 135_00)
		Equal(c, sold.Lines[1].Total, 900_00)
		Equal(c, sold.Lines[2].Total, 45_00)
		Equal(c, sold.Earned, 76)
		Equal(c, stockOf(c, cream), 0)
		Equal(c, c.Left(who.Card), 10)

		Equal(c, Do(c, api.Reversals, reversingLines(sold.ID, 3)).GiveBack,
			[]api.Payment{{With: api.WithWallet, Amount: 25_00}, {With: api.WithPoints, Amount: 5_00}, {With: "alipay", Amount: 15_00}})
		now := cardOf(c, who)
		Equal(c, stockOf(c, cream), 1)
		Equal(c, now.Wallet.Total(), 25_00)
		Equal(c, now.Coupons[0].State, api.Used)
		Do(c, api.Reversals, reverse(Do(c, api.Redemptions, visiting(who, 1)).ID))
		allRefused(c, c.Owner,
			gets(api.AlreadyReversed, api.Reversals, reversingLines(sold.ID, 1, 3)),
			gets(api.UnknownLine, api.Reversals, reversingLines(sold.ID, 4)),
			gets(api.UnknownLine, api.Reversals, reversingLines(sold.ID, 1001)),
			gets(api.UnknownOperation, api.Reversals, reversingLines("not-seen-yet", 1)))
		Do(c, api.Reversals, reversingLines(sold.ID, 2, 1))
		Equal(c, cardOf(c, who), before)
		allRefused(c, c.Owner, gets(api.AlreadyReversed, api.Reversals, reverse(sold.ID)))
	})
}

func TestASaleThatCannotBeHasItsOwnCode(t *testing.T) {
	withChain(t, func(c *Chain) {
		who := newcomer(c)
		walkIn := api.Who{}
		early := stockUp(c, api.Goods{Code: "early", SellFrom: c.Instant().Add(time.Hour), SellUntil: c.Instant().Add(2 * time.Hour)}, 2)
		elsewhere := buying(who, stockUp(c, api.Goods{Code: "cream", PerMember: 1}, 1))
		elsewhere.Branch = "west"
		allRefused(c, c.Owner,
			gets(api.NeedsMember, api.Sales, buying(walkIn, api.SaleLine{Product: "ten"})),
			gets(api.NeedsMember, api.Sales, buying(walkIn, elsewhere.Lines[0])),
			gets(api.NeedsMember, api.Sales, paying(walkIn, api.WithWallet, 150_00)),
			gets(api.WrongPayment, api.Sales, paying(who, api.WithPoints, 150_00)),
			gets(api.UnknownGoods, api.Sales, buying(who, api.SaleLine{Goods: "none"})),
			gets(api.UnknownGoods, api.StockReceipts, api.ReceiveStock{Where: atEast, Goods: "none", Count: 1}),
			gets(api.LimitReached, api.Sales, buying(who, elsewhere.Lines[0], elsewhere.Lines[0])),
			gets(api.SoldOut, api.Sales, elsewhere), gets(api.NotOnSale, api.Sales, buying(who, early)))
		c.Pass(time.Hour)
		Equal(c, Do(c, api.Sales, buying(walkIn, early, api.SaleLine{Service: "facial"})).Total, 200_00)
		c.Pass(time.Hour)
		allRefused(c, c.Owner, gets(api.NotOnSale, api.Sales, buying(who, early)))

		receipt := Do(c, api.StockReceipts, api.ReceiveStock{Where: atEast, Goods: "early", Count: 5})
		counted := Do(c, api.StockCounts, api.CountStock{Where: atEast, Goods: "early", Count: 4, Reason: "two broke"})
		Equal(c, counted.Was, 6)
		Equal(c, stockOf(c, early), 4)
		allRefused(c, c.Owner, gets(api.PackInUse, api.Reversals, reverse(receipt.ID)))
	})
}

func TestAnOrderIsChargedOnceByASaleOrByAPack(t *testing.T) {
	withCard(t, func(c *Chain) {
		cream := stockUp(c, api.Goods{Code: "cream"}, 5)
		facial := api.SaleLine{Service: "facial"}
		ordered := func(order api.Order, lines ...api.SaleLine) api.Sell {
			request := sale(lines...)
			request.Order = order
			return request
		}
		sold := Do(c, api.Sales, ordered("A", facial, cream))
		Equal(c, Do(c, api.Sales, ordered("A", facial, cream)).Original, sold.ID)
		Equal(c, Do(c, api.Redemptions, Swipe(card, "A")).Original, sold.ID)
		Equal(c, stockOf(c, cream), 4)
		Equal(c, c.Left(card), 10)

		Do(c, api.Redemptions, Swipe(card, "B"))
		Do(c, api.Reversals, reversingLines(sold.ID, 1))
		allRefused(c, c.Owner,
			gets(api.OrderConflict, api.Sales, ordered("A", cream)), gets(api.OrderConflict, api.Sales, ordered("B", cream, facial)),
			gets(api.OrderReversed, api.Redemptions, Swipe(card, "A")))
		Do(c, api.Reversals, reverse(sold.ID))
		again := ordered("A", facial, cream)
		allRefused(c, c.Owner, gets(api.OrderReversed, api.Sales, again))
		again.Again = []api.Key{sold.ID}
		Equal(c, Do(c, api.Sales, again).Duplicate, false)

		// Each branch numbers its own tickets.
		walkIn := ordered("A", facial)
		for _, ticket := range []struct {
			branch    api.BranchCode
			duplicate bool
		}{{"east", false}, {"west", false}, {"east", true}} {
			walkIn.Who = api.Who{}
			walkIn.Branch = ticket.branch
			Equal(c, Do(c, api.Sales, walkIn).Duplicate, ticket.duplicate)
		}
	})
}

func TestACouponIsUsedOnlyOnItsTerms(t *testing.T) {
	withChain(t, func(c *Chain) {
		who := newcomer(c)
		with := func(coupon api.CouponCode, services ...api.ServiceCode) api.Sell {
			request := buying(who, api.SaleLine{Service: "facial"})
			for _, service := range services {
				request.Lines = append(request.Lines, api.SaleLine{Service: service})
			}
			request.Coupon = coupon
			return request
		}
		under := func(batch api.Batch) api.Sell {
			batch.Amount = 10_00
			return with(couponFor(c, who, batch))
		}
		over := addBatch(c, api.Batch{Amount: 1, Total: 2, StartsOn: today, EndsOn: today})
		lapsed := Do(c, api.Coupons, api.ClaimCoupon{Who: who, Batch: over})
		c.Pass(oneDay)
		massages := couponFor(c, who, api.Batch{Amount: 500_00, Services: []api.ServiceCode{"massage"}})
		allRefused(c, c.Owner,
			gets(api.NotYourCoupon, api.Sales, with(couponFor(c, newcomer(c), api.Batch{Amount: 1}))),
			gets(api.CouponExpired, api.Sales, with(lapsed.Code)), gets(api.UnknownCoupon, api.Sales, with("CP0000000000000000")),
			gets(api.CouponTooEarly, api.Sales, under(api.Batch{StartsOn: today.Plus(2), EndsOn: today.Plus(2)})),
			gets(api.UnderMinSpend, api.Sales, under(api.Batch{MinSpend: 150_01})), gets(api.CouponNoUse, api.Sales, with(massages)),
			gets(api.NotHere, api.Sales, under(api.Batch{Branches: api.BranchList{"west"}})),
			gets(api.CouponExpired, api.Coupons, api.ClaimCoupon{Who: newcomer(c), Batch: over}),
			gets(api.UnknownBatch, api.Coupons, api.ClaimCoupon{Who: who, Batch: "none"}))
		Equal(c, cardOf(c, who).Coupons[0].State, api.Expired)
		Equal(c, Do(c, api.Sales, under(api.Batch{MinSpend: 150_00})).Total, 140_00)
		Equal(c, Do(c, api.Sales, with(api.CouponCode(strings.ToLower(string(massages))), "massage")).Total, 150_00)

		claim := api.ClaimCoupon{Who: who, Batch: addBatch(c, api.Batch{Percent: 33, Total: 5, PerMember: 2})}
		used := Do(c, api.Coupons, claim)
		returned := Do(c, api.Coupons, claim)
		Equal(c, Do(c, api.Sales, with(used.Code)).Total, 100_50)
		allRefused(c, c.Owner, gets(api.LimitReached, api.Coupons, claim), gets(api.CouponUsed, api.Reversals, reverse(used.ID)))
		Do(c, api.Reversals, reverse(returned.ID))
		batches := Ask(c, api.GetBatches, api.Nothing{}).Items
		counted := batches[len(batches)-1]
		Equal(c, counted.Issued, 1)
		Equal(c, counted.Used, 1)
		Equal(c, counted.Left, 4)
		Do(c, api.BatchEdits, api.EditBatch{Code: claim.Batch, Total: 5, Stopped: true})
		allRefused(c, c.Owner, gets(api.UnknownCoupon, api.Sales, with(returned.Code)), gets(api.SoldOut, api.Coupons, claim))
	})
}

func TestFlashSalesOverTwoHQs(t *testing.T) {
	withChain(t, func(c *Chain) {
		both := []*client.Client{c.Owner, secondHQ(c)}
		race := func(n int, nth func(who api.Who) client.Operation, members int) map[string]int {
			outcomes, _ := atOnce(c, n, func(i int) (*client.Client, client.Operation) {
				return both[i%2], nth(api.Who{Card: api.CardNumber(fmt.Sprint(i * members / n))})
			})
			return outcomes
		}
		ordering := func(line api.SaleLine) func(api.Who) client.Operation {
			return func(who api.Who) client.Operation { return client.Prepare(api.Sales, buying(who, line)) }
		}
		race(1000, func(who api.Who) client.Operation {
			return client.Prepare(api.Members, api.NewMember{Card: who.Card, Name: "A"})
		}, 1000)

		rare := stockUp(c, api.Goods{Code: "rare", PerMember: 1}, 100)
		cream := stockUp(c, api.Goods{Code: "cream"}, 100)
		Equal(c, race(200, ordering(rare), 1), map[string]int{"Created": 1, "limit_reached": 199})
		Equal(c, race(1000, ordering(cream), 1000), map[string]int{"Created": 100, "sold_out": 900})
		Equal(c, stockOf(c, rare), 99)
		Equal(c, stockOf(c, cream), 0)

		batch := addBatch(c, api.Batch{Amount: 1, Total: 100})
		claiming := func(who api.Who) client.Operation {
			return client.Prepare(api.Coupons, api.ClaimCoupon{Who: who, Batch: batch})
		}
		Equal(c, race(2000, claiming, 1000), map[string]int{"Created": 100, "limit_reached": 100, "sold_out": 1800})
		Equal(c, count(c, "(SELECT DISTINCT member_id FROM lots WHERE kind = 'coupon') AS holders"), 100)

		request := buying(newcomer(c), api.SaleLine{Service: "facial"})
		request.Coupon = couponFor(c, request.Who, api.Batch{Amount: 1})
		using := func(api.Who) client.Operation { return client.Prepare(api.Sales, request) }
		Equal(c, race(20, using, 1), map[string]int{"Created": 1, "coupon_used": 19})

		Do(c, api.TopUps, toppingUp(request.Who, 1000_00, 500_00))
		request = paying(request.Who, api.WithWallet, 150_00)
		Equal(c, race(40, using, 1), map[string]int{"Created": 10, "not_enough_money": 30})
	})
}
