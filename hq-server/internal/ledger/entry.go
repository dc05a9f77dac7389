package ledger

import (
	"slices"

	"example.com/punchcard/hq-server/api"
)

// An Entry is one movement of one lot.
type Entry struct {
	Operation OperationID
	Lot       LotID
	Number    int // within the operation
	Line      int
	Cause     Cause
	Quantity  Quantity
	Value     api.Money
	LastDay   api.Day     // a pack's expiry as it was then, for the liability report
	Previous  OperationID // the lot's version before, which chains its entries without an index
}

// Cause is why a lot moved. A reversal's entries keep the cause of those that they undo.
type Cause string

// Causes that change what was issued.
const (
	Sold        Cause = "sold"
	Earned      Cause = "earned"
	Received    Cause = "received"
	Imported    Cause = "imported"
	Adjusted    Cause = "adjusted"
	Transferred Cause = "transferred"
	Shared      Cause = "shared"
	Expired     Cause = "expired"
)

// Causes that use what was issued, or move it about.
const (
	Used Cause = "used"
	// UsedBefore is what an imported lot had lost in the old system.
	UsedBefore Cause = "used_before"
	Refunded   Cause = "refunded"
	Held       Cause = "held"
	Captured   Cause = "captured"
	Released   Cause = "released"
	TimedOut   Cause = "timed_out"
	// Offset moves points to or from a shortfall.
	Offset Cause = "offset"
	// Redated comes in pairs: all of a lot leaves its old dates, and returns under the new.
	Redated Cause = "redated"
)

// Issuing lists the causes that change what was issued.
var Issuing = []Cause{Sold, Earned, Received, Imported, Adjusted, Transferred, Shared, Expired}

// Lasting reports whether no reversal touches the entry: it is what time did,
// whichever operation noticed it, or it has an explicit opposite.
func (e Entry) Lasting() bool {
	return slices.Contains([]Cause{Expired, Released, TimedOut, Offset, Redated}, e.Cause)
}

// Reversible reports whether reversing the entry's line undoes it.
func (e Entry) Reversible() bool { return e.Line >= 0 && !e.Lasting() }

// A Taking is money that changed hands for one line, by one way of paying.
type Taking struct {
	Operation OperationID
	Number    int // within the operation
	Line      int
	For       Purpose
	Count     api.Count // on a line's first taking only
	Method    api.Method
	Amount    api.Money // below zero when it was paid out
	Seller    StaffID
	SoldAt    BranchID // of what a refund paid back
}

// Purpose is what a taking was for.
type Purpose string

// The purposes.
const (
	ForPack    Purpose = "pack"
	ForService Purpose = "service"
	ForGoods   Purpose = "goods"
	ForTopUp   Purpose = "top_up"
	ForRefund  Purpose = "refund"
)
