package api

// Operations on reviews. A review ends once: by a charge, by a resolution, or by
// a sale, top-up or reversal that names it.
var (
	Reviews       = operation[Review, Saved]("reviews", movesNothing)
	ReviewCharges = operation[ChargeReview, Redemption]("review-charges", Traits{Entries: AlwaysEntries, UndoneBy: AManager})
	Resolutions   = operation[Resolve, Resolution]("review-resolutions", Traits{Entries: NoEntries, UndoneBy: AManager})
)

// NothingToComplete refuses a sale or a top-up that names a review which it cannot end.
var NothingToComplete = refusal("nothing_to_complete", "That review is not of a sale or top-up that is still to be posted at this branch.")

// ChargedOnce refuses to reverse one charge of a double charge when the other has been reversed
// already.
var ChargedOnce = refusal("charged_once", "The other charge of that review has been reversed, so this is the only one.")

// GetReviews lists the open reviews, oldest first.
var GetReviews = Call[ReviewQuery, Page[OpenReview]]{"GET", "/v1/reviews"}

// ReviewQuery asks for a page of a branch's open reviews.
type ReviewQuery struct {
	After  Cursor     `json:"after,omitempty"`
	Branch BranchCode `json:"branch,omitempty" doc:"The default is the caller's own, or all if it has none."`
}

// A Review is something that went wrong after the member had left.
type Review struct {
	Operation Key        `json:"operation"`
	Kind      Kind       `json:"kind" maxLength:"64"`
	Happened  Instant    `json:"happened"`
	Card      CardNumber `json:"card,omitempty" pattern:"^" maxLength:"1000" doc:"As it was sent, which may be what was wrong."`
	Name      Name       `json:"name,omitempty" pattern:"^"`
	Staff     StaffCode  `json:"staff,omitempty"`
	Request   string     `json:"request" maxLength:"65536" doc:"The operation's body, as JSON text."`
	Problem   Problem    `json:"problem"`
	Undone    bool       `json:"undone,omitempty" doc:"The cashier had queued its undo."`
}

// ReviewKey is the key under which a desk reports an operation for review. It is made from that
// operation's key, so a desk that reports it again, as after a crash, opens no second review.
func ReviewKey(operation Key) Key { return operation + ":review" }

// OpenReview is a review that waits for a manager.
type OpenReview struct {
	ID     Key        `json:"id"`
	Branch BranchCode `json:"branch"`
	Desk   TokenName  `json:"desk,omitempty"`
	Phone  Phone      `json:"phone,omitempty"`
	Review
}

// ChargeReview ends a review by redeeming visits, if the redemption is accepted.
type ChargeReview struct {
	Redeem
	Review Key `json:"review"`
}

// Ends implements [ReviewEnding].
func (c ChargeReview) Ends() Key { return c.Review }

// checkCompletes requires "at" of a request that completes a review. The default would be now, and
// money that was taken days ago would then count in today's till.
func (w When) checkCompletes(review Key) error {
	if review != "" && w.At == nil {
		return BadField("at", "is required to complete a review")
	}
	return nil
}

// Ending is how a review ended without a charge.
type Ending string

// The endings.
const (
	AlreadySettled Ending = "already_settled"
	OtherPayment   Ending = "other_payment"
	WrittenOff     Ending = "written_off"
)

// Resolve ends a review without a charge.
type Resolve struct {
	When
	Review Key      `json:"review"`
	As     Ending   `json:"as" enum:"already_settled,other_payment,written_off"`
	Reason Name     `json:"reason,omitempty"`
	Paid   *Payment `json:"paid,omitempty"`
}

// Ends implements [ReviewEnding].
func (r Resolve) Ends() Key { return r.Review }

// Check reports a write-off without a reason, or a payment that is missing, unwanted or from the
// ledger itself.
func (r Resolve) Check() error {
	switch {
	case r.As == WrittenOff && r.Reason == "":
		return BadField("reason", "is required to write a review off")
	case (r.As == OtherPayment) != (r.Paid != nil):
		return BadField("paid", "goes with other_payment, and only with it")
	case r.Paid != nil:
		return r.Paid.With.checkOutside("paid.with")
	default:
		return nil
	}
}

// Resolution is the result of [Resolve].
type Resolution struct {
	Verdict
	Resolve
}

// Taken implements [Receipt].
func (r Resolution) Taken() Money {
	if r.Paid == nil {
		return 0
	}
	return r.Paid.Amount
}

// Matches implements [Refillable]. It always matches, since the result only repeats the request.
func (Resolution) Matches(Resolution) Match { return SameAsLost }
