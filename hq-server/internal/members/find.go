package members

import (
	"slices"
	"strings"

	"github.com/mozillazg/go-pinyin"
	"golang.org/x/text/unicode/norm"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/catalogue"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/ledger/packs"
)

// ByCard is a card's member and what they hold.
func ByCard(r catalogue.Reading, query api.CardQuery) (api.Card, error) {
	found, err := cards(r, `SELECT member_id AS id, 0 AS place FROM cards WHERE folded = $1`, query.Number.Folded())
	if err != nil {
		return api.Card{}, err
	}
	if len(found) == 0 {
		return api.Card{}, api.Missing(api.UnknownCard, "no member has this card")
	}
	return found[0].Card, nil
}

// Find matches a whole card number, or any part of a phone number, a name or a
// Chinese name's pinyin initials. The card comes first, then the newest members.
func Find(r catalogue.Reading, query api.MemberQuery) (api.Page[api.Card], error) {
	part := strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(fold(string(query.Text)))
	found, err := cards(r, `
		SELECT id, MAX(place) AS place FROM (
			SELECT * FROM (SELECT id, id AS place FROM members WHERE $1 <> '%%' AND search LIKE $1 ESCAPE '\' ORDER BY id DESC LIMIT $3) AS matches
			UNION ALL SELECT member_id, 9223372036854775807 FROM cards WHERE folded = $2
		) AS both_ways GROUP BY id`,
		"%"+part+"%", api.CardNumber(query.Text).Folded(), api.MaxMatches)
	return pageOf(found), err
}

// searchText is what [Find] looks in. A surname may have several readings: 曾
// is Zeng as a name, and céng in the dictionary.
func searchText(member api.NewMember) string {
	forms := []string{fold(string(member.Name)), member.Phone.Digits()}
	if readings := pinyin.Pinyin(string(member.Name), pinyin.Args{Style: pinyin.FirstLetter, Heteronym: true}); len(readings) > 0 {
		given := strings.Join(pinyin.LazyPinyin(string(member.Name), pinyin.Args{Style: pinyin.FirstLetter})[1:], "")
		for _, surname := range slices.Compact(readings[0]) {
			forms = append(forms, surname+given)
		}
	}
	return strings.Join(forms, " ")
}

var unpunctuated = strings.NewReplacer(" ", "", "-", "", "(", "", ")", "", "+", "")

func fold(text string) string { return unpunctuated.Replace(strings.ToLower(norm.NFKC.String(text))) }

type placedCard struct {
	api.Card
	id    ledger.MemberID
	place int64
}

// cards describes the members that a query gives as (id, place), highest place first.
func cards(r catalogue.Reading, members string, args ...any) ([]placedCard, error) {
	found, err := db.All(r.Tx, func(c *placedCard) []any { return []any{&c.id, &c.place, &c.Member, &c.Number, &c.Name, &c.Phone} }, `
		SELECT m.id, place, key, (SELECT MIN(number) FROM cards WHERE member_id = m.id), name, phone
		FROM (`+members+`) AS wanted CROSS JOIN members m WHERE m.id = wanted.id ORDER BY place DESC`, args...)
	if err != nil {
		return nil, err
	}
	return journal.Look(r.Tx, r.Catalogue, func(view *ledger.View) ([]placedCard, error) {
		described := slices.Clone(found)
		for i, card := range found {
			described[i].Packs = packs.Describe(r.Catalogue, view.LotsOf(card.id))
			if !r.Actor.May(ledger.MayReadReports) {
				described[i].Phone = card.Phone.Masked()
			}
		}
		return described, nil
	})
}

func pageOf(found []placedCard) api.Page[api.Card] {
	page := api.Page[api.Card]{Items: make([]api.Card, len(found))}
	for i, card := range found {
		page.Items[i] = card.Card
	}
	return page
}
