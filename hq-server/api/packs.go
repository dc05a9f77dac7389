package api

import (
	"reflect"
	"slices"
)

// Operations in a pack's life. Pauses, resumptions and extensions cannot be reversed: to undo a pause,
// resume the pack, and to undo an extension, extend it again to its old last day. The rest are undone
// by a reversal.
var (
	Pauses      = operation[OnPack, PackChange]("pack-pauses", Traits{Entries: AlwaysEntries, UndoneBy: Nobody, Redating: "paused"})
	Resumptions = operation[OnPack, PackChange]("pack-resumptions", Traits{Entries: AlwaysEntries, UndoneBy: Nobody, Redating: "resumed"})
	Extensions  = operation[Extend, PackChange](
		"pack-extensions",
		Traits{Entries: AlwaysEntries, UndoneBy: Nobody, Watched: true, Redating: "extended"},
	)
	Adjustments = operation[Adjust, PackChange]("pack-adjustments", Traits{Entries: AlwaysEntries, UndoneBy: AManager, Watched: true})
	Transfers   = operation[Transfer, PackChange]("pack-transfers", Traits{Entries: AlwaysEntries, UndoneBy: AManager, Watched: true})
	Shares      = operation[Share, PackChange]("pack-shares", Traits{Entries: AlwaysEntries, UndoneBy: AManager})
	Refunds     = operation[Refund, Refunded]("refunds", Traits{Entries: AlwaysEntries, UndoneBy: AManager, Watched: true})
)

// Calls that work out a refund.
var (
	GetPackQuote   = Call[PackQuoteQuery, Quote]{"GET", "/v1/packs/{id}/refund-quote"}
	GetWalletQuote = Call[WalletQuoteQuery, Quote]{"GET", "/v1/cards/{number}/refund-quote"}
)

// A Pack is a product that was sold to a member.
type Pack struct {
	ID         PackID       `json:"id"`
	Product    ProductCode  `json:"product"`
	Name       Name         `json:"name"`
	FirstDay   Day          `json:"first_day,omitempty"`
	LastDay    Day          `json:"last_day,omitempty"`
	Unstarted  bool         `json:"unstarted,omitempty" doc:"Its validity begins at its first use."`
	Paused     bool         `json:"paused,omitempty"`
	Branches   BranchList   `json:"branches,omitempty" doc:"The default is every branch."`
	Borrowed   bool         `json:"borrowed,omitempty" doc:"It is another member's, who shares it with this one."`
	SharedWith []CardNumber `json:"shared_with,omitempty"`
	Items      []PackItem   `json:"items"`
}

// A PackItem is an item and what is left of it.
type PackItem struct {
	Item
	Remaining *Visits `json:"remaining,omitempty" doc:"An unlimited pass has none."`
	FreeLeft  Visits  `json:"free_left,omitempty" doc:"How many of those are free visits, which are used last."`
}

// CanPay reports whether the item covers a service, and has enough left to give it that many times.
func (i PackItem) CanPay(service ServiceCode, times Visits) bool {
	enough := i.Remaining == nil || *i.Remaining >= times*i.Cost(service)
	return enough && slices.Contains(i.Services, service)
}

// ValidOn reports whether the day is within the pack's validity, and it is not paused.
func (p Pack) ValidOn(day Day) bool {
	return !p.Paused && (p.LastDay == "" || (p.FirstDay <= day && day <= p.LastDay))
}

// OnPack is something done to a pack.
type OnPack struct {
	Where
	When
	Pack   PackID `json:"pack"`
	Reason Name   `json:"reason"`
}

// Extend gives a pack another last day, also after it has expired.
type Extend struct {
	OnPack
	LastDay Day `json:"last_day"`
}

// Adjust gives or takes visits by hand. Those given are free visits.
type Adjust struct {
	OnPack
	Item int    `json:"item,omitempty" minimum:"1" doc:"Counted from 1, which is the default."`
	Add  Visits `json:"add,omitempty" minimum:"1"`
	Take Visits `json:"take,omitempty" minimum:"1"`
}

// Check reports an adjustment that has both add and take, or has neither.
func (a Adjust) Check() error {
	if (a.Add == 0) == (a.Take == 0) {
		return BadField("add", "or take is required, and not both")
	}
	return nil
}

// Transfer moves visits to another member, as a new pack on the same terms.
type Transfer struct {
	OnPack
	To     CardNumber `json:"to"`
	Item   int        `json:"item,omitempty" minimum:"1" doc:"Counted from 1. The default is the first, or without visits every item."`
	Visits Visits     `json:"visits,omitempty" minimum:"1" doc:"The default is all that is left."`
}

// Share lets another member use a pack, or stops that.
type Share struct {
	OnPack
	With CardNumber `json:"with"`
	Stop bool       `json:"stop,omitempty"`
}

// PackChange is a pack as an operation left it.
type PackChange struct {
	Verdict
	Pack   Pack  `json:"pack"`
	Given  *Pack `json:"given,omitempty" doc:"The pack that a transfer made."`
	Reason Name  `json:"reason"`
}

// Matches implements [Refillable].
func (c PackChange) Matches(lost PackChange) Match {
	sameGift := reflect.DeepEqual(c.Given, lost.Given)
	samePack := reflect.DeepEqual(c.Pack, lost.Pack)
	return min(promised(sameGift), preferred(samePack))
}

// Cause is why a member wants their money back.
type Cause string

// The causes.
const (
	ShopsCause   Cause = "shop"
	MembersCause Cause = "member"
	CoolingOff   Cause = "cooling_off"
)

// Causes lists them.
var Causes = []Cause{ShopsCause, MembersCause, CoolingOff}

// PackQuoteQuery names a pack, or one top-up.
type PackQuoteQuery struct {
	Pack  PackID `json:"id"`
	Cause Cause  `json:"cause"`
}

// WalletQuoteQuery names a whole wallet.
type WalletQuoteQuery struct {
	Number CardNumber `json:"number"`
	Cause  Cause      `json:"cause"`
}

// A Quote is an estimate that a manager confirms, with its arithmetic.
type Quote struct {
	Cause  Cause       `json:"cause"`
	Paid   Money       `json:"paid"`
	Less   []Deduction `json:"less"`
	Amount Money       `json:"amount" doc:"What was paid less the deductions, and never below 0."`
}

// Basis is how a deduction is counted.
type Basis string

// The bases.
const (
	AtPricePaid Basis = "price_paid"
	AtListPrice Basis = "list_price"
	ByDays      Basis = "days"
	SpentShare  Basis = "spent_share"
	SpentInFull Basis = "spent_in_full"
)

// A Deduction is what was used of one item or top-up: visits, days or money.
type Deduction struct {
	Basis  Basis `json:"basis"`
	Used   int64 `json:"used"`
	Of     int64 `json:"of"`
	Price  Money `json:"price" doc:"The list price of one visit, or else what was paid for all."`
	Amount Money `json:"amount"`
}

// Refund pays a pack or a whole wallet back, and closes it.
type Refund struct {
	Who
	Where
	When
	Pack   PackID `json:"pack,omitempty" doc:"Leave it out, and name the member, for the wallet."`
	Cause  Cause  `json:"cause"`
	Amount *Money `json:"amount,omitempty" doc:"The default is the quote's."`
	Quoted *Money `json:"quoted,omitempty" doc:"The quote that the manager saw. If it has changed since, the refund is refused."`
	With   Method `json:"with,omitempty" doc:"The default is cash."`
	Reason Name   `json:"reason"`
}

// Check reports a refund that names neither a pack nor a member, or that would be paid into a wallet
// or as points.
func (r Refund) Check() error {
	if err := r.With.checkOutside("with"); err != nil || r.Pack != "" {
		return err
	}
	return r.Who.Check()
}

// Refunded is the result of [Refund].
type Refunded struct {
	Verdict
	Amount Money  `json:"amount"`
	With   Method `json:"with"`
	Quote  *Quote `json:"quote,omitempty" doc:"There is none if the price paid is unknown."`
	Reason Name   `json:"reason"`
}

// Taken implements [Receipt].
func (r Refunded) Taken() Money { return -r.Amount }

// Matches implements [Refillable].
func (r Refunded) Matches(lost Refunded) Match { return promised(r.Amount == lost.Amount) }
