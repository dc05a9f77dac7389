// Package reports reads the ledger for people.
package reports

import (
	"cmp"
	"math"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/catalogue"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

type dayRow struct {
	api.DayRow
	position        int64
	branch          ledger.BranchID
	service         ledger.ServiceID
	performer       ledger.StaffID
	actor, reverser ledger.Actor
}

func (r *dayRow) fields() []any {
	return slices.Concat(
		[]any{&r.position, &r.ID, &r.At, &r.branch, &r.Card, &r.Name, &r.service, &r.Count, &r.Value, &r.Order, &r.performer},
		catalogue.ActorFields(&r.actor), catalogue.ActorFields(&r.reverser),
	)
}

const dayRows = `
	SELECT r.operation_id, o.key, r.at, r.branch_id, r.card, m.name, r.service_id, r.visits, r.value, r.order_ref, r.performer_id,
		o.source, o.token_id, o.staff_id, o.approver_id, o.unverified,
		COALESCE(undo.source, ''), COALESCE(undo.token_id, 0), COALESCE(undo.staff_id, 0), COALESCE(undo.approver_id, 0), COALESCE(undo.unverified, FALSE)
	FROM redemptions r
	JOIN operations o ON o.id = r.operation_id
	JOIN members m ON m.id = r.member_id
	LEFT JOIN operations undo ON undo.id = (SELECT operation_id FROM claims WHERE kind = 'reversal' AND ref = o.key)
	WHERE r.day = $1`

// Day is a page of a business day's accepted redemptions.
func Day(r catalogue.Reading, query api.DayQuery) (api.Page[api.DayRow], error) {
	branch, err := r.Branch(query.Branch)
	if err != nil {
		return api.Page[api.DayRow]{}, err
	}
	sql, args := dayRows, []any{query.Day, query.After.Position(), catalogue.PageSize + 1}
	if branch != 0 {
		sql, args = sql+` AND r.branch_id = $4`, append(args, branch)
	}
	order := ` AND r.operation_id > $2 ORDER BY r.operation_id LIMIT $3`
	if query.First == "newest" {
		order, args[1] = ` AND r.operation_id < $2 ORDER BY r.operation_id DESC LIMIT $3`, cmp.Or(query.After.Position(), math.MaxInt64)
	}
	rows, err := db.All(r.Tx, (*dayRow).fields, sql+order, args...)
	return catalogue.PageOf(rows, func(row dayRow) (api.DayRow, int64) {
		row.Branch, row.Service = r.Branches.Get(row.branch).Code, r.Services.Get(row.service).Code
		row.Performer, row.Actor = r.Staff.Get(row.performer).Code, r.Describe(row.actor)
		if row.reverser.Source != "" {
			row.Reversed, row.ReversedBy = true, new(r.Describe(row.reverser))
		}
		return row.DayRow, row.position
	}), err
}
