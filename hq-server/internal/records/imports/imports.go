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

// Open runs [opening.Import], and gives the members that it adds their search keys.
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

func holders(tx *db.Tx, request api.Import) (map[api.CardNumber]holder, error) {
	cards := make([]api.CardNumber, len(request.Members))
	found := map[api.CardNumber]holder{}
	for i, member := range request.Members {
		cards[i] = member.Card
	}
	err := tx.Run(store.Holders.Of(cards, func(card api.CardNumber, h store.Holder) {
		found[card] = holder{h.ID, api.NewMember{Card: h.Card, Name: h.Name, Phone: h.Phone}}
	}))
	return found, err
}

func (h holder) erased() bool { return h.Name == "" }

// nameless reports whether the holder was imported without a name, and so has their card number for
// one.
func (h holder) nameless() bool { return h.Name == api.Name(h.Card) }

// couldBe reports whether the holder may be the import's member: either one has no name, or their
// names or their phone numbers agree. An erased member never is.
func (h holder) couldBe(member api.Opening) bool {
	nameFits := member.Name == "" || h.nameless() || member.Name.Folded() == h.Name.Folded()
	samePhone := member.Phone.Digits() != "" && member.Phone.Digits() == h.Phone.Digits()
	return !h.erased() && (nameFits || samePhone)
}

// completedBy is the holder with the details that they lack. It never overwrites one,
// since a desk may have corrected what the old system had.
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

// Preview is [opening.Preview], after judging whether each card's holder is the person whom the
// request means.
func Preview(r store.Reading, request api.Import) (api.ImportPreview, error) {
	found, err := holders(r.Tx, request)
	if err != nil {
		return api.ImportPreview{}, err
	}
	for i, member := range request.Members {
		request.Members[i].Known = member.Known || found[member.Card].couldBe(member)
	}
	preview, err := journal.Look(r, func(d *ledger.Draft) (api.ImportPreview, error) { return opening.Preview(d, request), nil })
	if err != nil {
		return api.ImportPreview{}, err
	}
	for i, member := range request.Members {
		preview.Members[i].Details = !request.Reverse && found[member.Card].completedBy(member) != found[member.Card]
	}
	return preview, nil
}

// FillDetails gives members the names and phone numbers that they lack.
func FillDetails(e store.Edit, request api.Import) (api.Saved, error) {
	found, err := holders(e.Tx, request)
	if err != nil {
		return api.Saved{}, err
	}
	var steps []db.Step
	seen := map[ledger.MemberID]bool{} // two cards may be one member's
	for _, member := range request.Members {
		now := found[member.Card].completedBy(member)
		if now != found[member.Card] && !seen[now.id] {
			steps = append(steps, members.StoreDetails(now.id, now.NewMember, e.Op.ID)...)
			seen[now.id] = true
		}
	}
	return e.Op.Saved(), e.Tx.Run(steps...)
}
