// Package members keeps members and their cards, and looks them up. No verdict
// and no audit row holds a name or a phone number, so both can be erased.
package members

import (
	"cmp"
	"encoding/json"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// Add makes a member with one card.
func Add(d *ledger.Draft, member api.NewMember) (result api.AddedMember, err error) {
	member.Card, err = freeNumber(d, member.Card)
	d.Effects.Member = d.AddMember(ledger.NewMember{NewMember: member, Key: d.Op.Key, SearchKeys: SearchKeysOf(member)})
	return api.AddedMember{Verdict: d.Op.Verdict(), Card: member.Card}, err
}

// A person is a member as an edit finds them.
type person struct {
	ledger.Member
	details api.NewMember
}

// find takes a blocked card too, since that is how a lost one is replaced.
func find(e store.Edit, card api.CardNumber) (p person, err error) {
	found, err := e.Tx.Get([]any{&p.ID, &p.Blocked, &db.JSON{Of: &p.Former}, &p.details.Name, &p.details.Phone},
		`SELECT id, blocked, former, name, phone FROM cards JOIN members ON id = member_id WHERE folded = $1`, card.Folded())
	switch {
	case err != nil:
	case !found:
		err = api.NewProblem(api.UnknownCard, "no member has this card")
	case p.details.Name == "":
		err = api.NewProblem(api.MemberErased, "this member has been erased")
	}
	return p, err
}

// save also tells the desks' caches that the member has changed.
func (p person) save(e store.Edit, more ...db.Step) (api.Saved, error) {
	return e.Op.Saved(), e.Tx.Run(append(more, Rename(p.ID, p.details, e.Op.ID)...)...)
}

// Edit changes a member's name or phone number.
func Edit(e store.Edit, request api.EditMember) (api.Saved, error) {
	p, err := find(e, request.Card)
	if err != nil {
		return api.Saved{}, err
	}
	p.details.Name = cmp.Or(request.Name, p.details.Name)
	p.details.Phone = *cmp.Or(request.Phone, &p.details.Phone)
	return p.save(e)
}

// Merge moves a member's cards, lots and visits to another record. The claims
// and counters are append-only, so that record learns to look under this id too.
func Merge(e store.Edit, request api.Merge) (api.Saved, error) {
	from, noFrom := find(e, request.Card)
	into, noInto := find(e, request.Into)
	if err := cmp.Or(noFrom, noInto); err != nil {
		return api.Saved{}, err
	}
	if from.ID == into.ID {
		return api.Saved{}, api.NewProblem(api.SameMember, "both cards are one member's already")
	}
	steps := []db.Step{
		// Or a merge would be a way round a PIN.
		db.Statement(
			`UPDATE members SET pin_hash = (SELECT pin_hash FROM members WHERE id = $1) WHERE id = $2 AND pin_hash = ''`, from.ID,
			into.ID,
		),
		note(e, request),
	}
	for _, table := range []string{"cards", "lots", "redemptions"} {
		steps = append(steps, db.Statement(`UPDATE `+table+` SET member_id = $2 WHERE member_id = $1`, from.ID, into.ID))
	}
	for _, id := range append(from.Former, from.ID) {
		into.Former = append(into.Former, id)
		steps = append(steps, db.Statement(`UPDATE members SET merged_into = $2, pin_hash = '' WHERE id = $1`, id, into.ID))
	}
	steps = append(steps, Rename(from.ID, api.NewMember{}, e.Op.ID)...)
	steps = append(steps, db.Statement(`UPDATE members SET former = $2 WHERE id = $1`, into.ID, db.JSON{Of: into.Former}))
	into.details.Phone = cmp.Or(into.details.Phone, from.details.Phone)
	return into.save(e, steps...)
}

// Erase forgets who a member is, and blocks their cards. Their entries stay.
func Erase(e store.Edit, request api.OnCard) (api.Saved, error) {
	p, err := find(e, request.Card)
	if err != nil {
		return api.Saved{}, err
	}
	if _, err := journal.Look(e.Reading(), func(d *ledger.Draft) (struct{}, error) { return struct{}{}, refuseOwed(d, p.ID) }); err != nil {
		return api.Saved{}, err
	}
	if err := forgetInReviews(e.Tx, p); err != nil {
		return api.Saved{}, err
	}
	p.details = api.NewMember{}
	return p.save(e, note(e, request),
		db.Statement(`UPDATE members SET pin_hash = '' WHERE id = $1`, p.ID),
		db.Statement(`UPDATE cards SET blocked = $2 WHERE member_id = $1 AND blocked = 0`, p.ID, e.Op.Received))
}

func refuseOwed(d *ledger.Draft, member ledger.MemberID) error {
	if slices.ContainsFunc(d.LotsOf(member, ledger.Visits, ledger.Pass, ledger.Money, ledger.HeldMoney), func(lot ledger.Lot) bool {
		return (lot.Remaining > 0 || lot.Kind == ledger.Pass) && !lot.Expired(d.Op.Day)
	}) {
		return api.NewProblem(api.StillHolds, "the member has money or valid visits; refund or transfer them first")
	}
	return nil
}

// forgetInReviews blanks the names that desks reported with the member's cards.
func forgetInReviews(tx *db.Tx, p person) error {
	cards, err := db.All(tx, func(c *api.CardNumber) []any { return []any{c} }, `SELECT folded FROM cards WHERE member_id = $1`, p.ID)
	if err != nil {
		return err
	}
	var steps []db.Step
	err = tx.Run(db.Query(func(row db.Row) error {
		var id ledger.OperationID
		var review api.Review
		err := row.Scan(&id, &db.JSON{Of: &review})
		var sent api.NewMember
		_ = json.Unmarshal([]byte(review.Request), &sent) // few requests have a name or a phone number
		// The card is no guide to a member who could not be added: it may have been a stranger's.
		described := (sent.Name == p.details.Name && sent.Phone == "") ||
			(sent.Phone != "" && sent.Phone.Digits() == p.details.Phone.Digits())
		if described || (slices.Contains(cards, review.Card.Folded()) && review.Kind != api.Members.Kind) {
			review.Name = ""
			if sent.Name != "" || sent.Phone != "" {
				review.Request = "{}"
			}
			steps = append(steps, db.Statement(`UPDATE reviews SET fields = $2 WHERE operation_id = $1`, id, db.JSON{Of: review}))
		}
		return err
	}, `SELECT operation_id, fields FROM reviews`))
	return cmp.Or(err, tx.Run(steps...))
}

// note puts a request that has a reason in the audit trail.
func note[Request any](e store.Edit, request Request) db.Step {
	return e.Audit(db.JSON{}, db.JSON{Of: request})
}
