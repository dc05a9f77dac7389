// Package reviews keeps what went wrong after the member had left, until a
// manager says how it ended.
package reviews

import (
	"cmp"
	"encoding/json"
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/catalogue"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/ledger/packs"
)

// Open takes a review from a desk.
func Open(d *ledger.Draft, review api.Review) (api.Saved, error) {
	d.Effects.Review = &review
	return d.Op.Saved(), nil
}

// Resolve ends a review without a charge. Other payment counts in the day's takings.
func Resolve(d *ledger.Draft, request api.Resolve) (api.Resolution, error) {
	if paid := request.Paid; paid != nil {
		d.Effects.Branch = cmp.Or(d.Op.Branch, d.Review(request.Review).Branch)
		d.Collect(ledger.Taking{For: ledger.ForService, Count: 1, Method: paid.With, Amount: paid.Amount, Seller: d.Op.Staff})
	}
	return api.Resolution{Verdict: d.Op.Verdict(), Resolve: request}, end(d, request.Review)
}

// Charge redeems visits for a review, and ends it only if that is accepted.
func Charge(d *ledger.Draft, request api.ChargeReview) (api.Redemption, error) {
	if err := end(d, request.Review); err != nil {
		return api.Redemption{}, err
	}
	return packs.Redeem(d, request.Redeem)
}

func end(d *ledger.Draft, key api.Key) error {
	review := d.Review(key)
	claim := d.Claim(ledger.ReviewClaim(key))
	if review.Operation == 0 || !d.Op.Reaches(review.Branch) {
		return api.NewProblem(api.UnknownOperation, "there is no such review at your branches")
	}
	if claim.Turn > 0 {
		return d.HeldBy(claim, review.Branch, api.ReviewEnded, "a manager has already dealt with this review")
	}
	d.Take(claim)
	return nil
}

type row struct {
	api.OpenReview
	position int64
	branch   ledger.BranchID
	token    ledger.TokenID
}

func (r *row) fields() []any {
	return []any{&r.position, &r.ID, &r.branch, &r.token, &db.JSON{Of: &r.Review}}
}

const open = `FROM reviews r CROSS JOIN operations WHERE id = operation_id AND (r.branch_id = $1 OR $1 = 0)
	AND NOT EXISTS (SELECT 1 FROM claims WHERE claims.kind = 'review' AND ref = key)`

// Count is how many reviews are open at a branch, or with zero at all.
func Count(tx *db.Tx, branch ledger.BranchID) (n api.Count, err error) {
	_, err = tx.Get([]any{&n}, `SELECT COUNT(*) `+open, branch)
	return n, err
}

// List is a page of open reviews.
func List(r catalogue.Reading, query api.ReviewQuery) (api.Page[api.OpenReview], error) {
	branch, err := r.Branch(query.Branch)
	if err != nil {
		return api.Page[api.OpenReview]{}, err
	}
	rows, err := db.All(r.Tx, (*row).fields, `
		SELECT id, key, r.branch_id, token_id, fields `+open+` AND operation_id > $2
		ORDER BY operation_id LIMIT $3`, branch, query.After.Position(), catalogue.PageSize+1)
	for i := range rows {
		err = cmp.Or(err, identify(r.Tx, &rows[i].OpenReview))
	}
	return catalogue.PageOf(rows, func(row row) (api.OpenReview, int64) {
		row.Branch = r.Branches.Get(row.branch).Code
		row.Desk = r.Tokens.Get(row.token).Name
		return row.OpenReview, row.position
	}), err
}

// identify gives the manager someone to ring, where the desk knew only a masked
// name. If the member was never added, the card may be a stranger's, and the
// details are in the request that failed to add them.
func identify(tx *db.Tx, review *api.OpenReview) error {
	var request struct {
		api.NewMember
		Member api.Key
	}
	_ = json.Unmarshal([]byte(review.Request), &request) // it may be what HQ could not read
	if review.Problem.Code == api.UnknownMember {
		var adding api.Review
		if _, err := tx.Get([]any{&db.JSON{Of: &adding}}, `SELECT fields FROM operations JOIN reviews ON operation_id = id WHERE key = $1`,
			api.ReviewKey(withoutNUL(request.Member))); err != nil {
			return err
		}
		_ = json.Unmarshal([]byte(adding.Request), &request)
	}
	if review.Kind == api.Members.Kind || review.Problem.Code == api.UnknownMember {
		review.Name = cmp.Or(request.Name, review.Name)
		review.Phone = request.Phone
		return nil
	}
	_, err := tx.Get(
		[]any{&review.Name, &review.Phone}, `SELECT name, phone FROM cards JOIN members ON id = member_id WHERE folded = $1`,
		withoutNUL(review.Card.Folded()),
	)
	return err
}

// withoutNUL is for text that no schema has checked, which PostgreSQL would refuse.
func withoutNUL[Text ~string](text Text) Text {
	return Text(strings.ReplaceAll(string(text), "\x00", ""))
}
