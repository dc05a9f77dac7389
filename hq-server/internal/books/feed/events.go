package feed

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

type eventRow struct {
	api.Event
	position int64
	branch   ledger.BranchID
	verdict  string
	actor    ledger.Actor
}

var eventColumns = `o.id, o.key, o.kind, o.at, o.received_at, o.day, o.branch_id, o.status, o.verdict, COALESCE(m.key, ''),
	COALESCE(` + store.BestCard(`m.id, m.merged_into`) + `, ''),
	COALESCE((SELECT key FROM operations WHERE id = o.reverses), ''), ` + store.ActorColumns

const eventTables = `operations o LEFT JOIN members m ON m.id = o.member_id`

func (e *eventRow) fields() []any {
	return slices.Concat(
		[]any{&e.position, &e.ID, &e.Kind, &e.At, &e.ReceivedAt, &e.BusinessDay, &e.branch, &e.Status, &e.verdict},
		[]any{&e.Member, &e.Card, &e.Reverses}, store.ActorFields(&e.actor),
	)
}

func (e *eventRow) describe(names *ledger.Catalogue) api.Event {
	e.Position = api.CursorAt(e.position)
	e.Verdict = json.RawMessage(e.verdict)
	e.Branch = names.Branches.Get(e.branch).Code
	e.Actor = names.Describe(e.actor)
	if e.BusinessDay.Date().IsZero() { // a wrong clock can give a year that cannot be written as a date
		e.BusinessDay = ""
	}
	return e.Event
}

// Events is a page of operations in commit order. Ids are given out under the
// ledger's lock, so nothing can later appear behind a cursor.
func Events(r store.Reading, page api.After) (api.Page[api.Event], error) {
	rows, err := db.All(r.Tx, (*eventRow).fields,
		`SELECT `+eventColumns+` FROM `+eventTables+` WHERE o.id > $1 ORDER BY o.id LIMIT $2`, page.After.Position(), store.PageSize+1)
	if err != nil {
		return api.Page[api.Event]{}, err
	}
	return store.PageOf(rows, func(row eventRow) (api.Event, int64) { return row.describe(r.Catalogue), row.position }), nil
}

// mostScanned is how many operations one read looks at, which bounds its work when few of them pass the filter.
const mostScanned = 5000

// A Filter picks among the operations that changed something for a member.
type Filter struct {
	Branch ledger.BranchID // zero for all
	Kinds  []api.Kind      // empty for all
	Limit  int
}

// Between gives the events that follow one position and go no further than
// another, and the position that it has read through.
func (f Filter) Between(tx *db.Tx, names *ledger.Catalogue, after, head int64) (events []api.Event, through int64, err error) {
	// The kinds go in one argument, such as "<sales><refunds>", so that the SQL is always the same.
	var kinds strings.Builder
	for _, kind := range f.Kinds {
		kinds.WriteString("<" + string(kind) + ">")
	}
	through = min(head, after+mostScanned)
	// An operation changed something if it was accepted (201), or if it reversed another.
	// A change of service that turns out to be a duplicate (200) still gives visits back.
	rows, err := db.All(tx, (*eventRow).fields, `
		SELECT `+eventColumns+` FROM `+eventTables+`
		WHERE o.id > $1 AND o.id <= $2 AND m.id IS NOT NULL AND (o.status = 201 OR o.reverses <> 0)
			AND (o.branch_id IN (0, $3) OR $3 = 0) AND ($4 = '' OR $4 LIKE '%<' || o.kind || '>%')
		ORDER BY o.id LIMIT $5`, after, through, f.Branch, kinds.String(), f.Limit)
	if err != nil {
		return nil, 0, err
	}
	events = make([]api.Event, len(rows))
	for i, row := range rows {
		events[i] = row.describe(names)
	}
	if len(rows) == f.Limit {
		through = rows[len(rows)-1].position
	}
	return events, through, nil
}

// MemberEvents is what has happened to members since a bookmark.
func MemberEvents(r store.Reading, query api.FeedQuery) (api.Feed, error) {
	branch, err := r.Branch(query.Branch)
	if err != nil {
		return api.Feed{}, err
	}
	head, err := store.LastOperation(r.Tx)
	if err != nil {
		return api.Feed{}, err
	}
	position, _, hasChecksum := strings.Cut(string(query.After), "-")
	after := api.Cursor(position).Position()
	here, err := bookmark(r.Tx, after)
	if err != nil {
		return api.Feed{}, err
	}
	if after > head || (hasChecksum && here != query.After) {
		return api.Feed{}, api.NewProblem(api.HistoryChanged, "the ledger does not hold this bookmark; read on from an earlier one")
	}
	events, through, err := Filter{Branch: branch, Limit: store.PageSize}.Between(r.Tx, r.Catalogue, after, head)
	if err != nil {
		return api.Feed{}, err
	}
	next, err := bookmark(r.Tx, through)
	if err != nil {
		return api.Feed{}, err
	}
	return api.Feed{Items: events, Bookmark: next, More: through < head}, nil
}

// bookmark is a position with a checksum of the operation there, such as "812-5f3a09c1".
// A restored HQ gives the lost positions out again. Without the checksum, a reader who
// was past them would skip the new operations and never know.
func bookmark(tx *db.Tx, position int64) (api.Bookmark, error) {
	var key api.Key
	var received api.Instant
	_, err := tx.Get([]any{&key, &received}, `SELECT key, received_at FROM operations WHERE id = $1`, position)
	if err != nil {
		return "", err
	}
	checksum := crc32.ChecksumIEEE(fmt.Appendln(nil, key, received))
	return api.Bookmark(fmt.Sprintf("%d-%08x", position, checksum)), nil
}
