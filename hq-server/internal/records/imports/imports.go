// Package imports is the part of an import that concerns who members are, which
// the ledger's rules cannot see.
package imports

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/records/members"
	"example.com/punchcard/hq-server/internal/rules/opening"
	"example.com/punchcard/hq-server/internal/store"
)

// Open is the ledger's rule, with the members that it adds made searchable.
func Open(d *ledger.Draft, request api.Import) (api.Imported, error) {
	result, err := opening.Import(d, request)
	for i, member := range d.Effects.Members {
		d.Effects.Members[i].SearchKeys = members.SearchKeysOf(member.NewMember)
	}
	return result, err
}

// A holder is the member who has a card at HQ.
type holder struct {
	id ledger.MemberID
	api.NewMember
}

var holderOf = db.NewLookup(`SELECT id, number, name, phone FROM cards JOIN members ON id = member_id WHERE folded = $1`,
	func(card api.CardNumber) []any { return []any{card.Folded()} },
	func(h *holder) []any { return []any{&h.id, &h.Card, &h.Name, &h.Phone} })

func holders(tx *db.Tx, request api.Import) (map[api.CardNumber]holder, error) {
	cards := make([]api.CardNumber, len(request.Members))
	found := map[api.CardNumber]holder{}
	for i, member := range request.Members {
		cards[i] = member.Card
	}
	return found, tx.Run(holderOf.Of(cards, func(card api.CardNumber, h holder) { found[card] = h }))
}

func (h holder) erased() bool   { return h.Name == "" }
func (h holder) nameless() bool { return h.Name == api.Name(h.Card) }

func (h holder) couldBe(member api.Opening) bool {
	return !h.erased() && (member.Name == "" || h.nameless() || member.Name.Folded() == h.Name.Folded() ||
		member.Phone.Digits() != "" && member.Phone.Digits() == h.Phone.Digits())
}

// completedBy never overwrites, since a desk may have put the old system right.
func (h holder) completedBy(member api.Opening) holder {
	if h.id == 0 || !h.couldBe(member) {
		return h
	}
	h.Phone = cmp.Or(h.Phone, member.Phone)
	if h.nameless() {
		h.Name = cmp.Or(member.Name, h.Name)
	}
	return h
}

// Preview also judges whether each card's holder is the person whom the request means.
func Preview(r store.Reading, request api.Import) (api.ImportPreview, error) {
	found, err := holders(r.Tx, request)
	if err != nil {
		return api.ImportPreview{}, err
	}
	for i, member := range request.Members {
		request.Members[i].Known = member.Known || found[member.Card].couldBe(member)
	}
	preview, err := journal.Look(r, func(d *ledger.Draft) (api.ImportPreview, error) { return opening.Preview(d, request), nil })
	for i, member := range request.Members {
		preview.Members[i].Details = !request.Reverse && found[member.Card].completedBy(member) != found[member.Card]
	}
	return preview, err
}

// FillDetails gives members the names and phone numbers that they lack.
func FillDetails(e store.Edit, request api.Import) (api.Saved, error) {
	found, err := holders(e.Tx, request)
	var steps []db.Step
	seen := map[ledger.MemberID]bool{} // two cards may be one member's
	for _, member := range request.Members {
		if now := found[member.Card].completedBy(member); now != found[member.Card] && !seen[now.id] {
			steps = append(steps, members.Rename(now.id, now.NewMember, e.Op.ID)...)
			seen[now.id] = true
		}
	}
	if err != nil {
		return api.Saved{}, err
	}
	return e.Op.Saved(), e.Tx.Run(steps...)
}
