// Package members keeps members, their cards and who served them, and looks them up.
// No verdict and no audit row holds a name or a phone number, so both can be erased.
package members

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// Add makes a member with one card.
func Add(d *ledger.Draft, member api.NewMember) (api.AddedMember, error) {
	card, err := freeNumber(d, member.Card)
	if err != nil {
		return api.AddedMember{}, err
	}
	member.Card = card
	d.Effects.Member = d.AddMember(ledger.NewMember{NewMember: member, Key: d.Op.Key, SearchKeys: SearchKeysOf(member)})
	return api.AddedMember{Verdict: d.Op.Verdict(), Card: card}, nil
}

// A person is a member as an edit finds them.
type person struct {
	ledger.Member
	details api.NewMember
}

// find looks up a card's member for an edit. It accepts a blocked card, since a lost card is replaced
// by naming it.
func find(e store.Edit, card api.CardNumber) (person, error) {
	holder, err := store.HolderOf(e.Tx, card)
	switch {
	case err != nil:
		return person{}, err
	case holder.ID == 0:
		return person{}, api.NewProblem(api.UnknownCard, "no member has this card")
	case holder.Name == "":
		return person{}, api.NewProblem(api.MemberErased, "this member has been erased")
	default:
		return person{holder.Member, api.NewMember{Name: holder.Name, Phone: holder.Phone}}, nil
	}
}

// save runs an edit's steps and stores the member's details. That gives the member a
// new version, by which the desks' caches see that something has changed.
func (p person) save(e store.Edit, more ...db.Step) (api.Saved, error) {
	return e.Op.Saved(), e.Tx.Run(append(more, StoreDetails(p.ID, p.details, e.Op.ID)...)...)
}

// Edit changes a member's name or phone number.
func Edit(e store.Edit, request api.EditMember) (api.Saved, error) {
	p, err := find(e, request.Card)
	if err != nil {
		return api.Saved{}, err
	}
	p.details.Name = cmp.Or(request.Name, p.details.Name)
	if request.Phone != nil {
		p.details.Phone = *request.Phone
	}
	return p.save(e)
}

// audited is the step that puts a request, with its reason, in the audit trail.
func audited[Request any](e store.Edit, request Request) db.Step {
	return e.Audit(db.JSON{}, db.JSON{Of: request})
}
