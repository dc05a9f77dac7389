package api

import "encoding/json"

// Calls that read the ledger.
var (
	GetVerdict        = Call[VerdictQuery, json.RawMessage]{"GET", "/v1/operations/{id}"}
	GetDay            = Call[DayQuery, Page[DayRow]]{"GET", "/v1/days/{day}/redemptions"}
	GetAudit          = Call[After, Page[Change]]{"GET", "/v1/audit"}
	GetReconciliation = Call[Nothing, Reconciliation]{"GET", "/v1/reconciliation"}
)

// VerdictQuery names an operation.
type VerdictQuery struct {
	ID Key `json:"id"`
}

// DayQuery asks for a page of a business day's redemptions, in the order in
// which HQ accepted them.
type DayQuery struct {
	After  Cursor     `json:"after,omitempty"`
	Day    Day        `json:"day"`
	Branch BranchCode `json:"branch,omitempty" doc:"The default is the caller's own, or all if it has none."`
	First  string     `json:"first,omitempty" enum:"oldest,newest"`
}

// Source is the kind of caller that made an operation.
type Source string

// The sources. The owner's token counts as an integration.
const (
	FromDesk        Source = "desk"
	FromIntegration Source = "integration"
)

// Actor is who made an operation.
type Actor struct {
	Source     Source    `json:"source"`
	Token      TokenName `json:"token,omitempty" doc:"The desk or token. Empty for a command run on the database itself."`
	Staff      StaffCode `json:"staff,omitempty"`
	Approver   StaffCode `json:"approver,omitempty"`
	Unverified bool      `json:"unverified,omitempty" doc:"Nobody had signed in with a PIN."`
}

// DayRow is one accepted redemption in a day's list.
type DayRow struct {
	ID         Key         `json:"id"`
	At         Instant     `json:"at"`
	Branch     BranchCode  `json:"branch"`
	Card       CardNumber  `json:"card"`
	Name       Name        `json:"name"`
	Service    ServiceCode `json:"service"`
	Count      Visits      `json:"count"`
	Value      Money       `json:"value" doc:"The share of the price paid that the redemption used."`
	Order      Order       `json:"order,omitempty"`
	Performer  StaffCode   `json:"performer,omitempty"`
	Reversed   bool        `json:"reversed"`
	ReversedBy *Actor      `json:"reversed_by,omitempty"`
	Actor
}

// Change is one line of the audit trail.
type Change struct {
	ID      Key             `json:"id"`
	Kind    Kind            `json:"kind"`
	At      Instant         `json:"at"`
	Address string          `json:"address,omitempty" doc:"The network address that the request came from."`
	Before  json.RawMessage `json:"before"`
	After   json.RawMessage `json:"after"`
	Actor
}

// Reconciliation lists where the books disagree with their entries.
type Reconciliation struct {
	Differences []Difference `json:"differences"`
}

// A Difference is one stored figure that its entries do not add up to.
type Difference struct {
	Figure   string `json:"figure"`
	Subject  string `json:"subject"`
	Stored   int64  `json:"stored"`
	Computed int64  `json:"computed"`
}
