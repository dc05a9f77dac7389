package feed

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/rules/packs"
	"example.com/punchcard/hq-server/internal/store"
)

type orderRow struct {
	eventRow
	service        ledger.ServiceID
	tied, reversed bool
}

func (r *orderRow) fields() []any {
	return append(r.eventRow.fields(), &r.service, &r.tied)
}

// Order is whatever now has the claim on each service of an order, newest
// first, as far as one page goes.
func Order(r store.Reading, query api.OrderQuery) (api.Page[api.OrderLine], error) {
	rows, err := db.All(r.Tx, (*orderRow).fields, `
		SELECT `+eventColumns+`, held.part, held.tied
		FROM (
			SELECT DISTINCT operation_id, part, tied FROM claims c
			WHERE kind = 'order' AND ref = $1 AND ($2 = '' OR (SELECT member_id FROM cards WHERE folded = $2) =
				(SELECT COALESCE(NULLIF(merged_into, 0), id) FROM members WHERE id = c.member_id))
				AND turn = (SELECT MAX(turn) FROM claims WHERE kind = c.kind AND ref = c.ref AND member_id = c.member_id AND part = c.part)
		) AS held CROSS JOIN `+eventTables+`
		WHERE o.id = held.operation_id ORDER BY held.operation_id DESC, held.part`, query.Order, query.Card.Folded())
	if err != nil {
		return api.Page[api.OrderLine]{}, err
	}
	_, err = journal.Look(r, func(d *ledger.Draft) (_ struct{}, err error) {
		for i, row := range rows {
			_, charge, unreadable := packs.ChargeOf(d, ledger.Claim{ClaimKey: ledger.OrderClaim(query.Order, row.service), Holder: row.ID})
			rows[i].reversed = charge.Reversed
			err = cmp.Or(err, unreadable)
		}
		return struct{}{}, err
	})
	lines := []api.OrderLine{}
	for _, row := range rows {
		// A suspicion ends with the redemption that caused it.
		if r.Actor.Reaches(row.branch) && (!row.tied || !row.reversed) && len(lines) < store.PageSize {
			lines = append(
				lines,
				api.OrderLine{Service: r.Services.Get(row.service).Code, State: row.state(), Event: row.describe(r.Catalogue)},
			)
		}
	}
	return api.Page[api.OrderLine]{Items: lines}, err
}

func (r *orderRow) state() api.OrderState {
	switch {
	case r.tied:
		return api.Suspected
	case r.reversed:
		return api.Reversed
	default:
		return api.Charged
	}
}
