package journal

import (
	"encoding/json"

	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// stores is the steps that write a batch. The ledger's lock should make every
// guard here idle; they are what keeps the books right if it ever does not.
func stores(view *ledger.View) []db.Step {
	pending := view.Pending
	var openedLots []ledger.Lot
	var movedLots []change
	for id, was := range pending.Lots {
		if now, _ := view.Lots.Peek(id); was.ID == 0 {
			openedLots = append(openedLots, now)
		} else {
			movedLots = append(movedLots, change{was, now})
		}
	}
	return []db.Step{
		addRecord.Of(pending.Records),
		addLot.Of(openedLots),
		moveLot.Of(movedLots),
		addEntry.Of(pending.Entries),
		addUse.Of(pending.Uses),
		addClaim.Of(pending.Claims),
		addRedemption.Of(pending.Redemptions),
		addReview.Of(pending.Reviews),
	}
}

type change struct{ was, now ledger.Lot }

var addRecord = db.NewInsert(
	"operations",
	`id, key, kind, fingerprint, status, verdict, at, received_at, day, branch_id, member_id, reverses, source, token_id, staff_id, approver_id, unverified`,
	func(r ledger.Record) []any {
		return []any{
			r.ID, r.Key, r.Kind, r.Fingerprint, r.Status, r.Body, r.At, r.Received, r.Day, r.Branch, r.Member,
			r.Reverses, r.Source, r.Token, r.Staff, r.Approver, r.Unverified,
		}
	},
)

var addLot = db.NewInsert("lots", lotColumns, func(l ledger.Lot) []any {
	return []any{
		l.Member, l.ID, l.Operation, l.Pack, l.Terms, l.Item, l.FirstDay, l.LastDay, l.Issued, l.Paid, l.ListPrice,
		l.Remaining, l.Value, l.Closed, l.Version,
	}
})

var moveLot = db.NewUpdate("lots",
	`remaining = remaining + $3, value = value + $4, closed = $5, version = $7`,
	`id = $1 AND version = $2 AND remaining = $6 AND (remaining + $3 >= 0 OR issued = 0)`,
	func(l change) []any {
		return []any{
			l.was.ID, l.was.Version, l.now.Remaining - l.was.Remaining, l.now.Value - l.was.Value, l.now.Closed,
			l.was.Remaining, l.now.Version,
		}
	})

var addEntry = db.NewInsert("entries", `operation_id, line, lot_id, quantity, value`, func(e ledger.Entry) []any {
	return []any{e.Operation, e.Line, e.Lot, e.Quantity, e.Value}
})

var addUse = db.NewInsert("counters", `first_day, per, lot_id, turn, operation_id, line, quantity, most, used`, func(u ledger.Use) []any {
	return []any{u.FirstDay, u.Per, u.Lot, u.Turn, u.Operation, u.Line, u.Quantity, u.Most, u.Used}
})

var addClaim = db.NewInsert("claims", `kind, ref, member_id, part, turn, operation_id, tied`, func(c ledger.Claim) []any {
	return []any{c.Kind, c.Ref, c.Member, c.Part, c.Turn, c.Operation, c.Tied}
})

const redemptionColumns = `operation_id, member_id, service_id, branch_id, day, at, card, order_ref, sure_order, visits, value, performer_id`

var addRedemption = db.NewInsert("redemptions", redemptionColumns,
	func(r ledger.Redemption) []any {
		return []any{r.Operation, r.Member, r.Service, r.Branch, r.Day, r.At, r.Card, r.Order, r.SureOrder, r.Visits, r.Value, r.Performer}
	})

var addReview = db.NewInsert("reviews", `operation_id, branch_id, fields`, func(r ledger.Review) []any {
	fields, _ := json.Marshal(r.Details) // the api types always marshal
	return []any{r.Operation, r.Branch, string(fields)}
})
