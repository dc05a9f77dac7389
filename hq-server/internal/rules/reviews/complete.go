package reviews

import (
	"net/http"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/rules/checkout"
	"example.com/punchcard/hq-server/internal/rules/wallet"
)

// Sell rings up a sale, which completes a refused one if it names that one's review.
func Sell(d *ledger.Draft, request api.Sell) (api.Sale, error) {
	return ending(d, request.Review, checkout.Sell, request)
}

// TopUp stores money, which completes a refused top-up if it names that one's review.
func TopUp(d *ledger.Draft, request api.TopUp) (api.ToppedUp, error) {
	return ending(d, request.Review, wallet.TopUp, request)
}

// Reverse undoes an operation, and ends the review that it names, if any.
func Reverse(d *ledger.Draft, request api.Reverse) (api.Reversal, error) {
	return ending(d, request.Review, ledger.Reverse, request)
}

// ending runs a rule that may end a review. A refusal drops all of a draft's
// effects, so the review ends only if the rule accepts.
func ending[Request, Result any](
	d *ledger.Draft, review api.Key, rule func(*ledger.Draft, Request) (Result, error), request Request,
) (none Result, err error) {
	if review == "" {
		return rule(d, request)
	}
	if !d.Op.May(ledger.MayResolve) {
		return none, api.NewProblem(api.NeedsManager, "only a manager can end a review")
	}
	if err := end(d, review); err != nil {
		return none, err
	}
	check := complete
	if d.Op.Kind == api.Reversals.Kind {
		check = refuseSecondReversal
	}
	if err := check(d, d.Review(review)); err != nil {
		return none, err
	}
	return rule(d, request)
}

// refuseSecondReversal refuses to reverse one charge of a double charge if the other has been reversed
// already.
func refuseSecondReversal(d *ledger.Draft, review ledger.Review) error {
	problem := review.Details.Problem
	if problem.Code != api.ChargedTwice {
		return nil
	}
	for _, other := range problem.Earlier {
		if d.Reversed(other.ID, 0) {
			return api.NewProblem(api.ChargedOnce, "the other charge has been reversed, so this is the only one")
		}
	}
	return nil
}

// complete has the operation take the place of the one under review, which must never have been posted.
func complete(d *ledger.Draft, review ledger.Review) error {
	details := review.Details
	if details.Operation == d.Op.Key {
		return api.BadField("review", "is of this request's own key")
	}
	first, seen := d.Record(details.Operation)
	switch {
	case details.Kind != d.Op.Kind:
		return api.NewProblem(api.NothingToComplete, "that review is of another kind of operation")
	case review.Branch != d.Op.Branch:
		return api.NewProblem(api.NothingToComplete, "that review is of another branch")
	case seen && first.Status != http.StatusConflict:
		return api.NewProblem(api.NothingToComplete, "HQ accepted that operation, so this would post it twice")
	case details.Undone:
		return api.NewProblem(api.NothingToComplete, "the cashier undid that operation")
	}
	d.Completing = true
	d.FirstCashier = d.Staff.ID(details.Staff)
	return d.StandIn(details.Operation)
}
