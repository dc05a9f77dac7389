package api

import "time"

// Operations that move value.
var (
	Sales          = Route[Sell, Sale]{"sales"}
	Redemptions    = Route[Redeem, Redemption]{"redemptions"}
	Reversals      = Route[Reverse, Reversal]{"reversals"}
	ServiceChanges = Route[ChangeService, Redemption]{"service-changes"}
)

// Performers names who performed a redemption's service.
var Performers = Route[NamePerformer, PerformerNamed]{"performers"}

const (
	// RepeatWindow is how close two redemptions of one service must be for the
	// second to be taken for a repeat.
	RepeatWindow = 3 * time.Hour
	// UndoWindow is how long a cashier may undo their own operation.
	UndoWindow = 10 * time.Minute
)

// Sell sells packs to a member, all or nothing.
type Sell struct {
	Who
	Where
	When
	Lines   []SaleLine `json:"lines" minItems:"1" maxItems:"50" nullable:"false"`
	Pay     []Payment  `json:"pay,omitempty" maxItems:"10" doc:"The default is cash in full."`
	Reason  Name       `json:"reason,omitempty" doc:"Why a price is below list."`
	Offline bool       `json:"offline,omitempty" doc:"A desk took the money while HQ was out of reach."`
}

// A SaleLine is some packs of one product.
type SaleLine struct {
	Product ProductCode `json:"product"`
	Version Version     `json:"version,omitempty" doc:"The terms that the member was shown. The default is the current ones."`
	Count   int         `json:"count,omitempty" minimum:"1" maximum:"20"`
	Price   *Money      `json:"price,omitempty" doc:"The price of each. The default is the list price."`
}

// A Payment is money taken outside the ledger: recorded, not processed.
type Payment struct {
	With   Method `json:"with"`
	Amount Money  `json:"amount"`
}

// Method is a way to pay.
type Method string

// Methods lists the ways to pay, the default first.
var Methods = []Method{"cash", "card", "wechat", "alipay", "voucher"}

// Sale is the result of [Sell].
type Sale struct {
	Verdict
	Total       Money     `json:"total"`
	Pay         []Payment `json:"pay"`
	Packs       []Pack    `json:"packs"`
	BusinessDay Day       `json:"business_day"`
	Unapproved  Money     `json:"unapproved_discount,omitempty" doc:"What a desk gave away offline without a manager."`
}

// Redeem uses visits.
type Redeem struct {
	Who
	Where
	When
	Service   ServiceCode `json:"service"`
	Order     Order       `json:"order,omitempty"`
	Count     Visits      `json:"count,omitempty" minimum:"1"`
	Pack      PackID      `json:"pack,omitempty" doc:"The default is the pack that expires first."`
	Again     []Key       `json:"again,omitempty" maxItems:"1000" doc:"The earlier redemptions that a person saw, and chose to charge in spite of."`
	Performer StaffCode   `json:"performer,omitempty"`
}

// Visits is how many visits the request takes.
func (r Redeem) Visits() Visits { return max(r.Count, 1) }

// Redemption is the result of [Redeem].
type Redemption struct {
	Verdict
	Service     ServiceCode `json:"service"`
	Branch      BranchCode  `json:"branch"`
	At          Instant     `json:"at"`
	BusinessDay Day         `json:"business_day"`
	Count       Visits      `json:"count"`
	Pack        PackID      `json:"pack"`
	Remaining   *Visits     `json:"remaining,omitempty" doc:"What is left of the item that paid. An unlimited pass has none."`
	OtherPacks  Visits      `json:"other_packs,omitempty" doc:"Visits for this service on the member's other valid items."`
}

// Reverse undoes an operation that moved value.
type Reverse struct {
	When
	Operation Key  `json:"operation"`
	Reason    Name `json:"reason"`
}

// Reversal is the result of [Reverse].
type Reversal struct {
	Verdict
	Operation   Key     `json:"operation"`
	Reason      Name    `json:"reason"`
	BusinessDay Day     `json:"business_day"`
	Cancelled   bool    `json:"cancelled,omitempty" doc:"HQ had not seen the operation, and will refuse it when it comes."`
	Remaining   *Visits `json:"remaining,omitempty" doc:"What the items that got visits back now hold."`
}

// ChangeService replaces a redemption with one of another service, all or nothing.
type ChangeService struct {
	When
	Operation Key         `json:"operation"`
	Service   ServiceCode `json:"service"`
	Again     []Key       `json:"again,omitempty" maxItems:"1000"`
}

// NamePerformer says who performed a redemption's service.
type NamePerformer struct {
	When
	Operation Key       `json:"operation"`
	Performer StaffCode `json:"performer"`
}

// PerformerNamed is the result of [NamePerformer].
type PerformerNamed struct {
	Verdict
	NamePerformer
}
