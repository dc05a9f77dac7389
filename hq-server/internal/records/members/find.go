package members

import (
	"fmt"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/rules/coupons"
	"example.com/punchcard/hq-server/internal/rules/packs"
	"example.com/punchcard/hq-server/internal/rules/points"
	"example.com/punchcard/hq-server/internal/rules/wallet"
	"example.com/punchcard/hq-server/internal/store"
)

// ByCard is a card's member and what they hold.
func ByCard(r store.Reading, query api.CardQuery) (api.Card, error) {
	found, err := cards(r, query.Number, `SELECT member_id AS id, 0 AS place FROM cards WHERE folded = $1`, query.Number.Folded())
	if err != nil {
		return api.Card{}, err
	}
	if len(found) == 0 {
		return api.Card{}, api.Missing(api.UnknownCard, "no member has this card")
	}
	return journal.Look(r, func(d *ledger.Draft) (api.Card, error) {
		card := found[0].Card
		for i, pack := range card.Packs {
			if !pack.Borrowed {
				card.Packs[i].SharedWith = packs.SharedWith(d, pack.ID)
			}
		}
		return card, nil
	})
}

// Find matches a whole card number, or the start of one of [SearchKeysOf]. A match by card comes
// first, and then the newest members. Of too many matching keys, it takes the first in alphabetical
// order.
func Find(r store.Reading, query api.MemberQuery) (api.Page[api.Card], error) {
	start, end := RangesOf(query.Text)
	found, err := cards(r, api.CardNumber(query.Text), `
		SELECT id, MAX(place) AS place FROM (
			SELECT member_id AS id, 9223372036854775807 AS place FROM cards WHERE folded = $1
			UNION ALL SELECT member_id, member_id FROM (SELECT * FROM search_terms WHERE term >= $2 AND term < $3 ORDER BY term LIMIT $6 + 0) AS starts
			UNION ALL SELECT member_id, member_id FROM (SELECT * FROM search_terms WHERE term >= $4 AND term < $5 ORDER BY term LIMIT $6 + 0) AS ends
		) AS matches GROUP BY id ORDER BY 2 DESC LIMIT $6 + 0`,
		api.CardNumber(query.Text).Folded(), start.From, start.To, end.From, end.To, api.MaxMatches)
	return pageOf(found), err
}

// A placedCard is a member's card, and their place in the order of a query.
type placedCard struct {
	api.Card
	id    ledger.MemberID
	place int64
}

// cards describes the members that a query gives as (id, place), highest place
// first. Each is shown by the preferred card if it is theirs, or else by one that works.
func cards(r store.Reading, preferred api.CardNumber, members string, args ...any) ([]placedCard, error) {
	rows, err := db.All(r.Tx, func(c *placedCard) []any {
		return []any{&c.id, &c.place, &c.Member, &c.Number, &c.Blocked, &c.Name, &c.Phone, &c.HasPIN}
	}, `SELECT m.id, place, key, number, blocked > 0, name, phone, pin_hash <> ''
		FROM (`+members+`) AS wanted CROSS JOIN members m CROSS JOIN cards WHERE m.id = wanted.id AND member_id = m.id
		ORDER BY place DESC, m.id, blocked, folded`, args...)
	if err != nil {
		return nil, fmt.Errorf("reading members: %w", err)
	}
	var found []placedCard
	for _, row := range rows {
		if !r.Actor.May(ledger.MayReadReports) {
			row.Phone = row.Phone.Masked()
		}
		if len(found) == 0 || found[len(found)-1].id != row.id {
			found = append(found, row)
			continue
		}
		card := &found[len(found)-1]
		other := api.OtherCard{Number: row.Number, Blocked: row.Blocked}
		if row.Number.Folded() == preferred.Folded() {
			other = api.OtherCard{Number: card.Number, Blocked: card.Blocked}
			card.Number = row.Number
			card.Blocked = row.Blocked
		}
		card.Others = append(card.Others, other)
	}
	return journal.Look(r, func(d *ledger.Draft) ([]placedCard, error) {
		for i := range found {
			describe(d, found[i].id, &found[i].Card)
		}
		return found, nil
	})
}

// describe fills in all that a member holds. Each member gets a new draft, because a
// draft reads through all that it has written, and so would slow down over a long page.
func describe(view *ledger.Draft, member ledger.MemberID, card *api.Card) {
	d := &ledger.Draft{View: view.View, Op: view.Op}
	d.BringUpToDate(member)
	card.Packs = packs.Of(d, member)
	card.Coupons = coupons.Of(d, member)
	card.Wallet = wallet.Of(d, member)
	card.Points = points.Of(d, member)
}

func pageOf(found []placedCard) api.Page[api.Card] {
	page := api.Page[api.Card]{Items: make([]api.Card, len(found))}
	for i, card := range found {
		page.Items[i] = card.Card
	}
	return page
}
