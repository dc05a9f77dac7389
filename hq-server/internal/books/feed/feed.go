// Package feed reads operations back: by key, by order, in commit order, or as
// the audit trail.
package feed

import (
	"encoding/json"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// Needs is the right that each kind of operation takes.
type Needs map[api.Kind]ledger.Rights

// Verdict is an operation's stored answer. To a reader who could not have made
// the request, the operation does not exist.
func (needs Needs) Verdict(r store.Reading, query api.VerdictQuery) (json.RawMessage, error) {
	var record ledger.Record
	found, err := r.Tx.Get(
		[]any{&record.Kind, &record.Branch, &record.Body},
		`SELECT kind, branch_id, verdict FROM operations WHERE key = $1`, query.ID,
	)
	if err != nil {
		return nil, err
	}
	if !found || !r.Actor.May(needs[record.Kind]) || !r.Actor.Reaches(record.Branch) {
		return nil, api.NewProblem(api.NotFound, "there is no such operation")
	}
	return json.RawMessage(record.Body), nil
}

type auditRow struct {
	api.Change
	position int64
	actor    ledger.Actor
}

func (r *auditRow) fields() []any {
	return append(
		[]any{&r.position, &r.ID, &r.Kind, &r.At, &r.Address, &db.JSON{Of: &r.Before}, &db.JSON{Of: &r.After}},
		store.ActorFields(&r.actor)...)
}

// Audit is a page of the changes to the catalogue, settings, staff and tokens.
func Audit(r store.Reading, page api.After) (api.Page[api.Change], error) {
	rows, err := db.All(r.Tx, (*auditRow).fields, `
		SELECT id, key, kind, received_at, address, was, became, `+store.ActorColumns+`
		FROM audit JOIN operations ON id = operation_id WHERE operation_id > $1 ORDER BY operation_id LIMIT $2`,
		page.After.Position(), store.PageSize+1)
	if err != nil {
		return api.Page[api.Change]{}, err
	}
	return store.PageOf(rows, func(row auditRow) (api.Change, int64) {
		row.Actor = r.Describe(row.actor)
		return row.Change, row.position
	}), nil
}
