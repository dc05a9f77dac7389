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
	changePage = 2000
	// placeOfID sets apart the members whom one operation changed.
	placeOfID = ` * 4096 + id % 4096`
)

// Recent is a page of members for a desk's cache, the most recently active
// first. A lot's version is the last operation that changed it, so this needs
// no index that every swipe would have to keep up.
func Recent(r catalogue.Reading, page api.After) (api.Copies, error) {
	r.Actor.Rights = 0 // a copy stays on the desk's disk, whoever is signed in
	found, err := cards(r, "", `
		SELECT id, place FROM (
			SELECT id, COALESCE((SELECT MAX(version) FROM lots WHERE member_id = members.id), version)`+placeOfID+` AS place FROM members WHERE merged_into = 0
		) AS active WHERE place < $1 ORDER BY place DESC LIMIT $2`, cmp.Or(page.After.Position(), math.MaxInt64), copyPage)
	copies := copiesOf(found)
	if len(found) == copyPage {
		copies.Next = api.CursorAt(found[copyPage-1].place)
	}
	head, failed := lastOperation(r.Tx)
	copies.Position = api.CursorAt(head)
	return copies, cmp.Or(err, failed)
}

// Changed is the members whom the operations after a position have touched, and
// those who share a pack that they touched.
func Changed(r catalogue.Reading, page api.After) (api.Copies, error) {
	r.Actor.Rights = 0
	head, err := lastOperation(r.Tx)
	if err != nil {
		return api.Copies{}, err
	}
	after := page.After.Position()
	upTo := head
	for _, rows := range []string{`operation_id FROM entries WHERE operation_id`, `version FROM members WHERE version`} {
		end := head
		if _, err := r.Tx.Get([]any{&end}, `SELECT `+rows+` > $1 ORDER BY 1 LIMIT 1 OFFSET $2`, after, changePage); err != nil {
			return api.Copies{}, err
		}
		upTo = min(upTo, end)
	}
	found, err := cards(r, "", `
		SELECT id, MAX(version)`+placeOfID+` AS place FROM (
			SELECT member_id AS id, e.operation_id AS version FROM entries e CROSS JOIN lots
			WHERE lots.id = lot_id AND e.operation_id > $1 AND e.operation_id <= $2
			UNION ALL SELECT shares.member_id, e.operation_id FROM entries e CROSS JOIN lots CROSS JOIN lots shares
			WHERE lots.id = lot_id AND e.operation_id > $1 AND e.operation_id <= $2 AND lots.kind IN ('visits', 'pass')
				AND shares.ref = lots.ref AND shares.kind = 'share' AND NOT shares.closed
			UNION ALL SELECT id, version FROM members WHERE version > $1 AND version <= $2
		) AS changed GROUP BY id`, after, upTo)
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

// copiesOf has a copy for each card. A coupon's code is of no use offline.
func copiesOf(found []placedCard) api.Copies {
	copies := api.Copies{Items: []api.Copy{}}
	for _, card := range found {
		numbers := append(card.Others, api.OtherCard{Number: card.Number, Blocked: card.Blocked})
		card.Name, card.Others, card.Coupons = card.Name.Masked(), nil, nil
		for _, number := range numbers {
			card.Number, card.Blocked = number.Number, number.Blocked
			copies.Items = append(copies.Items, api.Copy{Card: card.Card, Active: card.place})
		}
	}
	return copies
}
