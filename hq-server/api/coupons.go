package api

import (
	"slices"
	"strings"
)

// Operations on coupons.
var (
	Batches    = operation[Batch, Saved]("coupon-batches", movesNothing)
	BatchEdits = operation[EditBatch, Saved]("coupon-batch-edits", movesNothing)
	Coupons    = operation[ClaimCoupon, ClaimedCoupon]("coupons", Traits{Entries: AlwaysEntries, UndoneBy: ItsCashier})
)

// GetBatches counts each batch's coupons.
var GetBatches = Call[Nothing, Page[BatchCount]]{"GET", "/v1/coupon-batches"}

// CouponCode is a coupon's unguessable code.
type CouponCode string

// The form of a coupon's code, which lets a desk tell it from a card.
const (
	CouponPrefix = "CP"
	CouponLength = 18
)

// Folded is the form in which codes are compared.
func (c CouponCode) Folded() CouponCode { return CouponCode(CardNumber(c).Folded()) }

// WellFormed reports whether HQ could have issued the code.
func (c CouponCode) WellFormed() bool {
	return len(c.Folded()) == CouponLength && strings.HasPrefix(string(c.Folded()), CouponPrefix)
}

// A Batch is the terms of some coupons.
type Batch struct {
	Code      BatchCode     `json:"code"`
	Name      Name          `json:"name"`
	Amount    Money         `json:"amount,omitempty" minimum:"1"`
	Percent   int           `json:"percent,omitempty" minimum:"1" maximum:"100" doc:"Off the price, in place of an amount."`
	MinSpend  Money         `json:"min_spend,omitempty" doc:"On the lines that the coupon is good for."`
	Total     Count         `json:"total" minimum:"1"`
	PerMember Count         `json:"per_member,omitempty" minimum:"1" doc:"The default is 1."`
	StartsOn  Day           `json:"starts_on"`
	EndsOn    Day           `json:"ends_on"`
	Services  []ServiceCode `json:"services,omitempty" maxItems:"200" uniqueItems:"true" doc:"The default is every line of a sale."`
	Branches  BranchList    `json:"branches,omitempty" maxItems:"1000" uniqueItems:"true" doc:"The default is every branch."`
	Stopped   bool          `json:"stopped,omitempty" doc:"No more are issued. Those issued stay good."`
}

// Check reports terms that contradict themselves.
func (b Batch) Check() error {
	switch {
	case (b.Amount == 0) == (b.Percent == 0):
		return BadField("amount", "or percent is required, and not both")
	case b.EndsOn < b.StartsOn:
		return BadField("ends_on", "is before starts_on")
	default:
		return nil
	}
}

// Covers reports whether the batch's coupons are good for a line.
func (b Batch) Covers(line SaleLine) bool {
	return len(b.Services) == 0 || slices.Contains(b.Services, line.Service)
}

// Off is what a coupon takes off the lines that it covers, rounded half up.
func (b Batch) Off(spend Money) Money { return min(spend, b.Amount+(spend*Money(b.Percent)+50)/100) }

// EditBatch changes a batch's total, or stops it. Its terms cannot be edited, since issued coupons
// depend on them.
type EditBatch struct {
	Code    BatchCode `json:"code"`
	Total   Count     `json:"total" minimum:"1"`
	Stopped bool      `json:"stopped,omitempty"`
}

// BatchCount is a batch, and how many of its coupons are issued, used and left.
type BatchCount struct {
	Batch
	Issued Count `json:"issued"`
	Used   Count `json:"used"`
	Left   Count `json:"left"`
}

// ClaimCoupon issues a member one coupon of a batch.
type ClaimCoupon struct {
	Who
	Batch BatchCode `json:"batch"`
}

// A Coupon is one that was issued.
type Coupon struct {
	Code   CouponCode `json:"coupon"`
	Batch  BatchCode  `json:"batch"`
	Name   Name       `json:"name"`
	EndsOn Day        `json:"ends_on"`
	State  State      `json:"state"`
}

// ClaimedCoupon is the result of [ClaimCoupon].
type ClaimedCoupon struct {
	Verdict
	Coupon
}

// Matches implements [Refillable].
func (c ClaimedCoupon) Matches(lost ClaimedCoupon) Match { return promised(c.Code == lost.Code) }
