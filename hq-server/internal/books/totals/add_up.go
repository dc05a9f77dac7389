package totals

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
)

// Writing totals holds the ledger's lock, so they are added up in steps. Each step takes
// as many operations as should give about rowsAtOnce totals, going by the step before.
const (
	rowsAtOnce   = 3000
	fewestAtOnce = 500
	mostAtOnce   = 50_000
)

// A step is the totals of the operations after one and up to another.
type step struct {
	after, through int64
	head           int64 // the last operation of all
	rows           []total
	// outdated says that the stored totals are wrong by now, and must be worked out again from the start.
	outdated bool
}

// AddUp brings the stored totals up to date. It sums outside the ledger's lock.
func AddUp(ctx context.Context, database *db.DB) error {
	atOnce := int64(fewestAtOnce)
	for {
		var next step
		err := database.Read(ctx, func(tx *db.Tx) error { return next.sum(tx, atOnce) })
		if err != nil {
			return fmt.Errorf("summing the daily totals: %w", err)
		}
		if next.after == next.head {
			return nil
		}
		if err := database.Write(ctx, next.write); err != nil {
			return fmt.Errorf("storing the daily totals: %w", err)
		}
		if next.through == next.head && !next.outdated {
			return nil
		}
		atOnce = atOnce * rowsAtOnce / int64(len(next.rows)+1)
		atOnce = min(max(atOnce, fewestAtOnce), mostAtOnce)
	}
}

func (s *step) sum(tx *db.Tx, atOnce int64) (err error) {
	s.after, s.head, err = Progress(tx)
	if err != nil {
		return err
	}
	s.through = min(s.head, s.after+atOnce)
	s.outdated, err = completesOldLot(tx, s.after, s.through)
	if err != nil || s.outdated {
		return err
	}
	fresh, err := between(tx, s.after, s.through)
	s.rows = fresh.sorted()
	return err
}

func (s *step) write(tx *db.Tx) error {
	through, _, err := Progress(tx)
	switch {
	case err != nil:
		return err
	case through != s.after: // another process has added these operations up meanwhile
		return nil
	case s.outdated:
		return Reset(tx)
	default:
		return save(tx, s.rows, s.through)
	}
}

// completesOldLot reports whether an import among the operations has filled in a fact of
// a lot that is in the totals already, such as which branch sold it.
func completesOldLot(tx *db.Tx, after, through int64) (bool, error) {
	return tx.Exists(`
		SELECT 1 FROM operations o CROSS JOIN entries e CROSS JOIN lots l
		WHERE o.id > $1 AND o.id <= $2 AND o.kind = $3 AND o.id > COALESCE((SELECT reset_at FROM folded), 0)
			AND e.operation_id = o.id AND cause = 'imported' AND line >= 0 AND l.id = lot_id AND l.operation_id <= $1 LIMIT 1`,
		after, through, api.Imports.Kind)
}

var addTotal = db.NewUpsert("totals", `fact, day, branch_id, kind, cause, who`, `n, quantity, value`, func(t total) []any {
	return []any{t.Fact, t.Day, t.Branch, t.Kind, t.Cause, t.Who, t.Count, t.Quantity, t.Value}
})

// sorted is in the table's order, so that neighbours are written together.
func (s sums) sorted() (rows []total) {
	for key, sum := range s {
		rows = append(rows, total{key, sum})
	}
	slices.SortFunc(rows, func(a, b total) int {
		return cmp.Or(cmp.Compare(a.Fact, b.Fact), cmp.Compare(a.Day, b.Day), cmp.Compare(a.Branch, b.Branch))
	})
	return rows
}

func save(tx *db.Tx, rows []total, through int64) error {
	var checksum int64
	if _, err := tx.Get([]any{&checksum}, `SELECT checksum FROM folded`); err != nil {
		return err
	}
	for _, row := range rows {
		checksum += row.checksum()
	}
	tx.Finally(addTotal.Of(rows), db.Statement(
		`INSERT INTO folded VALUES (1, $1, 0, $2) ON CONFLICT (id) DO UPDATE SET through = $1, checksum = $2`, through, checksum,
	))
	return nil
}
