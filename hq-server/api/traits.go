package api

// Traits are what HQ and the desk must know of a kind of operation, beside its rule.
type Traits struct {
	Entries  Entries
	UndoneBy Undoer
	// Issues says that each lot which the operation opens belongs to the operation's
	// own member and branch. Reconciliation then checks that it still does.
	Issues bool
	// Watched counts the operation as an adjustment on the watch list, because it
	// lets a member of staff give or take value by hand.
	Watched bool
	// Redating is what a statement calls the operation's change to a pack's dates.
	Redating string
}

// Entries says whether an accepted operation writes entries, that is, moves a lot.
type Entries int

// There is no default: a new operation must choose.
const (
	NoEntries Entries = iota + 1
	SometimesEntries
	// AlwaysEntries means that reconciliation reports any accepted operation of the kind that has no
	// entries.
	AlwaysEntries
)

// Undoer is the lowest rank that can reverse an operation.
type Undoer int

// There is no default: a new operation must choose.
const (
	// Nobody is for an operation that cannot be reversed. Either it moves nothing, or another
	// operation undoes it, as a resumption undoes a pause.
	Nobody Undoer = iota + 1
	// ItsCashier can undo it within [UndoWindow]. After that it takes a manager.
	ItsCashier
	// AManager is needed if making it took a manager, or if undoing it would undo
	// someone else's work, as with a change of service.
	AManager
)

// movesNothing is the traits of an operation that touches no lot and takes no money.
var movesNothing = Traits{Entries: NoEntries, UndoneBy: Nobody}

// A Correction is a request that is about an earlier operation. A desk sends the
// two in order, and reports them in one review if the earlier one is refused.
type Correction interface {
	// Corrects is the earlier operation, or empty if this request names none.
	Corrects() Key
}

// An Undoing is a correction after which the earlier operation no longer stands.
type Undoing interface{ Undoes() Key }

// A ReviewEnding is a request that can end a review.
type ReviewEnding interface {
	// Ends is the review, or empty if this request names none.
	Ends() Key
}

// A Receipt is a result that says how much money changed hands. Reconciliation compares that with the
// operation's takings.
type Receipt interface {
	// Taken is below zero if money was paid out.
	Taken() Money
}
