// Package checkout is one sale of services, goods and packs, all or nothing. It
// shares the coupon, the payments and the points among the lines, so that any
// line can be reversed alone.
package checkout

import (
	"fmt"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/rules/coupons"
	"example.com/punchcard/hq-server/internal/rules/packs"
	"example.com/punchcard/hq-server/internal/rules/points"
	"example.com/punchcard/hq-server/internal/rules/stock"
)

// A till is a sale being rung up.
type till struct {
	*ledger.Draft
	request api.Sell
	member  ledger.Member // zero for a walk-in
	seller  ledger.StaffID
	lines   []line
	sale    api.Sale

	packKey  api.Key   // what the ids of new packs begin with
	original *original // the sale that this one replaces, if that stands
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
	t := &till{Draft: d, request: request, packKey: d.Op.Key, sale: api.Sale{
		Verdict: d.Op.Verdict(), Branch: request.Branch, At: d.Op.At, BusinessDay: d.Op.Day,
		Order: request.Order, Reason: request.Reason, Pay: []api.Payment{}, Packs: []api.Pack{}, Replaces: request.Replaces,
	}}
	if err := t.identify(); err != nil {
		return t.sale, err
	}
	if err := t.findOriginal(); err != nil {
		return t.sale, err
	}
	steps := []func() error{t.claimOrder, t.CheckTime, t.price, t.useCoupon, t.takeGoods, t.pay, t.openPacks, t.finish}
	if t.original != nil {
		steps = []func() error{t.undoOriginal, t.claimOrder, t.CheckTime, t.priceAsBefore, t.pay, t.keepPacks, t.finish}
	}
	for _, step := range steps {
		err := step()
		if err != nil || t.sale.Duplicate {
			return t.sale, err
		}
	}
	return t.sale, nil
}

// identify finds the seller and, unless this is a walk-in, the member.
func (t *till) identify() (err error) {
	t.seller, err = t.Seller(t.request.Seller)
	if err != nil || t.request.Who == (api.Who{}) {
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
	if err := t.RefuseBlocked(t.member); err != nil {
		return err
	}
	t.Line = ledger.WholeSale
	shares, err := coupons.Use(t.Draft, t.member.ID, t.request, t.totals())
	if err != nil {
		return err
	}
	for i, off := range shares {
		t.lines[i].total -= off
		t.sale.Total -= off
		t.sale.CouponOff += off
	}
	return nil
}

// takeGoods goes on after a line that is refused. A shelf that is not loaded yet reads
// as empty, and this way all of the sale's shelves are loaded at once.
func (t *till) takeGoods() (firstRefusal error) {
	for i, line := range t.lines {
		if line.goods == 0 {
			continue
		}
		t.Line = i
		err := stock.Sell(t.Draft, t.member, line.goods, line.Units())
		if firstRefusal == nil {
			firstRefusal = err
		}
	}
	return firstRefusal
}

// openPacks gives the member their packs. A pack's value is only the real money paid for it, without
// any wallet bonus or points, so that a refund can never turn those into cash.
func (t *till) openPacks() error {
	for i, line := range t.lines {
		t.Line = i
		for _, paid := range line.paidForPacks() {
			ref := ledger.Ref(fmt.Sprintf("%s.%d", t.packKey, len(t.sale.Packs)+1))
			pack := ledger.Lot{Member: t.member.ID, Terms: line.terms, Ref: ref, Seller: t.seller}
			t.sale.Packs = append(t.sale.Packs, packs.Open(t.Draft, pack, paid))
		}
	}
	return nil
}

// paidForPacks shares a line's real money among its packs, if it has any.
func (l line) paidForPacks() (shares []api.Money) {
	if l.Product == "" {
		return nil
	}
	rest := l.paid
	for left := l.Units(); left > 0; left-- {
		share := rest / api.Money(left)
		shares = append(shares, share)
		rest -= share
	}
	return shares
}

// finish lists the lines, and gives the member points for the real money paid.
func (t *till) finish() error {
	var paid api.Money
	var weights []api.Money
	for _, line := range t.lines {
		t.sale.Lines = append(t.sale.Lines, api.SoldLine{SaleLine: line.SaleLine, Total: line.total})
		paid += line.paid
		weights = append(weights, line.paid)
	}
	if t.member.ID != 0 && t.Settings.PointsPer > 0 {
		t.sale.Earned = api.Points(paid / t.Settings.PointsPer)
		points.Earn(t.Draft, t.member.ID, "", ledger.Split(t.sale.Earned, weights)...)
	}
	return nil
}
