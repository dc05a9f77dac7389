package members

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

const (
	copyPage = 1000
	// lookBack is the most operations that one page of [Recent] goes through.
	lookBack = 200_000

	// lastEntries is each member's latest entries, among the operations after $1 and up to $2.
	// It finds them by the lots' versions, so there is no index that every swipe must keep up.
	lastEntries = `entries e CROSS JOIN lots WHERE lots.id = lot_id AND lots.version = e.operation_id AND lots.member_id <> 0
		AND e.operation_id > $1 AND e.operation_id <= $2
		AND NOT EXISTS (SELECT 1 FROM lots later WHERE later.member_id = lots.member_id AND later.version > lots.version)`
	// lastEdits is the same for the members who have no lots.
	lastEdits = `members WHERE version > $1 AND version <= $2 AND NOT EXISTS (SELECT 1 FROM lots WHERE member_id = members.id)`
)

// Recent is a page of members for a desk's cache, the most recently active first.
// It walks back through the ledger, so a page may be empty and still have a next.
func Recent(r store.Reading, page api.After) (api.Copies, error) {
	r.Actor.Rights = 0 // a copy stays on the desk's disk, whoever is signed in
	head, err := store.LastOperation(r.Tx)
	if err != nil {
		return api.Copies{}, err
	}
	upTo := min(head, cmp.Or(page.After.Position(), head))
	after := max(0, upTo-lookBack)
	// The page stops short if it would otherwise have more than about copyPage members.
	for _, rows := range []string{`e.operation_id FROM ` + lastEntries, `version FROM ` + lastEdits} {
		first := after + 1
		if _, err := r.Tx.Get([]any{&first}, `SELECT `+rows+` ORDER BY 1 DESC LIMIT 1 OFFSET $3`, after, upTo, copyPage); err != nil {
			return api.Copies{}, err
		}
		after = first - 1
	}
	found, err := cards(r, "", `
		SELECT member_id AS id, version AS place FROM `+lastEntries+`
		UNION SELECT id, version FROM `+lastEdits, after, upTo)
	copies := copiesOf(found)
	copies.Position = api.CursorAt(head)
	if after > 0 {
		copies.Next = api.CursorAt(after)
	}
	return copies, err
}

// Changed is the members whom the operations after a position have touched, and
// those who share a pack that they touched.
func Changed(r store.Reading, page api.After) (api.Copies, error) {
	r.Actor.Rights = 0
	head, err := store.LastOperation(r.Tx)
	if err != nil {
		return api.Copies{}, err
	}
	after := page.After.Position()
	upTo := head
	// The page stops short if it would otherwise have more than about copyPage changes.
	for _, rows := range []string{`operation_id FROM entries WHERE operation_id`, `version FROM members WHERE version`} {
		end := head
		if _, err := r.Tx.Get([]any{&end}, `SELECT `+rows+` > $1 ORDER BY 1 LIMIT 1 OFFSET $2`, after, copyPage); err != nil {
			return api.Copies{}, err
		}
		upTo = min(upTo, end)
	}
	found, err := cards(r, "", `
		SELECT id, MAX(version) AS place FROM (
			SELECT member_id AS id, e.operation_id AS version FROM entries e CROSS JOIN lots
			WHERE lots.id = lot_id AND e.operation_id > $1 AND e.operation_id <= $2
			UNION ALL SELECT shares.member_id, e.operation_id FROM entries e CROSS JOIN lots CROSS JOIN lots shares
			WHERE lots.id = lot_id AND e.operation_id > $1 AND e.operation_id <= $2 AND lots.kind IN `+store.PackKinds+`
				AND shares.ref = lots.ref AND shares.kind = `+store.Quoted(ledger.Share)+` AND NOT shares.closed
			UNION ALL SELECT id, version FROM members WHERE version > $1 AND version <= $2
		) AS changed GROUP BY id`, after, upTo)
	copies := copiesOf(found)
	copies.Position = api.CursorAt(upTo)
	if upTo < head {
		copies.Next = copies.Position
	}
	return copies, err
}

// copiesOf has a copy for each card. It leaves out coupons, which cannot be used offline.
func copiesOf(found []placedCard) api.Copies {
	copies := api.Copies{Items: []api.Copy{}}
	for _, card := range found {
		numbers := append(card.Others, api.OtherCard{Number: card.Number, Blocked: card.Blocked})
		card.Name = card.Name.Masked()
		card.Others = nil
		card.Coupons = nil
		for _, number := range numbers {
			card.Number = number.Number
			card.Blocked = number.Blocked
			copies.Items = append(copies.Items, api.Copy{Card: card.Card, Active: card.place})
		}
	}
	return copies
}
