// Package reconcile recomputes every stored figure from the append-only rows.
// It repairs nothing.
package reconcile

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/catalogue"
	"example.com/punchcard/hq-server/internal/db"
)

// A check's query gives a subject and, for each figure, what is stored and what
// is computed. Stacking the two sides finds a row that is missing from either.
type check struct {
	figures []string
	sql     string
}

var checks = []check{
	{[]string{"lot remaining", "lot value", "lot issued", "lot paid"}, `
		SELECT 'lot ' || id || COALESCE((SELECT ' of ' || kind || ' ' || ref FROM lots WHERE lots.id = sums.id), ''), a, b, c, d, e, f, g, h FROM (
			SELECT id, SUM(a) AS a, SUM(b) AS b, SUM(c) AS c, SUM(d) AS d, SUM(e) AS e, SUM(f) AS f, SUM(g) AS g, SUM(h) AS h FROM (
				SELECT id, remaining AS a, 0 AS b, value AS c, 0 AS d, issued AS e, 0 AS f, paid AS g, 0 AS h FROM lots
				UNION ALL SELECT lot_id, 0, quantity, 0, value, 0, quantity * issuing, 0, value * issuing FROM (
					SELECT *, CASE WHEN cause IN ('sold', 'earned', 'received', 'imported', 'adjusted', 'transferred', 'shared', 'expired') THEN 1 ELSE 0 END AS issuing FROM entries) AS x
			) AS sides GROUP BY id
		) AS sums WHERE a <> b OR c <> d OR e <> f OR g <> h ORDER BY id`},
	{[]string{"counter used"}, `
		SELECT 'lot ' || subject_id || ' in the ' || per || ' from ' || first_day, used, total FROM (
			SELECT first_day, per, subject_id, used, SUM(quantity) OVER (PARTITION BY first_day, per, subject_id, member_id ORDER BY turn) AS total FROM counters
		) AS turns WHERE used <> total`},
	{[]string{"redemption visits", "redemption value"}, `
		SELECT 'operation ' || COALESCE((SELECT key FROM operations WHERE id = operation_id), '?'), a, b, c, d FROM (
			SELECT operation_id, visits AS a, value AS c,
				(SELECT COALESCE(-SUM(quantity), 0) FROM entries e WHERE e.operation_id = r.operation_id AND line >= 0) AS b,
				(SELECT COALESCE(-SUM(value), 0) FROM entries e WHERE e.operation_id = r.operation_id AND line >= 0) AS d
			FROM redemptions r
		) AS sums WHERE a <> b OR c <> d ORDER BY operation_id`},
	{[]string{"entries without an accepted operation"}, `
		SELECT 'operation number ' || operation_id, COUNT(*), 0 FROM entries
		WHERE NOT EXISTS (SELECT 1 FROM operations WHERE id = operation_id AND status < 300)
		GROUP BY operation_id ORDER BY operation_id`},
}

// Run lists the differences. It reads one snapshot, so writes that go on
// meanwhile cannot cause a false one.
func Run(r catalogue.Reading, _ api.Nothing) (api.Reconciliation, error) {
	books := api.Reconciliation{Differences: []api.Difference{}}
	var steps []db.Step
	for _, c := range checks {
		steps = append(steps, db.Query(func(row db.Row) error {
			found := make([]api.Difference, len(c.figures))
			fields := []any{&found[0].Subject}
			for i := range found {
				fields = append(fields, &found[i].Stored, &found[i].Computed)
			}
			err := row.Scan(fields...)
			for i, difference := range found {
				if difference.Stored != difference.Computed {
					difference.Subject, difference.Figure = found[0].Subject, c.figures[i]
					books.Differences = append(books.Differences, difference)
				}
			}
			return err
		}, c.sql))
	}
	err := r.Tx.Run(steps...)
	return books, err
}
