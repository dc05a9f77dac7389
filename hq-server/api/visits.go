package api

import (
	"slices"
	"time"
)

// Operations that use visits, and the one that undoes any operation.
var (
	Redemptions    = operation[Redeem, Redemption]("redemptions", Traits{Entries: AlwaysEntries, UndoneBy: ItsCashier})
	Reversals      = operation[Reverse, Reversal]("reversals", Traits{Entries: SometimesEntries, UndoneBy: Nobody})
	ServiceChanges = operation[ChangeService, Redemption]("service-changes", Traits{Entries: AlwaysEntries, UndoneBy: AManager})
)

// Performers names who performed a redemption's service.
var Performers = operation[NamePerformer, PerformerNamed]("performers", movesNothing)

const (
	// RepeatWindow is how close two redemptions of one service must be for the
	// second to be taken for a repeat.
	RepeatWindow = 3 * time.Hour
	// UndoWindow is how long a cashier may undo their own operation.
	UndoWindow = 10 * time.Minute
	// LateAfter is how long an operation may take to reach HQ before it is marked late.
	LateAfter = 10 * time.Minute
)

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

// Visits is how many times the service was performed.
func (r Redeem) Visits() Visits { return max(r.Count, 1) }

// Redemption is the result of [Redeem].
type Redemption struct {
	Verdict
	Service     ServiceCode `json:"service"`
	Branch      BranchCode  `json:"branch"`
	At          Instant     `json:"at"`
	BusinessDay Day         `json:"business_day"`
	Count       Visits      `json:"count"`
	Used        Visits      `json:"used,omitempty" doc:"The visits taken, if the service costs more than one."`
	Pack        PackID      `json:"pack,omitempty" doc:"An order that a sale paid for has none."`
	Remaining   *Visits     `json:"remaining,omitempty" doc:"What is left of the item that paid. An unlimited pass has none."`
	OtherPacks  Visits      `json:"other_packs,omitempty" doc:"Visits for this service on the member's other valid items."`
}

// Matches implements [Refillable].
func (r Redemption) Matches(lost Redemption) Match { return preferred(r.Pack == lost.Pack) }

// Reverse undoes an operation that moved value.
type Reverse struct {
	When
	Operation Key   `json:"operation"`
	Lines     []int `json:"lines,omitempty" maxItems:"50" uniqueItems:"true" doc:"Of a sale, counted from 1. The default is all that still stand."`
	Reason    Name  `json:"reason"`
	Review    Key   `json:"review,omitempty" doc:"A review that this reversal ends, such as that of a double charge."`
}

// Corrects implements [Correction].
func (r Reverse) Corrects() Key { return r.Operation }

// Undoes implements [Undoing].
func (r Reverse) Undoes() Key { return r.Operation }

// Ends implements [ReviewEnding].
func (r Reverse) Ends() Key { return r.Review }

// Reversal is the result of [Reverse].
type Reversal struct {
	Verdict
	Operation   Key       `json:"operation"`
	Reason      Name      `json:"reason"`
	BusinessDay Day       `json:"business_day"`
	Cancelled   bool      `json:"cancelled,omitempty" doc:"HQ had not seen the operation, and will refuse it when it comes."`
	Remaining   *Visits   `json:"remaining,omitempty" doc:"What the items that got visits back now hold."`
	GiveBack    []Payment `json:"give_back,omitempty" doc:"What goes back to the member. All but wallet and points is for the cashier to hand over."`
}

// Matches implements [Refillable].
func (r Reversal) Matches(lost Reversal) Match {
	match := min(promised(slices.Equal(r.GiveBack, lost.GiveBack)), preferred(r.Cancelled == lost.Cancelled))
	if r.Cancelled {
		// The operation that this undid has not been refilled yet, so this reversal now cancels it.
		// The member ends up the same as if it had been made and then reversed.
		return max(match, KeepsPromise)
	}
	return match
}

// ChangeService replaces a redemption with one of another service, all or nothing.
type ChangeService struct {
	When
	Operation Key         `json:"operation"`
	Service   ServiceCode `json:"service"`
	Again     []Key       `json:"again,omitempty" maxItems:"1000"`
}

// Corrects implements [Correction].
func (c ChangeService) Corrects() Key { return c.Operation }

// Undoes implements [Undoing].
func (c ChangeService) Undoes() Key { return c.Operation }

// NamePerformer says who performed a redemption's service.
type NamePerformer struct {
	When
	Operation Key       `json:"operation"`
	Performer StaffCode `json:"performer"`
}

// Corrects implements [Correction].
func (n NamePerformer) Corrects() Key { return n.Operation }

// PerformerNamed is the result of [NamePerformer].
type PerformerNamed struct {
	Verdict
	NamePerformer
}

// Matches implements [Refillable].
func (PerformerNamed) Matches(PerformerNamed) Match { return SameAsLost }
