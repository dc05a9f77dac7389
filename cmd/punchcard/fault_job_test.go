package main

import (
	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

// A jobKind is what a job does.
type jobKind string

const (
	swipeJob       jobKind = "swipe"
	reversalJob    jobKind = "reversal"
	packSaleJob    jobKind = "pack sale"
	refundJob      jobKind = "refund"
	transferJob    jobKind = "transfer"
	topUpJob       jobKind = "top-up"
	paymentJob     jobKind = "wallet payment"
	earningJob     jobKind = "earning"
	spendingJob    jobKind = "spending"
	holdJob        jobKind = "hold"
	captureJob     jobKind = "capture"
	releaseJob     jobKind = "release"
	couponClaimJob jobKind = "coupon claim"
	couponSaleJob  jobKind = "coupon sale"
	deliveryJob    jobKind = "delivery"
	goodsSaleJob   jobKind = "goods sale"
)

// A job is one operation of the fault run. Its exported fields are what a desk is told.
type job struct {
	Key     api.Key
	Kind    jobKind
	Card    api.CardNumber
	Service api.ServiceCode `json:",omitempty"`
	Order   api.Order       `json:",omitempty"`
	Product api.ProductCode `json:",omitempty"`
	Coupon  api.CouponCode  `json:",omitempty"`
	Pack    api.PackID      `json:",omitempty"`
	To      api.CardNumber  `json:",omitempty"` // who is given the visits
	Target  api.Key         `json:",omitempty"` // what is reversed, captured or released
	Stake   api.Stake       // what is stored, earned, spent, held or captured
	Watched bool            `json:",omitempty"` // the cashier does nothing else until it has a verdict

	desk   int
	copies int
	// visit is the same for all the swipes that stand for one real service.
	visit int
}

// miniProgram stands in the place of a desk's number.
const miniProgram = -1

func (j job) atDesk() bool { return j.desk != miniProgram }

func (j job) needsManager() bool {
	return j.Kind == refundJob || j.Kind == transferJob || j.Kind == earningJob || j.Kind == deliveryJob
}

// operation is the job as a request. The mini-program gives no time.
func (j job) operation(at *api.Instant) client.Operation {
	op := j.request(api.When{At: at})
	op.Key = j.Key
	return op
}

func (j job) request(when api.When) client.Operation {
	who := api.Who{Card: j.Card}
	where := api.Where{Branch: "east"}
	sell := func(line api.SaleLine, pay ...api.Payment) client.Operation {
		return client.Prepare(
			api.Sales,
			api.Sell{Who: who, Where: where, When: when, Lines: []api.SaleLine{line}, Coupon: j.Coupon, Pay: pay},
		)
	}
	switch j.Kind {
	case swipeJob:
		return client.Prepare(api.Redemptions, api.Redeem{Who: who, Where: where, When: when, Service: j.Service, Order: j.Order})
	case reversalJob:
		return client.Prepare(api.Reversals, api.Reverse{When: when, Operation: j.Target, Reason: "mistake"})
	case packSaleJob:
		return sell(api.SaleLine{Product: j.Product})
	case refundJob:
		return client.Prepare(api.Refunds, api.Refund{Where: where, When: when, Pack: j.Pack, Cause: api.ShopsCause, Reason: "moving away"})
	case transferJob:
		pack := api.OnPack{Where: where, When: when, Pack: j.Pack, Reason: "a gift"}
		return client.Prepare(api.Transfers, api.Transfer{OnPack: pack, To: j.To, Visits: visitsPerTransfer})
	case topUpJob:
		return client.Prepare(api.TopUps, api.TopUp{Who: who, Where: where, When: when, Cash: j.Stake.Amount})
	case paymentJob:
		return sell(api.SaleLine{Service: j.Service}, api.Payment{With: api.WithWallet, Amount: j.Stake.Amount})
	case earningJob:
		return client.Prepare(api.Earnings, api.Earn{Who: who, Where: where, When: when, Points: j.Stake.Points, Reason: "birthday"})
	case spendingJob:
		return client.Prepare(api.Spendings, api.Spend{Who: who, Where: where, When: when, Points: j.Stake.Points})
	case holdJob:
		return client.Prepare(api.Holds, api.NewHold{Who: who, Where: where, Stake: j.Stake, Seconds: holdSeconds})
	case captureJob:
		return client.Prepare(api.Captures, api.Capture{Release: api.Release{Hold: j.Target}, Stake: j.Stake})
	case releaseJob:
		return client.Prepare(api.Releases, api.Release{Hold: j.Target})
	case couponClaimJob:
		return client.Prepare(api.Coupons, api.ClaimCoupon{Who: who, Batch: flashBatch})
	case couponSaleJob:
		return sell(api.SaleLine{Service: j.Service})
	case deliveryJob:
		return client.Prepare(api.StockReceipts, api.ReceiveStock{Where: where, Goods: faultGoods, Count: goodsPerDelivery})
	case goodsSaleJob:
		return sell(api.SaleLine{Goods: faultGoods})
	default:
		panic("no request for a job of kind " + j.Kind)
	}
}
