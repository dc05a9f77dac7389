package api

import "encoding/json"

// GetEvents reads every operation in commit order.
var GetEvents = Call[After, Page[Event]]{"GET", "/v1/operations"}

// Event is an operation and its verdict, in commit order.
type Event struct {
	Position    Cursor          `json:"position" doc:"Pass it as \"after\" to read what follows."`
	ID          Key             `json:"id"`
	Kind        Kind            `json:"kind"`
	At          Instant         `json:"at"`
	ReceivedAt  Instant         `json:"received_at"`
	BusinessDay Day             `json:"business_day"`
	Branch      BranchCode      `json:"branch,omitempty"`
	Status      int             `json:"status"`
	Verdict     json.RawMessage `json:"verdict"`
	Actor
}
