// Package statement answers "why does my card show 7?": every movement of what
// a member holds, with the balance after it.
package statement

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/running/access"
	"example.com/punchcard/hq-server/internal/store"
)

// theirs is the lots that a member's card shows: their own, and packs that are shared with them.
var theirs = ` FROM lots WHERE id IN (
	SELECT id FROM lots WHERE member_id = $1
	UNION ALL SELECT pack.id FROM lots shares CROSS JOIN lots pack
	WHERE shares.member_id = $1 AND shares.kind = 'share' AND NOT shares.closed AND pack.ref = shares.ref AND pack.kind IN ` + store.PackKinds + `)`

// chains is the entries of those lots, newest first. A lot names the last operation that
// moved it, and each entry names the one before, so a statement needs no index that every
// swipe would have to keep up. Each chain stops once it has a page's worth beyond the cursor.
var chains = `
	WITH RECURSIVE chain (lot, operation, taken) AS (
		SELECT id, version, 0` + theirs + `
		UNION ALL
		SELECT lot, (SELECT MIN(previous) FROM entries WHERE operation_id = operation AND lot_id = lot),
			taken + CASE WHEN operation < $2 THEN 1 ELSE 0 END
		FROM chain WHERE operation > 0 AND taken < $3
	)
	SELECT operation_id, lot_id, number, line, cause, quantity, last_day
	FROM chain CROSS JOIN entries WHERE operation_id = operation AND lot_id = lot ORDER BY operation_id DESC, number DESC`

func entryFields(e *ledger.Entry) []any {
	return []any{&e.Operation, &e.Lot, &e.Number, &e.Line, &e.Cause, &e.Quantity, &e.LastDay}
}

// pageSize counts operations. It is small because a page is read at the counter.
const pageSize = 50

// Read is a page of a member's statement, newest first.
func Read(r store.Reading, query api.StatementQuery) (api.Statement, error) {
	holder, err := store.HolderOf(r.Tx, query.Number)
	if err != nil {
		return api.Statement{}, err
	}
	if holder.ID == 0 {
		return api.Statement{}, api.Missing(api.UnknownCard, "no member has this card")
	}
	before := cmp.Or(query.After.Position(), math.MaxInt64)
	lots, err := db.All(r.Tx, store.LotFields, `SELECT `+store.LotColumns+theirs, holder.ID)
	if err != nil {
		return api.Statement{}, fmt.Errorf("reading a statement's lots: %w", err)
	}
	entries, err := db.All(r.Tx, entryFields, chains, holder.ID, before, pageSize)
	if err != nil {
		return api.Statement{}, fmt.Errorf("reading a statement's entries: %w", err)
	}
	// The balances are worked back from today's, so the rows of earlier pages are made too, and dropped here.
	rows := slices.DeleteFunc(historyOf(r, lots, entries).rows(entries), func(row row) bool {
		return int64(row.Operation) >= before || (query.Account != "" && row.Account != query.Account)
	})
	var result api.Statement
	var operations []ledger.OperationID
	for i, row := range rows {
		if len(operations) == pageSize && operations[pageSize-1] != row.Operation {
			rows = rows[:i]
			result.Next = api.CursorAt(int64(operations[pageSize-1]))
			break
		}
		operations = slices.Compact(append(operations, row.Operation))
	}
	result.Items, err = explain(r, operations, rows)
	if err != nil {
		return api.Statement{}, fmt.Errorf("reading a statement's operations: %w", err)
	}
	result.Silent, err = access.SilentDesks(r, 0)
	return result, err
}

// A story is what an operation adds to its entries.
type story struct {
	ledger.Record
	visit    ledger.Redemption
	reversed []int
}

var stories = db.NewLookup(`
	SELECT key, kind, o.at, received_at, o.branch_id, verdict, `+store.ActorColumns+`,
		COALESCE(service_id, 0), COALESCE(card, ''), COALESCE(order_ref, ''), COALESCE(performer_id, 0)
	FROM operations o LEFT JOIN redemptions ON operation_id = CASE WHEN o.kind = `+store.Quoted(api.Reversals.Kind)+` THEN reverses ELSE id END WHERE id = $1`,
	func(id ledger.OperationID) []any { return []any{id} },
	func(s *story) []any {
		return slices.Concat([]any{&s.Key, &s.Kind, &s.At, &s.Received, &s.Branch, &s.Body}, store.ActorFields(&s.Actor),
			[]any{&s.visit.Service, &s.visit.Card, &s.visit.Order, &s.visit.Performer})
	})

var reversedLines = db.NewLookup(`SELECT part FROM operations o CROSS JOIN `+store.ReversalClaims(`o.key`)+` AND o.id = $1`,
	func(id ledger.OperationID) []any { return []any{id} }, func(line *int) []any { return []any{line} })

// explain adds to each row what its operation says: when, where, who and why.
func explain(r store.Reading, operations []ledger.OperationID, rows []row) ([]api.Movement, error) {
	told := map[ledger.OperationID]*story{}
	err := r.Tx.Run(
		stories.Of(operations, func(id ledger.OperationID, s story) { told[id] = &s }),
		reversedLines.Of(operations, func(id ledger.OperationID, line int) { told[id].reversed = append(told[id].reversed, line) }),
	)
	if err != nil {
		return nil, err
	}
	movements := make([]api.Movement, len(rows))
	for i, row := range rows {
		m := row.Movement
		s := cmp.Or(told[row.Operation], &story{})
		var said struct {
			Reason api.Name
			Order  api.Order
		}
		_ = json.Unmarshal([]byte(s.Body), &said) // few verdicts have either
		if row.Cause == ledger.Redated {
			m.Type = cmp.Or(s.Kind.Traits().Redating, m.Type)
		}
		m.ID = s.Key
		m.At = s.At
		m.Branch = r.Branches.Get(s.Branch).Code
		m.Actor = r.Describe(s.Actor)
		m.Service = r.Services.Get(s.visit.Service).Code
		m.Card = s.visit.Card
		m.Performer = r.Staff.Get(s.visit.Performer).Code
		m.Order = cmp.Or(s.visit.Order, said.Order)
		m.Reason = said.Reason
		m.Late = s.Received > s.At.Add(api.LateAfter)
		m.Reversed = row.Reversible() && !row.kept && slices.Contains(s.reversed, row.Line)
		if m.Reversed && m.State != "" {
			m.State = api.TakenBack
		}
		movements[i] = m
	}
	return movements, nil
}
