package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/records/members"
	"example.com/punchcard/hq-server/internal/store"
)

type dayRow struct {
	api.DayRow
	position        int64
	day             api.Day
	branch          ledger.BranchID
	service         ledger.ServiceID
	performer       ledger.StaffID
	actor, reverser ledger.Actor
	verdict         struct{ Count, Remaining *api.Visits }
}

func (r *dayRow) fields() []any {
	return slices.Concat(
		[]any{&r.position, &r.ID, &r.day, &r.At, &r.branch, &r.Card, &r.Name, &r.service, &r.Used, &r.Value, &r.Order, &r.performer},
		[]any{&r.Repeated, &r.Late, &r.Doubtful, &db.JSON{Of: &r.verdict}},
		store.ActorFields(&r.actor),
		store.ActorFields(&r.reverser),
	)
}

func (r *dayRow) describe(names *ledger.Catalogue) api.DayRow {
	r.Branch = names.Branches.Get(r.branch).Code
	r.Service = names.Services.Get(r.service).Code
	r.Performer = names.Staff.Get(r.performer).Code
	r.Actor = names.Describe(r.actor)
	r.Count = r.Used
	if r.verdict.Count != nil {
		r.Count = *r.verdict.Count
	}
	r.Remaining = r.verdict.Remaining
	if r.reverser.Source != "" {
		r.Reversed = true
		r.ReversedBy = new(names.Describe(r.reverser))
	}
	return r.DayRow
}

var (
	// A swipe is late if it took over 10 minutes to reach HQ, or arrived after its day was closed.
	isLate = `(o.received_at - o.at > 600000 OR EXISTS (
		SELECT 1 FROM ` + store.CloseClaims(`r.day`, `r.branch_id`) + ` AND claims.operation_id < r.operation_id))`

	dayRows = `
		SELECT r.operation_id, o.key, r.day, r.at, r.branch_id, r.card, m.name, r.service_id, r.visits, r.value, r.order_ref, r.performer_id,
			r.repeated, ` + isLate + `, EXISTS (SELECT 1 FROM doubtful_times t WHERE t.operation_id = r.operation_id),
			o.verdict, o.source, o.token_id, o.staff_id, o.approver_id, o.unverified,
			COALESCE(undo.source, ''), COALESCE(undo.token_id, 0), COALESCE(undo.staff_id, 0), COALESCE(undo.approver_id, 0), COALESCE(undo.unverified, FALSE)
		FROM redemptions r
		LEFT JOIN operations o ON o.id = r.operation_id
		LEFT JOIN members m ON m.id = r.member_id
		LEFT JOIN operations undo ON undo.id = (SELECT operation_id FROM ` + store.ReversalClaims(`o.key`) + `)`
)

// markConditions finds the redemptions that have each mark.
var markConditions = map[string]string{
	"reversed":   store.IsReversed(`o.key`),
	"late":       isLate,
	"repeated":   `r.repeated`,
	"unverified": `o.unverified`,
}

// A filter is a WHERE clause being put together. Its conditions have a ? for each argument.
type filter struct {
	conditions []string
	args       []any
}

func (f *filter) addIf(applies bool, condition string, args ...any) {
	if applies {
		f.add(condition, args...)
	}
}

func (f *filter) add(condition string, args ...any) {
	for _, arg := range args {
		f.args = append(f.args, arg)
		condition = strings.Replace(condition, "?", fmt.Sprint("$", len(f.args)), 1)
	}
	f.conditions = append(f.conditions, condition)
}

func (f *filter) rows(tx *db.Tx, order string, limit int) ([]dayRow, error) {
	sql := fmt.Sprint(dayRows, ` WHERE `, strings.Join(f.conditions, ` AND `), ` ORDER BY `, order, ` LIMIT `, limit)
	return db.All(tx, (*dayRow).fields, sql, f.args...)
}

// Day is a page of a business day's accepted redemptions.
func Day(r store.Reading, query api.DayQuery) (api.Page[api.DayRow], error) {
	branch, err := r.Branch(query.Branch)
	if err != nil {
		return api.Page[api.DayRow]{}, err
	}
	newest := query.First == "newest"
	var f filter
	f.add(`r.day = ?`, query.Day)
	f.addIf(branch != 0, `r.branch_id = ?`, branch)
	f.addIf(!newest, `r.operation_id > ?`, query.After.Position())
	f.addIf(newest, `r.operation_id < ?`, cmp.Or(query.After.Position(), math.MaxInt64))
	// The "+ 0" keeps the database from using an index on that column, so that it reads by day.
	f.addIf(query.Service != "", `r.service_id + 0 = ?`, r.Services.ID(query.Service))
	// An unknown person becomes -1, which matches no row. Zero would match the rows that name nobody.
	f.addIf(query.Staff != "", `? IN (o.staff_id, r.performer_id)`, cmp.Or(r.Staff.ID(query.Staff), -1))
	f.addIf(query.Source != "", `o.source = ?`, query.Source)
	f.addIf(query.Mark != "", markConditions[query.Mark])
	start, end := members.RangesOf(query.Text)
	f.addIf(query.Text != "", `(r.order_ref = ? OR r.member_id + 0 IN (
		SELECT member_id FROM cards WHERE folded = ? UNION ALL SELECT member_id FROM search_terms WHERE term >= ? AND term < ?
		UNION ALL SELECT member_id FROM search_terms WHERE term >= ? AND term < ?))`,
		query.Text, api.CardNumber(query.Text).Folded(), start.From, start.To, end.From, end.To)
	order := `r.operation_id`
	if newest {
		order += ` DESC`
	}
	rows, err := f.rows(r.Tx, order, store.PageSize+1)
	if err != nil {
		return api.Page[api.DayRow]{}, fmt.Errorf("listing the redemptions of %s: %w", query.Day, err)
	}
	return store.PageOf(rows, func(row dayRow) (api.DayRow, int64) { return row.describe(r.Catalogue), row.position }), nil
}
