// Package ledger holds the mechanisms that every rule is made of: lots and
// their entries, claims, and counters. A rule reads a [Draft] and adds its
// [Effects] to it. Nothing here knows SQL, HTTP or the clock.
package ledger

import (
	"encoding/json"
	"fmt"
	"time"

	"example.com/punchcard/hq-server/api"
)

// Rows have integer ids. Zero means none.
type (
	OperationID int64
	LotID       int64
	MemberID    int64
	BranchID    int64
	ServiceID   int64
	TermsID     int64
	GoodsID     int64
	StaffID     int64
	TokenID     int64
)

// An Operation is one request under one key.
type Operation struct {
	ID       OperationID
	Key      api.Key
	Kind     api.Kind
	At       api.Instant // when it happened at the counter
	Received api.Instant
	Day      api.Day
	Branch   BranchID
	Refill   *Refill // nil unless this is a refill
	// NotBefore is set if the desk could not know the time, so that At is a guess. The operation
	// happened between NotBefore and Received.
	NotBefore api.Instant
	Actor
}

// A Refill is an operation that HQ accepted before it was restored.
type Refill struct {
	Verdict string // the one that was lost
}

// Verdict is the part that every result has, with this operation's key in it.
func (op Operation) Verdict() api.Verdict { return api.Verdict{ID: op.Key} }

// Saved is the result of an operation with nothing to report.
func (op Operation) Saved() api.Saved { return api.Saved{Verdict: op.Verdict()} }

// CheckTime refuses a time that only a wrong clock could have given.
func (op Operation) CheckTime() error {
	if op.At > op.Received.Add(5*time.Minute) || op.At < op.Received.Add(-35*24*time.Hour) {
		return api.NewProblem(api.ImplausibleTime, "at is more than 5 minutes ahead of HQ's clock, or more than 35 days behind")
	}
	return nil
}

// MayGive reports whether the operation may give something away. At a desk it must
// also give a reason. A program need not, since its token says which one it was.
func (op Operation) MayGive(reason api.Name) bool {
	return op.May(MayGive) && (reason != "" || op.Source != api.FromDesk)
}

// A Record is an operation with its verdict, as it is stored.
type Record struct {
	Operation
	Fingerprint []byte // empty if the key was cancelled before it came
	Status      int
	Body        string
	Member      MemberID
	Reverses    OperationID
}

// Result reads a record's verdict.
func Result[R any](record Record) (result R, err error) {
	if err := json.Unmarshal([]byte(record.Body), &result); err != nil {
		return result, fmt.Errorf("reading the verdict of %s: %w", record.Key, err)
	}
	return result, nil
}

// A Member is a customer, and the card that they were found by.
type Member struct {
	ID      MemberID
	Card    api.CardNumber
	Blocked api.Instant // when the card was blocked; zero if it is not
	HasPIN  bool
	Former  []MemberID // the records that were merged into this one
}

// A NewMember is one that the operation adds.
type NewMember struct {
	api.NewMember
	ID         MemberID
	Key        api.Key
	SearchKeys []string // what a search finds them by
	Version    OperationID
}

// A Redemption is a service that was performed and charged.
type Redemption struct {
	Operation OperationID
	Key       api.Key
	Member    MemberID
	Service   ServiceID
	Branch    BranchID
	Day       api.Day
	At        api.Instant
	Card      api.CardNumber
	Order     api.Order
	SureOrder bool       // the order came from a program, and was not typed at a desk
	Repeated  bool       // a person saw an earlier one, and chose to charge this too
	Visits    api.Visits // taken
	Value     api.Money
	Performer StaffID
}

// A Review waits for a manager of its branch.
type Review struct {
	Operation OperationID
	Branch    BranchID
	Details   *api.Review
}
