// Package coupons holds the rules for issuing and using coupons.
package coupons

import (
	"crypto/sha256"
	"encoding/base32"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// Claim issues a member one coupon of a batch.
func Claim(d *ledger.Draft, request api.ClaimCoupon) (api.ClaimedCoupon, error) {
	result := api.ClaimedCoupon{Verdict: d.Op.Verdict()}
	member, err := d.Identify(request.Who)
	if err != nil {
		return result, err
	}
	id, err := d.Batches.Find(request.Batch)
	if err != nil {
		return result, err
	}
	batch := d.Batches.Get(id)
	if d.Today() > batch.EndsOn {
		return result, expired(batch)
	}
	if err := d.CountForMember(member, int64(id), 1, max(batch.PerMember, 1)); err != nil {
		return result, err
	}
	issued := ledger.Window{Per: ledger.PerBatch, Subject: int64(id)}
	if batch.Stopped || d.Counter(issued).Used >= ledger.Quantity(batch.Total) {
		return result, api.NewProblem(api.SoldOut, "no coupons of this batch are left")
	}
	d.Count(issued, 1, ledger.Quantity(batch.Total))
	coupon := ledger.Lot{Kind: ledger.Coupon, Member: member.ID, Ref: codeFor(d), Terms: id, SoldOn: d.Op.Day, LastDay: batch.EndsOn}
	coupon = d.Open(coupon, ledger.Earned, 1, 0)
	result.Coupon = describe(d, coupon)
	return result, nil
}

// easyLetters has no I, L, O or U, which people misread.
var easyLetters = base32.NewEncoding("0123456789ABCDEFGHJKMNPQRSTVWXYZ")

// codeFor makes a coupon's code from the operation's key, so that a refill gets the same
// one. It has 80 bits that only HQ can work out.
func codeFor(d *ledger.Draft) ledger.Ref {
	sum := sha256.Sum256([]byte(d.Seed.Derive("coupon " + string(d.Op.Key))))
	return ledger.Ref((api.CouponPrefix + easyLetters.EncodeToString(sum[:]))[:api.CouponLength])
}

// Use spends a coupon on a sale, and returns what it takes off each line.
func Use(d *ledger.Draft, member ledger.MemberID, sale api.Sell, totals []api.Money) ([]api.Money, error) {
	found := d.Named(ledger.Ref(sale.Coupon.Folded()), ledger.Coupon)
	if len(found) == 0 || found[0].Closed {
		return nil, api.NewProblem(api.UnknownCoupon, "there is no such coupon")
	}
	coupon := found[0]
	batch := d.Batches.Get(coupon.Terms)
	covered := make([]api.Money, len(totals))
	var spend api.Money
	for i, line := range sale.Lines {
		if batch.Covers(line) {
			covered[i] = totals[i]
			spend += totals[i]
		}
	}
	var refusal *api.Problem
	today := d.Today()
	if d.Completing { // the coupon may have run out while the review waited
		today = d.Op.Day
	}
	switch {
	case coupon.Member != member:
		refusal = api.NewProblem(api.NotYourCoupon, "this coupon is another member's")
	case coupon.Remaining == 0:
		refusal = api.NewProblem(api.CouponUsed, "this coupon has been used")
	case today > batch.EndsOn:
		refusal = expired(batch)
	case today < batch.StartsOn:
		refusal = api.NewProblem(api.CouponTooEarly, "the coupon's first day is %s", batch.StartsOn)
		refusal.Day = batch.StartsOn
	case !batch.Branches.Has(sale.Branch):
		refusal = api.NewProblem(api.NotHere, "this coupon is for other branches")
	case spend == 0:
		refusal = api.NewProblem(api.CouponNoUse, "this coupon is good for nothing in the sale")
	case spend < batch.MinSpend:
		refusal = api.NewProblem(api.UnderMinSpend, "this coupon needs a spend of %d", batch.MinSpend)
		refusal.Amount = batch.MinSpend
	default:
		d.Draw(found, ledger.Used, 1)
		return ledger.Split(batch.Off(spend), covered), nil
	}
	return nil, refusal
}

func expired(batch api.Batch) *api.Problem {
	refusal := api.NewProblem(api.CouponExpired, "the coupon's last day was %s", batch.EndsOn)
	refusal.Day = batch.EndsOn
	return refusal
}

// Of lists a member's coupons, the first to expire first.
func Of(d *ledger.Draft, member ledger.MemberID) (coupons []api.Coupon) {
	for _, lot := range d.LotsOf(member, ledger.Coupon) {
		coupons = append(coupons, describe(d, lot))
	}
	return coupons
}

func describe(d *ledger.Draft, lot ledger.Lot) api.Coupon {
	batch := d.Batches.Get(lot.Terms)
	state := api.Unused
	if lot.Remaining == 0 {
		state = api.Used
	} else if lot.Expired(d.Today()) {
		state = api.Expired
	}
	return api.Coupon{Code: api.CouponCode(lot.Ref), Batch: batch.Code, Name: batch.Name, EndsOn: batch.EndsOn, State: state}
}
