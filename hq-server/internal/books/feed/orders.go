package feed

import (
	"fmt"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/rules/packs"
	"example.com/punchcard/hq-server/internal/store"
)

// An orderRow is the operation that has the claim on one service of an order.
type orderRow struct {
	eventRow
	service  ledger.ServiceID
	tied     bool // it did not name the order, and is only suspected of being for it
	reversed bool
}

func (r *orderRow) fields() []any {
	return append(r.eventRow.fields(), &r.service, &r.tied)
}

// orderClaims finds the latest turn of each claim on order $1. If $2 is not empty, it
// keeps only the claims of that card's member, and of any who were merged into them.
var orderClaims = `
	SELECT ` + eventColumns + `, held.part, held.tied
	FROM (
		SELECT DISTINCT operation_id, part, tied FROM claims c
		WHERE kind = ` + store.Quoted(ledger.OnOrder) + ` AND ref = $1
			AND ($2 = '' OR ` + store.MemberOfCard(`$2`) + ` = ` + store.MemberNow(`id = c.member_id`) + `)
			AND turn = (SELECT MAX(turn) FROM claims WHERE kind = c.kind AND ref = c.ref AND member_id = c.member_id AND part = c.part)
	) AS held CROSS JOIN ` + eventTables + `
	WHERE o.id = held.operation_id ORDER BY held.operation_id DESC, held.part`

// Order lists the operation that paid for each service of an order, newest first, as far as one page goes.
func Order(r store.Reading, query api.OrderQuery) (api.Page[api.OrderLine], error) {
	rows, err := db.All(r.Tx, (*orderRow).fields, orderClaims, query.Order, query.Card.Folded())
	if err != nil {
		return api.Page[api.OrderLine]{}, err
	}
	if err := markReversed(r, query.Order, rows); err != nil {
		return api.Page[api.OrderLine]{}, fmt.Errorf("reading an order's charges: %w", err)
	}
	lines := []api.OrderLine{}
	for _, row := range rows {
		noLongerSuspected := row.tied && row.reversed
		if noLongerSuspected || !r.Actor.Reaches(row.branch) {
			continue
		}
		lines = append(
			lines,
			api.OrderLine{Service: r.Services.Get(row.service).Code, State: row.state(), Event: row.describe(r.Catalogue)},
		)
		if len(lines) == store.PageSize {
			break
		}
	}
	return api.Page[api.OrderLine]{Items: lines}, nil
}

// markReversed asks the rules which of the rows' charges have been reversed.
func markReversed(r store.Reading, order api.Order, rows []orderRow) error {
	_, err := journal.Look(r, func(d *ledger.Draft) (api.Nothing, error) {
		// Until its rows are loaded a charge may be unreadable. Going on to the others
		// lets the journal load what they all need at once.
		var firstErr error
		for i, row := range rows {
			claim := ledger.Claim{ClaimKey: ledger.OrderClaim(order, row.service), Holder: row.ID}
			_, charge, err := packs.ChargeOf(d, claim)
			if err != nil && firstErr == nil {
				firstErr = err
			}
			rows[i].reversed = charge.Reversed
		}
		return api.Nothing{}, firstErr
	})
	return err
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
