package closing

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

type reviewRow struct {
	api.OpenReview
	position int64
	branch   ledger.BranchID
	token    ledger.TokenID
}

func (r *reviewRow) fields() []any {
	return []any{&r.position, &r.ID, &r.branch, &r.token, &db.JSON{Of: &r.Review}}
}

var openReviews = `FROM reviews r CROSS JOIN operations WHERE id = operation_id AND (r.branch_id = $1 OR $1 = 0)
	AND NOT ` + store.IsReviewEnded(`key`)

// countReviews is how many reviews are open at a branch, or at all branches for zero.
func countReviews(tx *db.Tx, branch ledger.BranchID) (n api.Count, err error) {
	_, err = tx.Get([]any{&n}, `SELECT COUNT(*) `+openReviews, branch)
	return n, err
}

// Reviews is a page of open reviews.
func Reviews(r store.Reading, query api.ReviewQuery) (api.Page[api.OpenReview], error) {
	branch, err := r.Branch(query.Branch)
	if err != nil {
		return api.Page[api.OpenReview]{}, err
	}
	rows, err := db.All(r.Tx, (*reviewRow).fields, `
		SELECT id, key, r.branch_id, token_id, fields `+openReviews+` AND operation_id > $2
		ORDER BY operation_id LIMIT $3`, branch, query.After.Position(), store.PageSize+1)
	if err != nil {
		return api.Page[api.OpenReview]{}, fmt.Errorf("reading the open reviews: %w", err)
	}
	for i := range rows {
		if err := identify(r.Tx, &rows[i].OpenReview); err != nil {
			return api.Page[api.OpenReview]{}, fmt.Errorf("finding a review's member: %w", err)
		}
	}
	return store.PageOf(rows, func(row reviewRow) (api.OpenReview, int64) {
		row.Branch = r.Branches.Get(row.branch).Code
		row.Desk = r.Tokens.Get(row.token).Name
		return row.OpenReview, row.position
	}), nil
}

// identify gives the manager a full name and a number to ring, since the desk knew only a
// masked name. If the member was never added, the card may be a stranger's, so the
// details are taken from the request that failed to add them.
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
	holder, err := store.HolderOf(tx, withoutNUL(review.Card))
	if holder.ID != 0 {
		review.Name = holder.Name
		review.Phone = holder.Phone
	}
	return err
}

// withoutNUL is for text that no schema has checked, which PostgreSQL would refuse.
func withoutNUL[Text ~string](text Text) Text {
	return Text(strings.ReplaceAll(string(text), "\x00", ""))
}
