package api

import "encoding/json"

// Calls that read the ledger.
var (
	GetVerdict = Call[VerdictQuery, json.RawMessage]{"GET", "/v1/operations/{id}"}
	GetDay     = Call[DayQuery, Page[DayRow]]{"GET", "/v1/days/{day}/redemptions"}
	GetAudit   = Call[After, Page[Change]]{"GET", "/v1/audit"}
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

	Service ServiceCode `json:"service,omitempty"`
	Staff   StaffCode   `json:"staff,omitempty" doc:"The cashier or the performer."`
	Source  Source      `json:"source,omitempty" enum:"desk,integration"`
	Mark    string      `json:"mark,omitempty" enum:"reversed,late,repeated,unverified"`
	Text    Name        `json:"q,omitempty" doc:"An order, or what finds a member."`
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
	Name       Name        `json:"name" pattern:"^"`
	Service    ServiceCode `json:"service"`
	Count      Visits      `json:"count"`
	Used       Visits      `json:"used" doc:"The visits that it took."`
	Remaining  *Visits     `json:"remaining,omitempty" doc:"What it left. A pass has none."`
	Value      Money       `json:"value" doc:"The share of the price paid that the redemption used."`
	Order      Order       `json:"order,omitempty"`
	Performer  StaffCode   `json:"performer,omitempty"`
	Late       bool        `json:"late,omitempty" doc:"It took over 10 minutes to reach HQ, or came after the day's close."`
	Doubtful   bool        `json:"doubtful_time,omitempty" doc:"Its desk had restarted while cut off, and could not know the time."`
	Repeated   bool        `json:"repeated,omitempty" doc:"A person chose to charge it in spite of an earlier one."`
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
