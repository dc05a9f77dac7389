package members

import (
	"encoding/json"
	"fmt"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// Erase forgets who a member is, and blocks their cards. Their entries stay.
func Erase(e store.Edit, request api.OnCard) (api.Saved, error) {
	p, err := find(e, request.Card)
	if err != nil {
		return api.Saved{}, err
	}
	holds, err := journal.Look(e.Reading(), func(d *ledger.Draft) (bool, error) { return stillHolds(d, p.ID), nil })
	if err != nil {
		return api.Saved{}, err
	}
	if holds {
		return api.Saved{}, api.NewProblem(api.StillHolds, "the member has money or valid visits; refund or transfer them first")
	}
	if err := forgetInReviews(e.Tx, p); err != nil {
		return api.Saved{}, fmt.Errorf("taking a name out of the reviews: %w", err)
	}
	p.details = api.NewMember{}
	return p.save(e,
		audited(e, request),
		db.Statement(`UPDATE members SET pin_hash = '' WHERE id = $1`, p.ID),
		db.Statement(`UPDATE cards SET blocked = $2 WHERE member_id = $1 AND blocked = 0`, p.ID, e.Op.Received),
	)
}

var stopErasure = ledger.LotKindsWhere(func(kind ledger.LotTraits) bool { return kind.StopsErasure })

func stillHolds(d *ledger.Draft, member ledger.MemberID) bool {
	return slices.ContainsFunc(d.LotsOf(member, stopErasure...), func(lot ledger.Lot) bool {
		hasSomething := lot.Remaining != 0 || lot.Kind == ledger.Pass
		return hasSomething && !lot.Expired(d.Op.Day)
	})
}

// forgetInReviews blanks the member's name and phone number in the reviews that desks reported.
func forgetInReviews(tx *db.Tx, p person) error {
	cards, err := db.All(tx, func(c *api.CardNumber) []any { return []any{c} }, `SELECT folded FROM cards WHERE member_id = $1`, p.ID)
	if err != nil {
		return err
	}
	var updates []db.Step
	err = tx.Run(db.Query(func(row db.Row) error {
		var id ledger.OperationID
		var review api.Review
		if err := row.Scan(&id, &db.JSON{Of: &review}); err != nil {
			return err
		}
		var sent api.NewMember
		_ = json.Unmarshal([]byte(review.Request), &sent) // few requests have a name or a phone number
		// If a new member was refused, the card may have been a stranger's, so only the details count.
		hasTheirCard := slices.Contains(cards, review.Card.Folded()) && review.Kind != api.Members.Kind
		if !hasTheirCard && !p.isDescribedBy(sent) {
			return nil
		}
		review.Name = ""
		if sent.Name != "" || sent.Phone != "" {
			review.Request = "{}"
		}
		updates = append(updates, db.Statement(`UPDATE reviews SET fields = $2 WHERE operation_id = $1`, id, db.JSON{Of: review}))
		return nil
	}, `SELECT operation_id, fields FROM reviews`))
	if err != nil {
		return err
	}
	return tx.Run(updates...)
}

// isDescribedBy goes by the phone number, or by the name if there is no number.
// An empty number or name describes nobody.
func (p person) isDescribedBy(sent api.NewMember) bool {
	digits := sent.Phone.Digits()
	if digits != "" {
		return digits == p.details.Phone.Digits()
	}
	return sent.Name != "" && sent.Name == p.details.Name
}
