package hq_test

import (
	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/hq-server/internal/ledger"
)

// This file is the data of kinds_test.go, which tries every kind of operation and of
// lot, and says what is missing for a new one.

// An example is an operation that HQ will accept, for a customer of its own.
type example struct {
	// prepare may first make other operations, as the owner.
	prepare func(c *Chain, who customer) client.Operation
	// watched says that the watch list should count it under "adjusted or refunded".
	watched bool
}

var examples = map[string]example{
	"a swipe": {prepare: func(_ *Chain, who customer) client.Operation {
		return client.Prepare(api.Redemptions, Swipe(who.Card, ""))
	}},
	"a change of service": {prepare: func(c *Chain, who customer) client.Operation {
		c.Sell(who.Card, c.Product(api.Product{Items: []api.Item{{Services: []api.ServiceCode{"massage"}, Visits: 5}}}))
		wrong := Do(c, api.Redemptions, Swipe(who.Card, ""))
		return client.Prepare(api.ServiceChanges, api.ChangeService{Operation: wrong.ID, Service: "massage"})
	}},
	"the reversal of points that were spent": {prepare: func(c *Chain, who customer) client.Operation {
		Do(c, api.Spendings, api.Spend{Who: who.Who, Where: atEast, Points: 40})
		return client.Prepare(api.Reversals, reverse(who.earning))
	}},
	"a sale of a pack, a service and goods": {prepare: func(c *Chain, who customer) client.Operation {
		Do(c, api.StockReceipts, api.ReceiveStock{Where: atEast, Goods: "cream", Count: 1})
		lines := []api.SaleLine{{Product: "ten"}, {Service: "massage"}, {Goods: "cream"}}
		return client.Prepare(api.Sales, api.Sell{Who: who.Who, Where: atEast, Lines: lines})
	}},
	"a sale of a pass": {prepare: func(c *Chain, who customer) client.Operation {
		pass := c.Product(api.Product{ValidDays: 30, Items: []api.Item{Facials(0)}})
		return client.Prepare(api.Sales, api.Sell{Who: who.Who, Where: atEast, Lines: []api.SaleLine{{Product: pass}}})
	}},
	"a top-up": {prepare: func(_ *Chain, who customer) client.Operation {
		return client.Prepare(api.TopUps, api.TopUp{Who: who.Who, Where: atEast, Cash: 100_00})
	}},
	"points given": {watched: true, prepare: func(_ *Chain, who customer) client.Operation {
		return client.Prepare(api.Earnings, api.Earn{Who: who.Who, Where: atEast, Points: 5, Reason: "birthday"})
	}},
	"points spent": {prepare: func(_ *Chain, who customer) client.Operation {
		return client.Prepare(api.Spendings, api.Spend{Who: who.Who, Where: atEast, Points: 5})
	}},
	"a hold on money": {prepare: func(_ *Chain, who customer) client.Operation {
		return client.Prepare(api.Holds, who.hold(api.Stake{Amount: 10_00}))
	}},
	"a hold on points": {prepare: func(_ *Chain, who customer) client.Operation {
		return client.Prepare(api.Holds, who.hold(api.Stake{Points: 5}))
	}},
	"a capture": {prepare: func(c *Chain, who customer) client.Operation {
		hold := Do(c, api.Holds, who.hold(api.Stake{Amount: 10_00}))
		return client.Prepare(api.Captures, api.Capture{Release: api.Release{Hold: hold.ID}})
	}},
	"a release": {prepare: func(c *Chain, who customer) client.Operation {
		hold := Do(c, api.Holds, who.hold(api.Stake{Amount: 10_00}))
		return client.Prepare(api.Releases, api.Release{Hold: hold.ID})
	}},
	"a coupon": {prepare: func(c *Chain, who customer) client.Operation {
		batch := api.BatchCode(client.NewKey())
		Do(c, api.Batches, api.Batch{Code: batch, Name: "Welcome", Amount: 10_00, Total: 1, StartsOn: today, EndsOn: today})
		return client.Prepare(api.Coupons, api.ClaimCoupon{Who: who.Who, Batch: batch})
	}},
	"a delivery": {prepare: func(*Chain, customer) client.Operation {
		return client.Prepare(api.StockReceipts, api.ReceiveStock{Where: atEast, Goods: "cream", Count: 3})
	}},
	"a count of stock": {watched: true, prepare: func(*Chain, customer) client.Operation {
		return client.Prepare(api.StockCounts, api.CountStock{Where: atEast, Goods: "cream", Count: 20, Reason: "count"})
	}},
	"a pause": {prepare: func(_ *Chain, who customer) client.Operation {
		return client.Prepare(api.Pauses, who.onPack)
	}},
	"a resumption": {prepare: func(c *Chain, who customer) client.Operation {
		Do(c, api.Pauses, who.onPack)
		return client.Prepare(api.Resumptions, who.onPack)
	}},
	"an extension": {watched: true, prepare: func(_ *Chain, who customer) client.Operation {
		return client.Prepare(api.Extensions, api.Extend{OnPack: who.onPack, LastDay: today.Plus(400)})
	}},
	"visits added": {watched: true, prepare: func(_ *Chain, who customer) client.Operation {
		return client.Prepare(api.Adjustments, api.Adjust{OnPack: who.onPack, Add: 2})
	}},
	"a transfer": {watched: true, prepare: func(_ *Chain, who customer) client.Operation {
		return client.Prepare(api.Transfers, api.Transfer{OnPack: who.onPack, To: card, Visits: 2})
	}},
	"a share": {prepare: func(_ *Chain, who customer) client.Operation {
		return client.Prepare(api.Shares, api.Share{OnPack: who.onPack, With: card})
	}},
	"a refund": {watched: true, prepare: func(_ *Chain, who customer) client.Operation {
		return client.Prepare(api.Refunds, api.Refund{Where: atEast, Pack: who.onPack.Pack, Cause: api.ShopsCause, Reason: "moved"})
	}},
	"a review that is charged": {prepare: func(c *Chain, who customer) client.Operation {
		return client.Prepare(api.ReviewCharges, api.ChargeReview{Redeem: Swipe(who.Card, ""), Review: anOpenReview(c)})
	}},
	"a review that is paid in cash": {prepare: func(c *Chain, _ customer) client.Operation {
		paid := &api.Payment{With: api.Cash, Amount: 150_00}
		return client.Prepare(api.Resolutions, api.Resolve{Review: anOpenReview(c), As: api.OtherPayment, Paid: paid})
	}},
	"an import": {prepare: func(_ *Chain, who customer) client.Operation {
		member := api.Opening{Card: who.Card, Known: true, Cash: new(api.Money(30_00))}
		return client.Prepare(api.Imports, api.Import{Members: []api.Opening{member}})
	}},
	"a repair": {watched: true, prepare: func(*Chain, customer) client.Operation {
		return client.Prepare(api.Repairs, api.Repair{Damage: api.Damage{Totals: true}, Reason: "damaged"})
	}},
}

// movingNothing is the kinds that need no example, since they touch no lot and take no money.
var movingNothing = []api.Kind{
	api.Members.Kind, api.MemberEdits.Kind, api.Cards.Kind, api.Blocks.Kind, api.Unblocks.Kind, api.Merges.Kind, api.Erasures.Kind,
	api.MemberPINs.Kind, api.ImportDetails.Kind, api.Performers.Kind, api.Reviews.Kind, api.DayCloses.Kind,
	api.Branches.Kind, api.BranchEdits.Kind, api.Services.Kind, api.ServiceEdits.Kind, api.Products.Kind, api.ProductEdits.Kind,
	api.GoodsAdditions.Kind, api.GoodsEdits.Kind, api.Batches.Kind, api.BatchEdits.Kind, api.SettingEdits.Kind,
	api.StaffAdditions.Kind, api.StaffEdits.Kind, api.Tokens.Kind, api.Rotations.Kind, api.Revocations.Kind,
	api.EnrolmentCodes.Kind, api.Enrolments.Kind, api.RecoverySteps.Kind,
	api.Webhooks.Kind, api.WebhookEdits.Kind, api.WebhookRotations.Kind, api.WebhookRemovals.Kind,
}

// places are the readers that work out for themselves what a member's lots come to.
type places struct {
	card        bool // what a swipe shows: package members
	balances    bool // the export that another system could import: package reports
	refundQuote bool // what a refund of a pack or of the wallet would pay: package refunds
}

// countsIn says where a lot of each kind should make a difference.
var countsIn = map[ledger.LotKind]places{
	ledger.Visits:     {card: true, balances: true, refundQuote: true},
	ledger.Pass:       {card: true, balances: true, refundQuote: true},
	ledger.Share:      {card: true, balances: false, refundQuote: false},
	ledger.Money:      {card: true, balances: true, refundQuote: true},
	ledger.HeldMoney:  {card: true, balances: true, refundQuote: true},
	ledger.Points:     {card: true, balances: true, refundQuote: false},
	ledger.HeldPoints: {card: true, balances: true, refundQuote: false},
	ledger.Shortfall:  {card: true, balances: false, refundQuote: false},
	ledger.Coupon:     {card: true, balances: false, refundQuote: false},
	ledger.Stock:      {card: false, balances: false, refundQuote: false},
}

// staysBehind is for a kind of lot that names a pack as its Ref, but is no item of it. It
// lists the operations that may take the whole pack from its member and leave such a lot as it is.
var staysBehind = map[ledger.LotKind][]api.Kind{
	// A share of a pack that has no open lots gives nothing.
	ledger.Share: {api.Refunds.Kind, api.Transfers.Kind},
}

// A customer has 10 facials for a year, 500.00 in the wallet and 100 points.
type customer struct {
	api.Who
	onPack  api.OnPack
	earning api.Key
}

func newCustomer(c *Chain) customer {
	who := api.Who{Card: Do(c, api.Members, api.NewMember{Name: "李四"}).Card}
	sale := c.Sell(who.Card, c.Product(api.Product{ValidDays: 365, Items: []api.Item{Facials(10)}}))
	Do(c, api.TopUps, api.TopUp{Who: who, Where: atEast, Cash: 500_00})
	earning := Do(c, api.Earnings, api.Earn{Who: who, Where: atEast, Points: 100})
	return customer{Who: who, onPack: api.OnPack{Where: atEast, Pack: sale.Packs[0].ID, Reason: "asked"}, earning: earning.ID}
}

func (who customer) hold(stake api.Stake) api.NewHold {
	return api.NewHold{Who: who.Who, Where: atEast, Stake: stake}
}

func anOpenReview(c *Chain) api.Key {
	return accepted(c, desk(c, "east"), api.Reviews, api.Review{Operation: client.NewKey()}).ID
}
