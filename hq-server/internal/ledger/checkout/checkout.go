// Package checkout is one sale of services, goods and packs, all or nothing. It
// shares the coupon, the payments and the points among the lines, so that any
// line can be reversed alone.
package checkout

import (
	"cmp"
	"fmt"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/ledger/coupons"
	"example.com/punchcard/hq-server/internal/ledger/packs"
	"example.com/punchcard/hq-server/internal/ledger/points"
	"example.com/punchcard/hq-server/internal/ledger/stock"
)

// A till is a sale being rung up.
type till struct {
	*ledger.Draft
	request api.Sell
	member  ledger.Member // zero for a walk-in
	seller  ledger.StaffID
	lines   []line
	sale    api.Sale
}

type line struct {
	api.SaleLine
	purpose ledger.Purpose
	terms   ledger.TermsID
	goods   ledger.GoodsID
	total   api.Money
	paid    api.Money // the real money in the total: no bonus, and no points
}

// Sell rings up a sale, unless its order has been rung up already.
func Sell(d *ledger.Draft, request api.Sell) (api.Sale, error) {
	t := &till{Draft: d, request: request, sale: api.Sale{
		Verdict: d.Op.Verdict(), Branch: request.Branch, At: d.Op.At, BusinessDay: d.Op.Day,
		Order: request.Order, Reason: request.Reason, Pay: []api.Payment{}, Packs: []api.Pack{},
	}}
	for _, step := range []func() error{t.identify, t.claimOrder, d.Op.CheckTime, t.price, t.useCoupon, t.takeGoods, t.pay, t.deliver} {
		if err := step(); err != nil || t.sale.Duplicate {
			return t.sale, err
		}
	}
	return t.sale, nil
}

func (t *till) identify() (err error) {
	if t.seller, err = t.Seller(t.request.Seller); err != nil || t.request.Who == (api.Who{}) {
		return err
	}
	t.member, err = t.Member(t.request.Who)
	t.Effects.Member = t.member.ID
	return err
}

func (t *till) needMember(what string) error {
	if t.member.ID == 0 {
		return api.NewProblem(api.NeedsMember, "%s needs a member", what)
	}
	return nil
}

func (t *till) totals() (totals []api.Money) {
	for _, line := range t.lines {
		totals = append(totals, line.total)
	}
	return totals
}

func (t *till) useCoupon() error {
	if t.request.Coupon == "" {
		return nil
	}
	if t.member.Blocked != 0 {
		return api.NewProblem(api.CardBlocked, "this card is blocked")
	}
	t.Line = ledger.WholeSale
	shares, err := coupons.Use(t.Draft, t.member.ID, t.request, t.totals())
	for i, off := range shares {
		t.lines[i].total -= off
		t.sale.Total, t.sale.CouponOff = t.sale.Total-off, t.sale.CouponOff+off
	}
	return err
}

func (t *till) takeGoods() (err error) {
	for i, line := range t.lines {
		if t.Line = i; line.goods != 0 {
			err = cmp.Or(err, stock.Sell(t.Draft, t.member, line.goods, line.Units()))
		}
	}
	return err
}

// deliver gives the member their packs and points, for the real money paid. So a
// refund can never turn a bonus or points into cash.
func (t *till) deliver() error {
	var paid api.Money
	var weights []api.Money
	for i, line := range t.lines {
		t.sale.Lines = append(t.sale.Lines, api.SoldLine{SaleLine: line.SaleLine, Total: line.total})
		t.Line, paid, weights = i, paid+line.paid, append(weights, line.paid)
		for left := line.Units(); line.terms != 0 && left > 0; left-- {
			price := line.paid / api.Money(left)
			ref := ledger.Ref(fmt.Sprintf("%s.%d", t.Op.Key, len(t.sale.Packs)+1))
			pack := ledger.Lot{Member: t.member.ID, Terms: line.terms, Ref: ref, Seller: t.seller}
			t.sale.Packs, line.paid = append(t.sale.Packs, packs.Open(t.Draft, pack, price)), line.paid-price
		}
	}
	if t.member.ID != 0 && t.Settings.PointsPer > 0 {
		t.sale.Earned = api.Points(paid / t.Settings.PointsPer)
		points.Earn(t.Draft, t.member.ID, "", ledger.Split(t.sale.Earned, weights)...)
	}
	return nil
}
