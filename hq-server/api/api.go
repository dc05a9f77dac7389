// Package api is what HQ and its callers say to each other: the wire types,
// their limits and the refusal codes. A request is the ledger's command, and
// its result is the stored verdict.
package api

// A Call is a route that is not an operation: it has no key and no verdict. A
// GET takes its request's fields from the path and the query string.
type Call[Request, Result any] struct{ Method, Path string }

// Nothing is the request of a call that needs none.
type Nothing struct{}

// The headers that Punchcard adds to HTTP.
const (
	KeyHeader      = "Idempotency-Key"
	ReplayedHeader = "Idempotent-Replayed"
	StaffHeader    = "Punchcard-Staff"
	ApproverHeader = "Punchcard-Approver"
)

// Verdict is the part that all results share.
type Verdict struct {
	ID        Key  `json:"id"`
	Duplicate bool `json:"duplicate,omitempty" doc:"The order was already charged under another key; nothing was taken now."`
	Original  Key  `json:"original,omitempty" doc:"The operation that a duplicate repeats."`
}

// IsDuplicate reports whether the result repeats an earlier operation's.
func (v Verdict) IsDuplicate() bool { return v.Duplicate }

// When lets a request say when it happened at the counter.
type When struct {
	At *Instant `json:"at,omitempty" doc:"When it happened at the counter. The default is its arrival."`
}

// Happened returns the request's own time, if it gave one.
func (w When) Happened() *Instant { return w.At }

// Where names the branch at which a request happened.
type Where struct {
	Branch BranchCode `json:"branch"`
}

// Place returns the request's branch.
func (w Where) Place() BranchCode { return w.Branch }

// Who names a member by card or by id. If both are given, the id is used. That matters when a desk
// queues a new member and then a sale to her: if HQ refuses the member because her card number is
// taken, the sale must not go to the stranger who has that number.
type Who struct {
	Card   CardNumber `json:"card,omitempty"`
	Member Key        `json:"member,omitempty" doc:"The id of the operation that made the member."`
}

// Check reports a request that names nobody.
func (w Who) Check() error {
	if w.Card == "" && w.Member == "" {
		return BadField("card", "is required")
	}
	return nil
}

// After asks for the page that follows a cursor.
type After struct {
	After Cursor `json:"after,omitempty"`
}

// A Page is part of a list. Pass Next as "after" for the rest.
type Page[Item any] struct {
	Items []Item `json:"items"`
	Next  Cursor `json:"next,omitempty"`
}
