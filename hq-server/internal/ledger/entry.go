package ledger

import "example.com/punchcard/hq-server/api"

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

// Lasting reports whether no reversal touches the entry.
func (e Entry) Lasting() bool { return e.Cause.Traits().Lasting }

// Reversible reports whether reversing the entry's line undoes it.
func (e Entry) Reversible() bool { return e.Line >= 0 && !e.Lasting() }

// Cause is why a lot moved. A reversal's entries keep the cause of those that they undo.
type Cause string

// The causes.
var (
	Sold        = causes.declare("sold", CauseTraits{Row: SoldRow, Issuing: true})
	Earned      = causes.declare("earned", CauseTraits{Row: SoldRow, Issuing: true})
	Received    = causes.declare("received", CauseTraits{Row: AdjustedRow, Issuing: true})
	Imported    = causes.declare("imported", CauseTraits{Row: ImportedRow, Issuing: true})
	Adjusted    = causes.declare("adjusted", CauseTraits{Row: AdjustedRow, Issuing: true})
	Transferred = causes.declare("transferred", CauseTraits{Row: AdjustedRow, Issuing: true, Conserving: true})
	Shared      = causes.declare("shared", CauseTraits{Row: AdjustedRow, Issuing: true})
	Expired     = causes.declare("expired", CauseTraits{Row: ExpiredRow, Issuing: true, Lasting: true})

	Used     = causes.declare("used", CauseTraits{Row: UsedRow})
	Refunded = causes.declare("refunded", CauseTraits{Row: RefundedRow})
	Held     = causes.declare("held", CauseTraits{Row: AdjustedRow, Conserving: true})
	Captured = causes.declare("captured", CauseTraits{Row: UsedRow})
	Released = causes.declare("released", CauseTraits{Row: AdjustedRow, Conserving: true, Lasting: true})
	TimedOut = causes.declare("timed_out", CauseTraits{Row: AdjustedRow, Conserving: true, Lasting: true})
	// UsedBefore is what had been used of an imported lot in the old system.
	UsedBefore = causes.declare("used_before", CauseTraits{Row: ImportedRow})
	// Offset moves points to or from a shortfall.
	Offset = causes.declare("offset", CauseTraits{Row: AdjustedRow, Conserving: true, Lasting: true})
	// Redated comes in pairs: all of a lot leaves its old dates, and returns under the new.
	Redated = causes.declare("redated", CauseTraits{Row: AdjustedRow, Conserving: true, Lasting: true})
)

// CauseTraits are what the ledger and the books must know of a cause.
type CauseTraits struct {
	// Row is where the liability report counts the entries.
	Row LiabilityRow
	// Issuing says that the entries also change what the lot would hold had none of it been used.
	Issuing bool
	// Conserving says that what one lot loses, another gains in the same operation.
	// Reconciliation checks that.
	Conserving bool
	// Lasting says that no reversal undoes the entries. Either time caused them, as with expiry, and
	// the operation only happened to write them; or another operation undoes them, as a resumption
	// undoes a pause.
	Lasting bool
}

// A LiabilityRow is one of the liability report's movements.
type LiabilityRow string

// The rows that causes go in.
const (
	SoldRow     LiabilityRow = "sold"
	ImportedRow LiabilityRow = "imported"
	AdjustedRow LiabilityRow = "adjusted"
	UsedRow     LiabilityRow = "used"
	RefundedRow LiabilityRow = "refunded"
	ExpiredRow  LiabilityRow = "expired"
)

var causes = declared[Cause, CauseTraits]{}

// Traits is zero for a cause that was never declared.
func (c Cause) Traits() CauseTraits { return causes[c] }

// Causes lists every cause.
func Causes() []Cause { return causes.all() }

// CausesWhere lists the causes whose traits pass a test.
func CausesWhere(wanted func(CauseTraits) bool) []Cause { return causes.where(wanted) }
