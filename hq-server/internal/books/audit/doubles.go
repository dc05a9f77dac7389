package audit

import (
	"encoding/json"
	"fmt"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// The queries below each list pairs of redemptions of one service for one member,
// as `a` and `b`, of which at least one is after operation $1.
var (
	window = fmt.Sprint(api.RepeatWindow.Milliseconds())

	sameService = `a.member_id = b.member_id AND a.service_id = b.service_id`
	// anyOrder is always true. The index has sure_order before the time, so it can be
	// searched by time only if that column's values are named.
	anyOrder = `a.sure_order IN (FALSE, TRUE)`

	// near is the pairs that are close in time. If programs gave both charges their order
	// numbers (sure_order), they are known to be two services. Those pairs are never
	// looked at, because one busy card can have millions.
	near = nearWhere(`b.sure_order = FALSE AND `+anyOrder) + ` UNION ` + nearWhere(`b.sure_order = TRUE AND a.sure_order = FALSE`)

	// doubtful is the pairs that may be close in time, because b's desk had lost the time.
	// It leaves out an a that the same desk made after losing the time, since one clock
	// timed both and the cashier saw both. Otherwise a desk that was offline for two days
	// would put every member who came on both days in review.
	doubtful = `
		SELECT a.operation_id, b.operation_id
		FROM doubtful_times d CROSS JOIN redemptions b CROSS JOIN operations ob CROSS JOIN redemptions a CROSS JOIN operations oa
		WHERE b.operation_id = d.operation_id AND ob.id = d.operation_id AND oa.id = a.operation_id
			AND (oa.token_id <> ob.token_id OR a.at <= d.earliest)
			AND ` + sameService + ` AND ` + anyOrder + `
			AND a.at BETWEEN d.earliest - ` + window + ` AND ob.received_at + ` + window + `
			AND ABS(a.at - b.at) > ` + window + ` AND (a.operation_id > $1 OR b.operation_id > $1)`

	// resent pairs a swipe b, which a restore lost, with a program's callback a, which has
	// no time of its own. Say that the swipe was at 10:00, and the repeat guard stopped the
	// callback at 10:01. If the program sends it again at 15:00, after the restore, it is
	// dated 15:00 and accepted, and the two no longer look close.
	resent = `
		SELECT a.operation_id, b.operation_id
		FROM refilled f CROSS JOIN redemptions b CROSS JOIN operations ob CROSS JOIN redemptions a CROSS JOIN operations oa
		WHERE b.operation_id = f.operation_id AND ob.id = f.operation_id AND oa.id = a.operation_id AND oa.at = oa.received_at
			AND ` + sameService + ` AND a.sure_order = TRUE AND NOT a.repeated
			AND a.at > b.at + ` + window + ` AND a.at <= ob.received_at + ` + window + ` AND (a.operation_id > $1 OR b.operation_id > $1)`
)

// nearWhere lists the pairs that the repeat guard would have stopped. It leaves out a pair if
// a person chose to charge the later one in spite of the earlier, which marks it as repeated.
// After a restore the two may have come back in either order, so "later" goes by their
// times: nobody can have seen a charge that was made after their own.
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

// wereTwoMembers reports whether the charges were made to two separate records, which were merged only later.
func wereTwoMembers(a, b charge) bool {
	merged := max(a.mergedAt, b.mergedAt)
	mergedBefore := merged != 0 && merged <= max(a.At, b.At)
	return a.madeFor != b.madeFor && a.Card != b.Card && !mergedBefore
}

var charges = db.NewLookup(`
	SELECT key, staff_id, o.member_id, r.at, r.branch_id, service_id, card, order_ref,
		COALESCE((SELECT merging.at FROM members m CROSS JOIN refilled f CROSS JOIN operations merging
			WHERE m.id = o.member_id AND merged_into <> 0 AND f.operation_id = m.version AND merging.id = m.version), 0),
		`+store.IsReversed(`o.key`)+`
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
		if a.reversed || b.reversed || wereTwoMembers(a, b) {
			continue
		}
		if p.a < p.b {
			findings = append(findings, chargedTwice(names, a, b))
		} else {
			findings = append(findings, chargedTwice(names, b, a))
		}
	}
	return findings, nil
}

// chargedTwice is a review of the charge that reached the ledger second, which is
// the one to give back. So if a service was charged three times, no review offers to reverse the first.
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
