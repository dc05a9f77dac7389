package audit

import (
	"encoding/json"
	"fmt"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// The queries below each list pairs of redemptions of one service for one member,
// as `a` and `b`, of which at least one is after operation $1.
var (
	window = fmt.Sprint(api.RepeatWindow.Milliseconds())

	sameService = `a.member_id = b.member_id AND a.service_id = b.service_id`
	// anyOrder names both kinds of order, so that the index can be searched by time.
	anyOrder = `a.sure_order IN (FALSE, TRUE)`

	// Two charges are explained if programs gave both their orders. Those pairs are never
	// looked at, because one busy card can have millions.
	near = nearWhere(`b.sure_order = FALSE AND `+anyOrder) + ` UNION ` + nearWhere(`b.sure_order = TRUE AND a.sure_order = FALSE`)

	// doubtful may be near, since the time of b is not known. What b's own desk did
	// after losing the time is left out. One clock timed both, and the cashier saw both;
	// otherwise two days without a line would put every regular in review.
	doubtful = `
		SELECT a.operation_id, b.operation_id
		FROM doubtful_times d CROSS JOIN redemptions b CROSS JOIN operations ob CROSS JOIN redemptions a CROSS JOIN operations oa
		WHERE b.operation_id = d.operation_id AND ob.id = d.operation_id AND oa.id = a.operation_id
			AND (oa.token_id <> ob.token_id OR a.at <= d.earliest)
			AND ` + sameService + ` AND ` + anyOrder + `
			AND a.at BETWEEN d.earliest - ` + window + ` AND ob.received_at + ` + window + `
			AND ABS(a.at - b.at) > ` + window + ` AND (a.operation_id > $1 OR b.operation_id > $1)`

	// resent is a swipe that a restore lost, and a program's callback with no time of
	// its own. If the callback was sent again after the restore, it is dated then,
	// however long after the swipe that was, and the guard that stopped it before did not.
	resent = `
		SELECT a.operation_id, b.operation_id
		FROM refilled f CROSS JOIN redemptions b CROSS JOIN operations ob CROSS JOIN redemptions a CROSS JOIN operations oa
		WHERE b.operation_id = f.operation_id AND ob.id = f.operation_id AND oa.id = a.operation_id AND oa.at = oa.received_at
			AND ` + sameService + ` AND a.sure_order = TRUE AND NOT a.repeated
			AND a.at > b.at + ` + window + ` AND a.at <= ob.received_at + ` + window + ` AND (a.operation_id > $1 OR b.operation_id > $1)`
)

// nearWhere lists what the repeat guard would have stopped, unless a person chose to
// charge the one in spite of the other. After a restore the two may have come back
// in either order, but nobody can have seen a charge that was made after their own.
func nearWhere(orders string) string {
	return `
		SELECT a.operation_id, b.operation_id FROM redemptions b CROSS JOIN redemptions a
		WHERE b.operation_id > $1 AND ` + sameService + ` AND ` + orders + `
			AND a.at BETWEEN b.at - ` + window + ` AND b.at + ` + window + ` AND a.operation_id < b.operation_id
			AND (NOT b.repeated OR EXISTS (SELECT 1 FROM refilled WHERE operation_id = b.operation_id))
			AND NOT (b.repeated AND a.at <= b.at) AND NOT (a.repeated AND a.at >= b.at)`
}

// A charge is a redemption that may be half of a pair.
type charge struct {
	ledger.Redemption
	staff   ledger.StaffID
	madeFor ledger.MemberID // before any merge
	// mergedAt is when that record was merged into another, if a restore undid the merge for a while.
	mergedAt api.Instant
	reversed bool
}

// wereTwoMembers reports charges of two records that were merged only later.
func wereTwoMembers(a, b charge) bool {
	merged := max(a.mergedAt, b.mergedAt)
	mergedBefore := merged != 0 && merged <= max(a.At, b.At)
	return a.madeFor != b.madeFor && a.Card != b.Card && !mergedBefore
}

var charges = db.NewLookup(`
	SELECT key, staff_id, o.member_id, r.at, r.branch_id, service_id, card, order_ref,
		COALESCE((SELECT merging.at FROM members m CROSS JOIN refilled f CROSS JOIN operations merging
			WHERE m.id = o.member_id AND merged_into <> 0 AND f.operation_id = m.version AND merging.id = m.version), 0),
		EXISTS (SELECT 1 FROM claims c WHERE c.kind = 'reversal' AND c.ref = o.key)
	FROM redemptions r JOIN operations o ON o.id = r.operation_id WHERE r.operation_id = $1`,
	func(id ledger.OperationID) []any { return []any{id} },
	func(c *charge) []any {
		return []any{&c.Key, &c.staff, &c.madeFor, &c.At, &c.Branch, &c.Service, &c.Card, &c.Order, &c.mergedAt, &c.reversed}
	})

type pair struct{ a, b ledger.OperationID }

// doubleCharges finds two standing charges of one service that nothing explains.
func doubleCharges(tx *db.Tx, names *ledger.Catalogue, after ledger.OperationID) ([]finding, error) {
	pairs, err := db.All(tx, func(p *pair) []any { return []any{&p.a, &p.b} },
		near+` UNION `+doubtful+` UNION `+resent+` ORDER BY 2, 1`, after)
	if err != nil {
		return nil, err
	}
	var ids []ledger.OperationID
	for _, p := range pairs {
		ids = append(ids, p.a, p.b)
	}
	slices.Sort(ids)
	found := map[ledger.OperationID]charge{}
	err = tx.Run(charges.Of(slices.Compact(ids), func(id ledger.OperationID, c charge) { found[id] = c }))
	if err != nil {
		return nil, err
	}
	var findings []finding
	for _, p := range pairs {
		a := found[p.a]
		b := found[p.b]
		switch {
		case a.reversed || b.reversed || wereTwoMembers(a, b):
		case p.a < p.b:
			findings = append(findings, chargedTwice(names, a, b))
		default:
			findings = append(findings, chargedTwice(names, b, a))
		}
	}
	return findings, nil
}

// chargedTwice is a review of the charge that reached the ledger second, which is
// the one to give back. Of three charges of one service, the first is then never offered.
func chargedTwice(names *ledger.Catalogue, first, second charge) finding {
	swipe := api.Redeem{
		Who: api.Who{Card: second.Card}, Where: api.Where{Branch: names.Branches.Get(second.Branch).Code},
		When: api.When{At: &second.At}, Service: names.Services.Get(second.Service).Code, Order: second.Order,
	}
	request, _ := json.Marshal(swipe) // the api types always marshal
	other := api.Earlier{ID: first.Key, At: first.At, Branch: names.Branches.Get(first.Branch).Code}
	return finding{
		about:  []api.Key{first.Key, second.Key},
		branch: second.Branch,
		Review: api.Review{
			Operation: second.Key, Kind: api.Redemptions.Kind, Happened: second.At, Card: second.Card,
			Staff: names.Staff.Get(second.staff).Code, Request: string(request),
			Problem: *ledger.InTheWay(api.ChargedTwice, "this service may have been charged twice", []api.Earlier{other}),
		},
	}
}
