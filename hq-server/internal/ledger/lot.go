package ledger

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
)

// Quantity is a number of a lot's units.
type Quantity int64

// A Ref is the public name of some lots: a pack's id, a coupon's code, or the
// key of a top-up, an earning or a hold.
type Ref string

// Unknowns is the facts that an old system could not give about an imported lot.
type Unknowns int

// A lot may have both.
const (
	PaidUnknown Unknowns = 1 << iota
	IssuedUnknown
)

// A Lot is something that can run out.
type Lot struct {
	ID        LotID
	Operation OperationID // the one that opened it
	Kind      LotKind
	Member    MemberID
	Ref       Ref
	Terms     TermsID // a pack's product, or a coupon's batch
	Item      int
	Free      bool     // visits that were given, not sold
	Parent    LotID    // the lot that a held one came from
	Branch    BranchID // that sold it; zero if that is unknown
	Seller    StaffID
	SoldOn    api.Day
	ListPrice api.Money // of one unit, at the sale
	Unknowns  Unknowns

	FirstDay api.Day // both days are empty if it never expires, or waits for its first use
	LastDay  api.Day
	Paused   api.Instant
	Due      api.Instant // when a hold times out or points expire, for the sweeper
	Closed   bool

	// Issued and Paid are the quantity and the value that it would hold had none of it been used.
	Issued Quantity
	Paid   api.Money
	Balance
}

// A Balance is the part of a lot that using it changes.
type Balance struct {
	Remaining Quantity
	Value     api.Money
	Version   OperationID // the last that changed the lot
}

// Used is how much of the lot has been used or is held.
func (l Lot) Used() Quantity { return l.Issued - l.Remaining }

// InPack reports whether the lot is an item of a pack, or an item's free visits.
func (l Lot) InPack() bool { return l.Kind == Visits || l.Kind == Pass }

// Live reports whether the lot is loaded with its member. A top-up or an earning that is all spent is
// not, so that the list does not grow with every sale.
func (l Lot) Live() bool { return !l.Closed && (l.Remaining != 0 || l.Kind.Traits().LiveWhenEmpty) }

// Expiry is the lot's last day. It is empty if the lot has none, or is paused.
func (l Lot) Expiry() api.Day {
	if l.Paused != 0 {
		return ""
	}
	return l.LastDay
}

// Expired reports whether the lot's last day is past.
func (l Lot) Expired(day api.Day) bool { return l.Expiry() != "" && day > l.LastDay }

// valueOf is the value that goes with some of the lot. What stays behind is its exact share of the
// price paid, rounded once, so rounding never piles up: three visits for 100.00 go at 33.33, 33.34 and
// 33.33. Using a pass takes no value: it keeps all of it until it ends.
func (l Lot) valueOf(quantity Quantity) api.Money {
	if l.Kind == Pass {
		return 0
	}
	value := max(0, l.Value-Portion(l.Paid, l.Remaining-quantity, l.Issued))
	if l.Kind == Money {
		return min(value, api.Money(quantity)) // no more cash can go than is spent
	}
	return value
}

// ByExpiry orders lots as they are spent: the first to expire, then the oldest.
func ByExpiry(a, b Lot) int {
	const never = "9999-12-31"
	return cmp.Or(cmp.Compare(cmp.Or(a.LastDay, never), cmp.Or(b.LastDay, never)), cmp.Compare(a.ID, b.ID))
}

// Sum is what some lots hold together.
func Sum(lots []Lot) (remaining Quantity) {
	for _, lot := range lots {
		remaining += lot.Remaining
	}
	return remaining
}
