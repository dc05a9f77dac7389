package api

import "net/http"

// Calls by which desks give a restored HQ back what it has lost.
var (
	RollCalls     = Call[RollCall, Roll]{"POST", "/v1/roll-calls"}
	Refills       = Call[Refill, Refilled]{"POST", "/v1/refills"}
	WordExchanges = Call[Word, Word]{"POST", "/v1/word-exchanges"}
)

// The codes of refills.
var (
	NotRefilled   = refusal("not_refilled", "This was accepted before HQ was restored, and would not come to the same now.")
	AwaitingDesks = fault(
		"awaiting_desks", http.StatusTooEarly, "A refill depends on something that has not come back yet: send it again later.",
	)
	WrongSeal = fault("wrong_seal", http.StatusForbidden, "This chain's HQ never gave that verdict to that request.")
)

// A Seal is HQ's signature on something that it told a desk.
type Seal string

// SealHeader carries the seal of each verdict that is given to a desk.
const SealHeader = "Punchcard-Seal"

// A Mark names one operation by its position, key and time of arrival. If the ledger still has that
// operation at that position, it has also kept all the operations before it.
type Mark struct {
	Position   Cursor  `json:"position"`
	ID         Key     `json:"id"`
	ReceivedAt Instant `json:"received_at"`
	Seal       Seal    `json:"seal,omitempty" maxLength:"64"`
}

// MaxRoll is how many keys one roll call may name.
const MaxRoll = 1000

// A RollCall asks whether HQ still has what it has told a desk.
type RollCall struct {
	Since *Mark `json:"since,omitempty" doc:"The last roll call's mark."`
	Keys  []Key `json:"keys,omitempty" maxItems:"1000" doc:"Verdicts that this mark does not vouch for."`
	Tried bool  `json:"tried,omitempty" doc:"Since the last roll call, the desk has offered all that HQ lacked."`
	Last  bool  `json:"last,omitempty" doc:"If HQ has these keys too, it has all that the desk has."`
}

// Roll is the answer to a [RollCall].
type Roll struct {
	Mark       *Mark `json:"mark,omitempty" doc:"Where the ledger ends."`
	WentBack   bool  `json:"went_back,omitempty" doc:"The ledger no longer holds the mark that was sent."`
	Missing    []Key `json:"missing,omitempty"`
	Recovering bool  `json:"recovering,omitempty" doc:"HQ waits for its desks: call again soon."`
}

// A Refill is an operation that HQ lost in a restore: the request's exact bytes, and the verdict that
// it had.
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

// A Word is a copy of HQ's tokens, desks and staff, encrypted so that only HQ can read or change it. A
// desk keeps the latest, and hands it back for a new one. That is how a restored HQ learns whose
// access it has taken away since the backup.
type Word struct {
	Locked  []byte  `json:"locked,omitempty"`
	Edition Edition `json:"edition,omitempty" doc:"A word is out of date when the pulse has another edition."`
}
