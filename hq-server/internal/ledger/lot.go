package ledger

import (
	"cmp"
	"math/big"

	"example.com/punchcard/hq-server/api"
)

// Quantity is a number of a lot's units.
type Quantity int64

// A Lot is something that can run out, such as one item of a pack.
type Lot struct {
	ID        LotID
	Operation OperationID // the one that opened it
	Member    MemberID
	Pack      api.PackID
	Terms     TermsID
	Item      int
	FirstDay  api.Day // both days are empty if it is valid for ever
	LastDay   api.Day
	Issued    Quantity // zero if it is unlimited
	Paid      api.Money
	ListPrice api.Money // of one unit, at the sale

	Remaining Quantity // an unlimited lot counts its uses below zero
	Value     api.Money
	Closed    bool
	Version   OperationID // the last that changed it
}

// Unlimited reports whether the lot can never run out.
func (l Lot) Unlimited() bool { return l.Issued == 0 }

// Expired reports whether the lot's last day is past.
func (l Lot) Expired(day api.Day) bool { return l.LastDay != "" && day > l.LastDay }

// ValidOn reports whether the day is within the lot's validity.
func (l Lot) ValidOn(day api.Day) bool { return day >= l.FirstDay && !l.Expired(day) }

// Available is as much of the wanted quantity as the lot holds.
func (l Lot) Available(wanted Quantity) Quantity {
	if l.Unlimited() {
		return wanted
	}
	return min(wanted, l.Remaining)
}

// Take is the entry that uses some of the lot. It takes an even share of the
// value that is left, so the last unit takes the rounding and all add up to
// what was paid. An unlimited lot's value goes with time, not with use.
func (l Lot) Take(quantity Quantity) Entry {
	entry := Entry{Lot: l.ID, Quantity: -quantity}
	if !l.Unlimited() {
		entry.Value = -Share(l.Value, big.NewInt(int64(quantity)), big.NewInt(int64(l.Remaining)))
	}
	return entry
}

func (l *Lot) move(entry Entry) {
	l.Remaining += entry.Quantity
	l.Value += entry.Value
}

// ByExpiry orders lots as they are spent: the first to expire, then the oldest.
func ByExpiry(a, b Lot) int {
	const never = "9999-12-31"
	return cmp.Or(cmp.Compare(cmp.Or(a.LastDay, never), cmp.Or(b.LastDay, never)), cmp.Compare(a.ID, b.ID))
}

// Share is amount × part ÷ whole, rounded down. The product can pass 64 bits.
func Share(amount api.Money, part, whole *big.Int) api.Money {
	share := big.NewInt(int64(amount))
	return api.Money(share.Quo(share.Mul(share, part), whole).Int64())
}

// An Entry is one movement of one lot.
type Entry struct {
	Operation OperationID
	Line      int
	Lot       LotID
	Quantity  Quantity
	Value     api.Money
}
