package api

import (
	"net/http"
	"time"
)

// GetRecovery says what HQ still waits for after a restore.
var GetRecovery = Call[Nothing, Recovery]{"GET", "/v1/recovery"}

// RecoverySteps is how the owner has HQ stop waiting for a desk, or confirms a token.
var RecoverySteps = operation[RecoveryStep, Saved]("recovery-steps", movesNothing)

// The faults of an HQ that has been restored.
var (
	Recovering = fault(
		"recovering", http.StatusServiceUnavailable, "HQ was restored, and is listening to its desks first: send the same request again.",
	)
	Suspended = fault(
		"suspended",
		http.StatusServiceUnavailable,
		"HQ was restored, and the owner has yet to confirm this token: send the same request again.",
	)
)

// The codes of the reviews that HQ opens when it audits its own ledger.
const (
	ChargedTwice    Code = "charged_twice"
	UsedWhenBlocked Code = "used_when_blocked"
)

const (
	// RecoverFor is the longest that HQ keeps new operations waiting after a restore.
	RecoverFor = 2 * time.Hour
	// RefillsWaitFor is the longest that a refill waits for what it depends on.
	RefillsWaitFor = 3 * 24 * time.Hour
)

// Recovery is what is left to do after a restore. It is empty if there is nothing.
type Recovery struct {
	Recovering bool          `json:"recovering" doc:"New operations on members and their value get no verdict."`
	Until      Instant       `json:"until,omitempty" doc:"When HQ will go on by itself. The wait starts when HQ is first served."`
	Awaited    []AwaitedDesk `json:"awaited" doc:"The desks that have not given their work back."`
	Suspended  []TokenName   `json:"suspended" doc:"The integrations' tokens that the owner has yet to confirm."`
	Waiting    Count         `json:"waiting_refills" doc:"Operations of desks that depend on something that has not come back."`
}

// Done reports that there is nothing left to do.
func (r Recovery) Done() bool { return len(r.Awaited) == 0 && len(r.Suspended) == 0 && r.Waiting == 0 }

// An AwaitedDesk may hold work that the ledger has lost.
type AwaitedDesk struct {
	Name    TokenName  `json:"name"`
	Branch  BranchCode `json:"branch"`
	Unknown bool       `json:"unknown,omitempty" doc:"It was enrolled after the backup, and needs a new enrolment code."`
	Revoked bool       `json:"revoked,omitempty" doc:"It was revoked after the backup, so it can report only if it is enrolled again."`
	Skipped bool       `json:"skipped,omitempty" doc:"The owner has gone on without it."`
}

// HoldsUp reports whether new operations must wait for this desk. A revoked or skipped desk is still
// listed, but HQ goes on without it.
func (d AwaitedDesk) HoldsUp() bool { return !d.Revoked && !d.Skipped }

// A RecoveryStep is the owner's answer to what HQ waits for.
type RecoveryStep struct {
	Without []TokenName `json:"without,omitempty" maxItems:"1000" doc:"Go on without these desks. They can still refill later."`
	Confirm []TokenName `json:"confirm,omitempty" maxItems:"1000" doc:"These tokens were not revoked or rotated since the backup."`
	GiveUp  bool        `json:"give_up,omitempty" doc:"Nothing more will come. The waiting refills go to review, and the desks that HQ has gone on without are forgotten."`
}

// Check reports a step that says nothing.
func (s RecoveryStep) Check() error {
	if len(s.Without) == 0 && len(s.Confirm) == 0 && !s.GiveUp {
		return BadField("without", "or confirm, or give_up, is required")
	}
	return nil
}
