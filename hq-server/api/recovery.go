package api

import "net/http"

// Calls by which desks give a restored HQ back what it has lost.
var (
	RollCalls = Call[RollCall, Roll]{"POST", "/v1/roll-calls"}
	Refills   = Call[Refill, Refilled]{"POST", "/v1/refills"}
)

// The codes of refills.
var (
	NotRefilled   = refusal("not_refilled", "This was accepted before HQ was restored, and would not come to the same now.")
	AwaitingDesks = fault(
		"awaiting_desks", http.StatusTooEarly, "A refill depends on something that another desk may hold: send it again later.",
	)
	WrongSeal = fault("wrong_seal", http.StatusForbidden, "This chain's HQ never gave that verdict to that request.")
)

// A Seal is HQ's signature on one request and its verdict.
type Seal string

// SealHeader carries the seal of each verdict that is given to a desk.
const SealHeader = "Punchcard-Seal"

// A Mark is an operation as one history of the ledger has it. A ledger that
// holds the mark holds everything that was before it.
type Mark struct {
	Position   Cursor  `json:"position"`
	ID         Key     `json:"id"`
	ReceivedAt Instant `json:"received_at"`
}

// MaxRoll is how many keys one roll call may name.
const MaxRoll = 1000

// A RollCall asks whether HQ still has what it has told a desk.
type RollCall struct {
	Since *Mark `json:"since,omitempty" doc:"The last roll call's mark."`
	Keys  []Key `json:"keys,omitempty" maxItems:"1000" doc:"Verdicts that this mark does not vouch for."`
	Tried bool  `json:"tried,omitempty" doc:"Since the last roll call, the desk has offered all that HQ lacked."`
}

// Roll is the answer to a [RollCall].
type Roll struct {
	Mark     *Mark `json:"mark,omitempty" doc:"Where the ledger ends."`
	WentBack bool  `json:"went_back,omitempty" doc:"The ledger no longer holds the mark that was sent."`
	Missing  []Key `json:"missing,omitempty"`
	Awaited  bool  `json:"awaited,omitempty" doc:"Some refill waits for the desks: call again soon."`
}

// A Refill is an operation, to the byte, with the verdict that it had.
type Refill struct {
	ID      Key    `json:"id"`
	Kind    Kind   `json:"kind" maxLength:"64"`
	Request string `json:"request"`
	Verdict string `json:"verdict"`
	Seal    Seal   `json:"seal" maxLength:"4096"`
}

// Refilled is the verdict that the operation has now.
type Refilled struct {
	Status  int    `json:"status"`
	Verdict string `json:"verdict"`
	Seal    Seal   `json:"seal"`
}
