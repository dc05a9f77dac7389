package journal

import (
	"encoding/json"
	"maps"
	"slices"

	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// writes is the steps that store a batch. The unique keys of its rows prove its guesses.
// Under the ledger's lock the other guards should never fire. They are there to keep
// the books right if the lock or the view ever fails.
func writes(view *ledger.View) []db.Step {
	pending := view.Pending
	var opened []ledger.Lot
	var moved, amended []change
	for _, id := range slices.Sorted(maps.Keys(pending.Lots)) {
		now, _ := view.Kept.Lots.Peek(id)
		lot := change{was: pending.Lots[id], now: now}
		if lot.was.ID == 0 {
			opened = append(opened, now)
			continue
		}
		moved = append(moved, lot)
		if lot.isAmended() {
			amended = append(amended, lot)
		}
	}
	return []db.Step{
		addRecord.Of(pending.Records),
		addMember.Of(pending.Members),
		addCard.Of(pending.Members),
		addSearchKey.Of(searchKeysOf(pending.Members)),
		addLot.Of(opened),
		moveLot.Of(moved),
		amendLot.Of(amended),
		addEntry.Of(pending.Entries),
		addUse.Of(pending.Uses),
		addClaim.Of(pending.Claims),
		addTaking.Of(pending.Takings),
		addRedemption.Of(pending.Redemptions),
		addReview.Of(pending.Reviews),
	}
}

type change struct{ was, now ledger.Lot }

// isAmended reports whether more has changed than the lot's balance.
func (c change) isAmended() bool {
	c.was.Balance = c.now.Balance
	return c.was != c.now
}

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

var addMember = db.NewInsert("members", `id, key, name, phone, version`, func(m ledger.NewMember) []any {
	return []any{m.ID, m.Key, m.Name, m.Phone, m.Version}
})

var addCard = db.NewInsert("cards", `folded, number, member_id`, func(m ledger.NewMember) []any {
	return []any{m.Card.Folded(), m.Card, m.ID}
})

type searchKey struct {
	text   string
	member ledger.MemberID
}

func searchKeysOf(members []ledger.NewMember) (keys []searchKey) {
	for _, member := range members {
		for _, text := range member.SearchKeys {
			keys = append(keys, searchKey{text, member.ID})
		}
	}
	return keys
}

var addSearchKey = db.NewInsert("search_terms", `term, member_id`, func(key searchKey) []any { return []any{key.text, key.member} })

var addLot = db.NewInsert("lots", store.LotColumns, func(l ledger.Lot) []any {
	return []any{
		l.ID, l.Operation, l.Kind, l.Member, l.Ref, l.Terms, l.Item, l.Free, l.Parent, l.Branch, l.Seller, l.SoldOn,
		l.ListPrice, l.Unknowns, l.FirstDay, l.LastDay, l.Paused, l.Due, l.Closed, l.Issued, l.Paid, l.Remaining, l.Value, l.Version,
	}
})

var belowZero = store.List(ledger.LotKindsWhere(func(kind ledger.LotTraits) bool { return kind.BelowZero })...)

// moveLot is the conditional update: it fails unless the lot is as the batch read it.
var moveLot = db.NewUpdate("lots",
	`remaining = remaining + $3, value = value + $4, version = $6`,
	`id = $1 AND version = $2 AND remaining = $5 AND (remaining + $3 >= 0 OR kind IN `+belowZero+`)`,
	func(l change) []any {
		return []any{l.was.ID, l.was.Version, l.now.Remaining - l.was.Remaining, l.now.Value - l.was.Value, l.was.Remaining, l.now.Version}
	})

// amendLot is a separate statement from moveLot, so that a swipe, which only moves a balance, updates
// no index of the lots.
var amendLot = db.NewUpdate("lots",
	`branch_id = $2, gaps = $3, first_day = $4, last_day = $5, paused = $6, due = $7, closed = $8, issued = $9, paid = $10`, `id = $1`,
	func(c change) []any {
		l := c.now
		return []any{l.ID, l.Branch, l.Unknowns, l.FirstDay, l.LastDay, l.Paused, l.Due, l.Closed, l.Issued, l.Paid}
	})

var addEntry = db.NewInsert(
	"entries",
	`operation_id, lot_id, number, line, cause, quantity, value, last_day, previous`,
	func(e ledger.Entry) []any {
		return []any{e.Operation, e.Lot, e.Number, e.Line, e.Cause, e.Quantity, e.Value, e.LastDay, e.Previous}
	},
)

var addTaking = db.NewInsert(
	"takings",
	`operation_id, number, line, purpose, units, method, amount, seller_id, sold_at`,
	func(t ledger.Taking) []any {
		return []any{t.Operation, t.Number, t.Line, t.For, t.Count, t.Method, t.Amount, t.Seller, t.SoldAt}
	},
)

var addUse = db.NewInsert(
	"counters",
	`first_day, per, subject_id, member_id, turn, operation_id, line, quantity, most, used`,
	func(u ledger.Use) []any {
		return []any{u.FirstDay, u.Per, u.Subject, u.Member, u.Turn, u.Operation, u.Line, u.Quantity, u.Most, u.Used}
	},
)

var addClaim = db.NewInsert("claims", `kind, ref, member_id, part, turn, operation_id, tied`, func(c ledger.Claim) []any {
	return []any{c.Kind, c.Ref, c.Member, c.Part, c.Turn, c.Operation, c.Tied}
})

const redemptionColumns = `operation_id, member_id, service_id, branch_id, day, at, card, order_ref, sure_order, repeated, visits, value, performer_id`

var addRedemption = db.NewInsert("redemptions", redemptionColumns,
	func(r ledger.Redemption) []any {
		return []any{
			r.Operation, r.Member, r.Service, r.Branch, r.Day, r.At, r.Card, r.Order, r.SureOrder, r.Repeated,
			r.Visits, r.Value, r.Performer,
		}
	})

var addReview = db.NewInsert("reviews", `operation_id, branch_id, fields`, func(r ledger.Review) []any {
	fields, _ := json.Marshal(r.Details) // the api types always marshal
	return []any{r.Operation, r.Branch, string(fields)}
})
