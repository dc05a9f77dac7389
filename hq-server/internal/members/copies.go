package members

import (
	"cmp"
	"math"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/catalogue"
	"example.com/punchcard/hq-server/internal/db"
)

const (
	copyPage   = 5000 // large, because each page sorts all members
	changePage = 1000
)

// Recent is a page of members for a desk's cache, the most recently active
// first. A lot's version is the last operation that changed it, so this needs
// no index that every swipe would have to keep up.
func Recent(r catalogue.Reading, page api.After) (api.Copies, error) {
	r.Actor.Rights = 0 // a copy stays on the desk's disk, whoever is signed in
	found, err := cards(r, `
		SELECT id, place FROM (SELECT id, COALESCE((SELECT MAX(version) FROM lots WHERE member_id = members.id), id) AS place FROM members) AS active
		WHERE place < $1 ORDER BY place DESC LIMIT $2`, cmp.Or(page.After.Position(), math.MaxInt64), copyPage)
	copies := copiesOf(found)
	if len(found) == copyPage {
		copies.Next = api.CursorAt(found[copyPage-1].place)
	}
	head, failed := lastOperation(r.Tx)
	copies.Position = api.CursorAt(head)
	return copies, cmp.Or(err, failed)
}

// Changed is the members whom the operations after a position have touched.
func Changed(r catalogue.Reading, page api.After) (api.Copies, error) {
	r.Actor.Rights = 0
	head, err := lastOperation(r.Tx)
	if err != nil {
		return api.Copies{}, err
	}
	after := page.After.Position()
	upTo := min(head, after+changePage)
	found, err := cards(r, `
		SELECT member_id AS id, MAX(id) AS place FROM operations WHERE id > $1 AND id <= $2 GROUP BY member_id
		UNION ALL SELECT id, id FROM members WHERE id > $1 AND id <= $2`, after, upTo)
	copies := copiesOf(found)
	if copies.Position = api.CursorAt(upTo); upTo < head {
		copies.Next = copies.Position
	}
	return copies, err
}

func lastOperation(tx *db.Tx) (last int64, err error) {
	_, err = tx.Get([]any{&last}, `SELECT COALESCE(MAX(id), 0) FROM operations`)
	return last, err
}

func copiesOf(found []placedCard) api.Copies {
	copies := api.Copies{Items: make([]api.Copy, len(found))}
	for i, card := range found {
		card.Name = card.Name.Masked()
		copies.Items[i] = api.Copy{Card: card.Card, Active: card.place}
	}
	return copies
}
