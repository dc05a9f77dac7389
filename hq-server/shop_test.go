package hq_test

import (
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

const (
	friend api.CardNumber = "friend"
	oneDay                = 24 * time.Hour
)

// newcomer adds a member who holds nothing, so that one chain can serve many cases.
func newcomer(c *Chain) api.Who {
	c.Helper()
	return api.Who{Card: Do(c, api.Members, api.NewMember{Name: "A"}).Card}
}

func cardOf(c *Chain, who api.Who) api.Card {
	c.Helper()
	return Ask(c, api.GetCard, api.CardQuery{Number: who.Card})
}

func setUp(c *Chain, settings api.Settings) {
	c.Helper()
	settings.IdleLockMinutes = 5
	Do(c, api.SettingEdits, settings)
}

func toppingUp(who api.Who, cash, bonus api.Money) api.TopUp {
	return api.TopUp{Who: who, Where: atEast, Cash: cash, Bonus: &bonus}
}

func earning(who api.Who, points api.Points, lastDay api.Day) api.Earn {
	return api.Earn{Who: who, Where: atEast, Points: points, ExpiresOn: lastDay}
}

func spending(who api.Who, points api.Points) api.Spend {
	return api.Spend{Who: who, Where: atEast, Points: points}
}

func holding(who api.Who, stake api.Stake) api.NewHold {
	return api.NewHold{Who: who, Where: atEast, Stake: stake}
}

func capturing(hold api.Key, stake api.Stake) api.Capture {
	return api.Capture{Release: api.Release{Hold: hold}, Stake: stake}
}

func buying(who api.Who, lines ...api.SaleLine) api.Sell {
	return api.Sell{Who: who, Where: atEast, Lines: lines}
}

// paying is a facial at any price, paid one way.
func paying(who api.Who, with api.Method, amount api.Money) api.Sell {
	request := buying(who, api.SaleLine{Service: "facial", Price: &amount})
	request.Reason = "agreed"
	request.Pay = []api.Payment{{With: with, Amount: amount}}
	return request
}

// visiting never looks like a repeat, since it has an order of its own.
func visiting(who api.Who, count api.Visits) api.Redeem {
	swipe := Swipe(who.Card, api.Order(client.NewKey()))
	swipe.Count = count
	return swipe
}

func forPack(pack api.PackID) api.OnPack {
	return api.OnPack{Where: atEast, Pack: pack, Reason: "asked"}
}

func forCard(who api.Who) api.OnCard { return api.OnCard{Card: who.Card, Reason: "asked"} }

func refunding(pack api.PackID) api.Refund {
	return api.Refund{Where: atEast, Pack: pack, Cause: api.ShopsCause, Reason: "moved away"}
}

func reversingLines(operation api.Key, lines ...int) api.Reverse {
	return api.Reverse{Operation: operation, Lines: lines, Reason: "returned"}
}

func stockUp(c *Chain, goods api.Goods, count api.Count) api.SaleLine {
	c.Helper()
	goods.Name = "Cream"
	goods.Price = 50_00
	Do(c, api.GoodsAdditions, goods)
	Do(c, api.StockReceipts, api.ReceiveStock{Where: atEast, Goods: goods.Code, Count: count})
	return api.SaleLine{Goods: goods.Code}
}

func stockOf(c *Chain, line api.SaleLine) api.Count {
	c.Helper()
	return Ask(c, api.GetGoods, api.GoodsQuery{Code: line.Goods}).Stock["east"]
}

// addBatch fills in what a case does not care about.
func addBatch(c *Chain, batch api.Batch) api.BatchCode {
	c.Helper()
	batch.Code = api.BatchCode(client.NewKey())
	batch.Name = "Offer"
	batch.Total = max(batch.Total, 1)
	if batch.StartsOn == "" {
		batch.StartsOn = today
		batch.EndsOn = today.Plus(30)
	}
	Do(c, api.Batches, batch)
	return batch.Code
}

func couponFor(c *Chain, who api.Who, batch api.Batch) api.CouponCode {
	c.Helper()
	return Do(c, api.Coupons, api.ClaimCoupon{Who: who, Batch: addBatch(c, batch)}).Code
}

func openReviews(c *Chain) (codes []api.Code) {
	c.Helper()
	for _, review := range Ask(c, api.GetReviews, api.ReviewQuery{}).Items {
		codes = append(codes, review.Problem.Code)
	}
	return codes
}

// wholeStatement follows every page.
func wholeStatement(c *Chain, query api.StatementQuery) (movements []api.Movement) {
	c.Helper()
	for {
		page := Ask(c, api.GetStatement, query)
		movements = append(movements, page.Items...)
		query.After = page.Next
		if page.Next == "" {
			return movements
		}
	}
}

type senseless struct {
	code api.Code
	op   client.Operation
}

func gets[Request, Result any](code api.Code, route api.Route[Request, Result], request Request) senseless {
	return senseless{code, client.Prepare(route, request)}
}

// allRefused also sees that none of them wrote anything but its verdict.
func allRefused(c *Chain, by *client.Client, requests ...senseless) {
	c.Helper()
	const effects = `(SELECT 1 FROM entries UNION ALL SELECT 1 FROM lots UNION ALL SELECT 1 FROM takings UNION ALL SELECT 1 FROM counters
		UNION ALL SELECT 1 FROM claims WHERE NOT tied UNION ALL SELECT 1 FROM audit UNION ALL SELECT 1 FROM reviews) AS effects`
	before := count(c, effects)
	for _, request := range requests {
		if verdict := send(c, by, request.op); verdict.Refusal() == nil || verdict.Refusal().Code != request.code {
			c.Errorf("%s %s: got %s, want %s", request.op.Kind, request.op.Body, verdict.Body, request.code)
		}
	}
	Equal(c, count(c, effects), before)
}
