// Package reviews keeps what went wrong after the member had left, until a
// manager says how it ended.
package reviews

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/rules/packs"
)

// Open takes a review from a desk.
func Open(d *ledger.Draft, review api.Review) (api.Saved, error) {
	d.Effects.Review = &review
	return d.Op.Saved(), nil
}

// Resolve ends a review without a charge. If the member paid another way, that money counts in the
// day's takings.
func Resolve(d *ledger.Draft, request api.Resolve) (api.Resolution, error) {
	if err := end(d, request.Review); err != nil {
		return api.Resolution{}, err
	}
	if paid := request.Paid; paid != nil {
		d.Effects.Branch = cmp.Or(d.Op.Branch, d.Review(request.Review).Branch)
		d.Collect(ledger.Taking{For: ledger.ForService, Count: 1, Method: paid.With, Amount: paid.Amount, Seller: d.Op.Staff})
	}
	return api.Resolution{Verdict: d.Op.Verdict(), Resolve: request}, nil
}

// Charge redeems visits for a review, and ends it only if that is accepted.
func Charge(d *ledger.Draft, request api.ChargeReview) (api.Redemption, error) {
	if err := end(d, request.Review); err != nil {
		return api.Redemption{}, err
	}
	return packs.Redeem(d, request.Redeem)
}

// end takes the claim on a review, which only one operation ever gets.
func end(d *ledger.Draft, key api.Key) error {
	review := d.Review(key)
	claim := d.Claim(ledger.ReviewClaim(key))
	if review.Operation == 0 || !d.Op.Reaches(review.Branch) {
		return api.NewProblem(api.UnknownOperation, "there is no such review at your branches")
	}
	if claim.Turn > 0 {
		return d.RefuseAsTaken(claim, review.Branch, api.ReviewEnded, "a manager has already dealt with this review")
	}
	d.Take(claim)
	return nil
}
