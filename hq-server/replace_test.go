package hq_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

var tenFacials = api.SaleLine{Product: "ten"}

func paidBy(request api.Sell, with api.Method, amount api.Money) api.Sell {
	request.Pay = []api.Payment{{With: with, Amount: amount}}
	return request
}

// inCashInstead is the same sale again, in cash, in place of an earlier one.
func inCashInstead(request api.Sell, original api.Key) api.Sell {
	request.Pay = nil
	request.Replaces = original
	return request
}

// packFromWallet is a sale of ten facials to a new member, whose wallet holds 800.00 in cash and 200.00 in bonus.
func packFromWallet(c *Chain) api.Sell {
	c.Helper()
	who := newcomer(c)
	Do(c, api.TopUps, toppingUp(who, 800_00, 200_00))
	request := paidBy(buying(who, tenFacials), api.WithWallet, 1000_00)
	request.At = new(c.Instant())
	return request
}

func takingsOn(c *Chain, day api.Day) []api.Takings {
	c.Helper()
	return Ask(c, api.GetSummary, api.SummaryQuery{Day: day}).Takings
}

func visitsStatement(c *Chain, who api.Who) (rows []string) {
	c.Helper()
	for _, m := range wholeStatement(c, api.StatementQuery{Number: who.Card, Account: api.VisitsAccount}) {
		rows = append(rows, fmt.Sprint(m.Type, " ", m.Change, " leaves ", *m.Balance, ", reversed ", m.Reversed))
	}
	return rows
}

func TestAPackThatWasSwipedAndThenPaidAnotherWayIsPaidOnce(t *testing.T) {
	withChain(t, func(c *Chain) {
		setUp(c, api.Settings{PointsPer: 10_00})
		till := desk(c, "east")
		request := packFromWallet(c)
		first := accepted(c, till, api.Sales, request)
		visit := accepted(c, till, api.Redemptions, visiting(request.Who, 1))
		c.Pass(3 * time.Hour)
		second := accepted(c, till, api.Sales, inCashInstead(request, first.ID))
		Equal(c, second.Replaces, first.ID)
		Equal(c, second.Packs, first.Packs)

		held := cardOf(c, request.Who)
		Equal(c, len(held.Packs), 1)
		Equal(c, c.Left(request.Card), 9)
		Equal(c, held.Wallet, api.Wallet{Cash: 800_00, Bonus: 200_00})
		Equal(c, held.Points.Total, 100)
		Equal(c, quoteOf(c, first.Packs[0].ID, api.ShopsCause).Amount, 900_00)
		Equal(c, takingsOn(c, today), []api.Takings{{With: api.Cash, Amount: 1800_00}})
		Equal(c, visitsStatement(c, request.Who), []string{"used -1 leaves 9, reversed false", "sold 10 leaves 10, reversed false"})
		Equal(c, linesOf(c, api.ReportQuery{Name: "liability"}), []string{
			"sold 10 100000 0 80000 180000 20000 100", "used -1 -10000 0 0 -10000 0 0", "closing 9 90000 0 80000 170000 20000 100",
		})

		allRefused(c, c.Owner,
			gets(api.AlreadyReversed, api.Reversals, reverse(first.ID)),
			gets(api.PackInUse, api.Reversals, reverse(second.ID)))
		Do(c, api.Reversals, reverse(visit.ID))
		Equal(c, Do(c, api.Reversals, reverse(second.ID)).GiveBack, []api.Payment{{With: api.Cash, Amount: 1000_00}})
		held = cardOf(c, request.Who)
		Equal(c, len(held.Packs), 0)
		Equal(c, held.Points.Total, 0)
		Equal(c, visitsStatement(c, request.Who)[3], "sold 10 leaves 10, reversed true")
	})
}

func TestASaleIsReplacedOnceWhateverBecameOfIt(t *testing.T) {
	withChain(t, func(c *Chain) {
		till := desk(c, "east")
		fates := map[string]func(api.Sell, client.Operation){
			"accepted":  func(_ api.Sell, sale client.Operation) { Equal(c, send(c, till, sale).Status, http.StatusCreated) },
			"not seen":  func(api.Sell, client.Operation) {},
			"cancelled": func(_ api.Sell, sale client.Operation) { Do(c, api.Reversals, reverse(sale.Key)) },
			"reversed": func(_ api.Sell, sale client.Operation) {
				send(c, till, sale)
				Do(c, api.Reversals, reverse(sale.Key))
			},
			"refused": func(request api.Sell, sale client.Operation) {
				hold := Do(c, api.Holds, holding(request.Who, api.Stake{Amount: 1}))
				Equal(c, send(c, till, sale).Refusal().Code, api.NotEnoughMoney)
				Do(c, api.Releases, api.Release{Hold: hold.ID})
			},
		}
		for fate, befall := range fates {
			c.Log(fate)
			request := packFromWallet(c)
			request.Order = "1001"
			original := client.Prepare(api.Sales, request)
			befall(request, original)
			replacement := accepted(c, till, api.Sales, inCashInstead(request, original.Key))
			send(c, till, original)
			again := refused(c, till, api.Sales, inCashInstead(request, original.Key), api.AlreadyReversed)
			Equal(c, idsOf(again.Earlier), []api.Key{replacement.ID})
			Equal(c, c.Left(request.Card), 10)
			Equal(c, cardOf(c, request.Who).Wallet.Total(), 1000_00)
			Equal(c, Do(c, api.Sales, request).Original, replacement.ID)
		}
		Equal(c, takingsOn(c, today), []api.Takings{{With: api.Cash, Amount: 5 * 1800_00}})
	})
}

func TestASaleAndItsReplacementsMayArriveTogether(t *testing.T) {
	withChain(t, func(c *Chain) {
		both := []*client.Client{c.Owner, secondHQ(c)}
		for range 10 {
			request := packFromWallet(c)
			original := client.Prepare(api.Sales, request)
			outcomes, _ := atOnce(c, 4, func(i int) (*client.Client, client.Operation) {
				if i == 1 {
					return c.Owner, original
				}
				return both[i/3], client.Prepare(api.Sales, inCashInstead(request, original.Key))
			})
			Equal(c, outcomes["already_reversed"], 2)
			Equal(c, c.Left(request.Card), 10)
			Equal(c, cardOf(c, request.Who).Wallet.Total(), 1000_00)
		}
	})
}

func TestAReplacementKeepsWhatWasAgreedAndHandedOver(t *testing.T) {
	withChain(t, func(c *Chain) {
		c.Hire("hong", api.Performer, "east")
		who := newcomer(c)
		cream := stockUp(c, api.Goods{Code: "cream", PerMember: 1}, 1)
		massages := api.Item{Services: []api.ServiceCode{"massage"}}
		facials := Facials(4, api.Limit{Per: api.PerMonth, Max: 1})
		facials.Bonus = 1
		product := api.Product{
			Code:         "mixed",
			Name:         "Mixed",
			Price:        400_00,
			ValidDays:    9,
			FromFirstUse: true,
			Items:        []api.Item{facials, massages},
		}
		Do(c, api.Products, product)
		Do(c, api.TopUps, toppingUp(who, 500_00, 500_00))
		request := paidBy(
			buying(who, api.SaleLine{Service: "facial"}, cream, api.SaleLine{Product: "mixed", Count: 2}),
			api.WithWallet,
			900_00,
		)
		request.Coupon = couponFor(c, who, api.Batch{Percent: 10, StartsOn: today, EndsOn: today})
		request.Order = "1001"
		request.Seller = "hong"
		first := Do(c, api.Sales, request)
		Do(c, api.Redemptions, visiting(who, 1))
		Do(c, api.Redemptions, visiting(who, 1))

		product.Retired = true
		Do(c, api.ProductEdits, product)
		Do(c, api.GoodsEdits, api.Goods{Code: "cream", Name: "Cream", Price: 99_00, PerMember: 1})
		c.Pass(oneDay)
		before := cardOf(c, who)
		request.Seller = ""
		second := Do(c, api.Sales, inCashInstead(request, first.ID))
		Equal(c, second.Lines, first.Lines)
		Equal(c, cardOf(c, who).Packs, before.Packs)
		Equal(c, cardOf(c, who).Coupons, before.Coupons)
		Equal(c, quoteOf(c, first.Packs[1].ID, api.ShopsCause).Paid, 360_00)
		Equal(c, stockOf(c, cream), 0)
		Equal(c, Do(c, api.Redemptions, Swipe(who.Card, "1001")).Original, second.ID)
		Equal(c, linesOf(c, api.ReportQuery{Name: "staff", From: today})[1], "hong 2 72000 0 13500 4500 0 0 0")
		allRefused(c, c.Owner,
			gets(api.LimitReached, api.Redemptions, visiting(who, 1)),
			gets(api.LimitReached, api.Sales, buying(who, cream)))

		// The replacement is a sale like any other: it can be replaced, and reversed by line.
		request.Coupon = ""
		third := Do(c, api.Sales, paidBy(inCashInstead(request, second.ID), api.WithWallet, 1000_00))
		Equal(c, quoteOf(c, first.Packs[1].ID, api.ShopsCause).Paid, 200_00)
		Equal(c, cardOf(c, who).Coupons[0].State, api.Expired)
		Do(c, api.Reversals, reversingLines(third.ID, 2))
		Equal(c, cardOf(c, who).Wallet.Total(), 50_00)
		Equal(c, Do(c, api.Sales, buying(who, cream)).Total, 99_00)
	})
}

func TestAReplacedSaleIsStillAFirstPurchase(t *testing.T) {
	withChain(t, func(c *Chain) {
		request := buying(newcomer(c), tenFacials)
		first := Do(c, api.Sales, request)
		later := Do(c, api.Sales, request)
		second := Do(c, api.Sales, paidBy(inCashInstead(request, first.ID), "wechat", 1000_00))
		Equal(c, quoteOf(c, first.Packs[0].ID, api.CoolingOff).Amount, 1000_00)
		Do(c, api.Reversals, reverse(second.ID))
		Equal(c, quoteOf(c, later.Packs[0].ID, api.CoolingOff).Amount, 1000_00)
	})
}

func TestARefusedReplacementLeavesTheSaleAsItWas(t *testing.T) {
	withCard(t, func(c *Chain) {
		request := packFromWallet(c)
		request.Order = "1001"
		first := Do(c, api.Sales, request)
		duplicate := Do(c, api.Sales, request)
		changed := func(change func(*api.Sell)) api.Sell {
			replacement := inCashInstead(request, first.ID)
			change(&replacement)
			return replacement
		}
		visit := Do(c, api.Redemptions, visiting(request.Who, 1))
		allRefused(
			c,
			c.Owner,
			gets(api.DifferentSale, api.Sales, changed(func(s *api.Sell) { s.Card = card })),
			gets(api.DifferentSale, api.Sales, changed(func(s *api.Sell) { s.Branch = "west" })),
			gets(api.DifferentSale, api.Sales, changed(func(s *api.Sell) { s.Order = "" })),
			gets(api.DifferentSale, api.Sales, changed(func(s *api.Sell) { s.Lines = []api.SaleLine{{Product: "ten", Count: 2}} })),
			gets(
				api.DifferentSale,
				api.Sales,
				changed(func(s *api.Sell) { s.Lines = []api.SaleLine{{Product: "ten", Price: new(api.Money(1))}} }),
			),
			gets(api.WrongPayment, api.Sales, paidBy(inCashInstead(request, first.ID), api.Cash, 999_00)),
			gets(api.OrderConflict, api.Sales, inCashInstead(request, duplicate.ID)),
			gets(api.UnknownOperation, api.Sales, inCashInstead(request, visit.ID)),
		)
		itself := client.Prepare(api.Sales, inCashInstead(request, "the-same-key"))
		Equal(c, raw(c, c.Credentials.Token, "POST", "/v1/sales", itself.Body, api.KeyHeader, "the-same-key").Field, "replaces")

		gift := Do(c, api.Transfers, api.Transfer{OnPack: forPack(first.Packs[0].ID), To: card, Visits: 2})
		allRefused(c, c.Owner, gets(api.PackInUse, api.Sales, inCashInstead(request, first.ID)))
		Do(c, api.Reversals, reverse(gift.ID))
		refund := Do(c, api.Refunds, refunding(first.Packs[0].ID))
		allRefused(c, c.Owner, gets(api.PackClosed, api.Sales, inCashInstead(request, first.ID)))
		Do(c, api.Reversals, reverse(refund.ID))
		second := Do(c, api.Sales, inCashInstead(request, first.ID))

		// A gift is no obstacle if the pack's value stays the same.
		Do(c, api.Transfers, api.Transfer{OnPack: forPack(first.Packs[0].ID), To: card, Visits: 2})
		Do(c, api.Sales, paidBy(inCashInstead(request, second.ID), "wechat", 1000_00))
		Equal(c, quoteOf(c, first.Packs[0].ID, api.ShopsCause).Amount, 700_00)

		twoLines := buying(request.Who, tenFacials, tenFacials)
		partly := Do(c, api.Sales, twoLines)
		Do(c, api.Reversals, reversingLines(partly.ID, 2))
		allRefused(c, c.Owner, gets(api.AlreadyReversed, api.Sales, inCashInstead(twoLines, partly.ID)))
	})
}

func TestReplacingASaleTakesTheRightToUndoIt(t *testing.T) {
	withChain(t, func(c *Chain) {
		for _, cashier := range []api.StaffCode{"amy", "bob"} {
			c.Hire(cashier, api.Cashier, "east")
		}
		c.Hire("eve", api.Manager, "east")
		till := desk(c, "east")
		other := desk(c, "east")
		amy := till.As(signIn(c, till, "amy"))
		sell := func() api.Sell {
			request := packFromWallet(c)
			return inCashInstead(request, accepted(c, amy, api.Sales, request).ID)
		}
		replacement := sell()
		c.Pass(time.Hour)
		dated := replacement
		dated.At = new(c.Instant())
		seller := client.New(integration(c, "east", "sell"))
		refused(c, amy, api.Sales, dated, api.NeedsManager)
		refused(c, other.As(signIn(c, other, "bob")), api.Sales, replacement, api.NeedsManager)
		allRefused(c, seller,
			gets(api.NeedsManager, api.Sales, replacement),
			gets(api.NeedsManager, api.Sales, inCashInstead(replacement, "not-seen-yet")))
		accepted(c, till.As(signIn(c, till, "bob")), api.Sales, replacement)
		accepted(c, other.As(signIn(c, other, "eve")), api.Sales, sell())
		accepted(c, client.New(integration(c, "east", "sell", "reverse")), api.Sales, sell())

		// A v0.1.0 desk queues a reversal, and then a sale that names the first in again.
		request := packFromWallet(c)
		request.Order = "1001"
		first := accepted(c, amy, api.Sales, request)
		c.Pass(time.Hour)
		accepted(c, till, api.Reversals, api.Reverse{When: request.When, Operation: first.ID, Reason: "paid another way"})
		request.Pay = nil
		request.Again = []api.Key{first.ID}
		accepted(c, till, api.Sales, request)
		Equal(c, c.Left(request.Card), 10)
	})
}

func TestAReplacementIsRefilledInAnyOrder(t *testing.T) {
	withChain(t, func(c *Chain) {
		request := packFromWallet(c)
		credentials, _ := enrol(c, "east")
		file := backUp(c)
		till := client.New(credentials)
		sale := client.Prepare(api.Sales, request)
		var lost []api.Refill
		for _, op := range []client.Operation{
			sale, client.Prepare(api.Redemptions, visiting(request.Who, 1)), client.Prepare(api.Sales, inCashInstead(request, sale.Key)),
		} {
			lost = append(lost, offer(op, send(c, till, op)))
		}
		for _, order := range [][]int{{0, 1, 2}, {0, 2, 1}, {2, 1}} {
			restored, till := afterRestore(c, file, credentials)
			for _, i := range order {
				refilled, err := client.Ask(c.Context(), till, api.Refills, lost[i])
				Check(c, err)
				Equal(c, refilled.Verdict, lost[i].Verdict)
			}
			Equal(c, restored.Left(request.Card), 9)
			Equal(c, cardOf(restored, request.Who).Wallet.Total(), 1000_00)
			Equal(c, Ask(restored, api.GetReconciliation, api.Nothing{}).Differences, []api.Difference{})
		}
	})
}
