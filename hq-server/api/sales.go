package api

import (
	"fmt"
	"reflect"
	"slices"
)

// Sales is the checkout.
var Sales = operation[Sell, Sale]("sales", Traits{Entries: SometimesEntries, UndoneBy: ItsCashier, Issues: true})

// DifferentSale refuses a replacing sale that differs from the original in more than its payments and
// coupon.
var DifferentSale = refusal("different_sale", "The sale that this replaces has another member, branch, order or lines.")

const maxPacksInLine = 20

// Sell is one checkout, all or nothing. Without a card it is a walk-in's.
type Sell struct {
	Who
	Where
	When
	Lines   []SaleLine `json:"lines" minItems:"1" maxItems:"50" nullable:"false"`
	Coupon  CouponCode `json:"coupon,omitempty"`
	Pay     []Payment  `json:"pay,omitempty" maxItems:"10" doc:"The default is cash in full."`
	Order   Order      `json:"order,omitempty"`
	Again   []Key      `json:"again,omitempty" maxItems:"1000" doc:"The reversed charge of this order that a person saw."`
	Seller  StaffCode  `json:"seller,omitempty" doc:"The default is the cashier."`
	Reason  Name       `json:"reason,omitempty" doc:"Why a price is below list."`
	Consent Consent    `json:"consent,omitempty"`
	Offline bool       `json:"offline,omitempty" doc:"A desk took the money while HQ was out of reach."`

	Replaces Key `json:"replaces,omitempty" doc:"The same sale, paid another way. Its payments go back, and its packs stay as they are."`
	Review   Key `json:"review,omitempty" doc:"The review of a refused sale, which this one completes and ends. It needs at."`
}

// Corrects implements [Correction].
func (s Sell) Corrects() Key { return s.Replaces }

// Undoes implements [Undoing].
func (s Sell) Undoes() Key { return s.Replaces }

// Ends implements [ReviewEnding].
func (s Sell) Ends() Key { return s.Review }

// A SaleLine is some of one product, service or good.
type SaleLine struct {
	Product ProductCode `json:"product,omitempty"`
	Service ServiceCode `json:"service,omitempty"`
	Goods   GoodsCode   `json:"goods,omitempty"`
	Version Version     `json:"version,omitempty" doc:"The product's terms that the member was shown. The default is the current ones."`
	Count   Count       `json:"count,omitempty" minimum:"1" maximum:"10000"`
	Price   *Money      `json:"price,omitempty" doc:"The price of each. The default is the list price."`
}

// Units is how many the line sells.
func (l SaleLine) Units() Count { return max(l.Count, 1) }

// Check reports a line that does not name exactly one thing, or a review without a time.
func (s Sell) Check() error {
	for i, line := range s.Lines {
		named := slices.DeleteFunc([]string{string(line.Product), string(line.Service), string(line.Goods)}, isEmpty)
		if len(named) != 1 {
			return BadField(fmt.Sprintf("lines[%d]", i), "must have one of product, service and goods")
		}
		if line.Product != "" && line.Count > maxPacksInLine {
			return BadField(fmt.Sprintf("lines[%d].count", i), "is over the limit of %d packs", maxPacksInLine)
		}
	}
	return s.checkCompletes(s.Review)
}

func isEmpty(text string) bool { return text == "" }

// NeedsHQ reports whether the sale uses a coupon, goods in stock, a wallet or points. Only HQ knows
// how much of those is left.
func (s Sell) NeedsHQ() bool {
	return s.Coupon != "" || slices.ContainsFunc(s.Lines, func(l SaleLine) bool { return l.Goods != "" }) || s.Spends()
}

// Spends reports whether the sale is paid from a wallet or with points.
func (s Sell) Spends() bool {
	return slices.ContainsFunc(s.Pay, func(p Payment) bool { return !p.With.Outside() })
}

// A Payment is one part of what a sale cost.
type Payment struct {
	With   Method `json:"with"`
	Amount Money  `json:"amount" minimum:"1"`
}

// Method is a way to pay.
type Method string

// The ways to pay that the ledger has rules for.
const (
	Cash       Method = "cash"
	WithWallet Method = "wallet"
	WithPoints Method = "points"
)

// Methods lists the ways to pay outside the ledger, the default first. They are
// recorded, not processed.
var Methods = []Method{Cash, "card", "wechat", "alipay", "voucher"}

// Outside reports whether money changes hands outside the ledger.
func (m Method) Outside() bool { return m != WithWallet && m != WithPoints }

func (m Method) checkOutside(field string) error {
	if !m.Outside() {
		return BadField(field, "must be money from outside the ledger, not %s", m)
	}
	return nil
}

// Sale is the result of [Sell]. Its id is the receipt's number.
type Sale struct {
	Verdict
	Branch      BranchCode `json:"branch"`
	At          Instant    `json:"at"`
	BusinessDay Day        `json:"business_day"`
	Order       Order      `json:"order,omitempty"`
	Lines       []SoldLine `json:"lines"`
	CouponOff   Money      `json:"coupon_off,omitempty"`
	Total       Money      `json:"total"`
	Pay         []Payment  `json:"pay"`
	Packs       []Pack     `json:"packs"`
	Earned      Points     `json:"points_earned,omitempty"`
	Wallet      *Wallet    `json:"wallet,omitempty" doc:"What is left, if the wallet paid."`
	Reason      Name       `json:"reason,omitempty"`
	Unapproved  Money      `json:"unapproved_discount,omitempty" doc:"What a desk gave away offline without a manager."`
	Replaces    Key        `json:"replaces,omitempty" doc:"The sale whose place this one took."`
}

// Taken implements [Receipt].
func (s Sale) Taken() Money { return s.Total }

// Matches implements [Refillable].
func (s Sale) Matches(lost Sale) Match {
	samePacks := slices.EqualFunc(s.Packs, lost.Packs, func(pack, lostPack Pack) bool {
		pack.Name = lostPack.Name // the product may have been renamed since
		return reflect.DeepEqual(pack, lostPack)
	})
	return promised(s.Total == lost.Total && samePacks)
}

// A SoldLine is a line and what it cost, after its share of the coupon.
type SoldLine struct {
	SaleLine
	Total Money `json:"total"`
}
