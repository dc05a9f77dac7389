// Package totals keeps sums by business day, so that a report costs what its days
// do. A swipe pays nothing for them: a job folds operations in afterwards, in
// commit order, so a late one simply adds to its own day. A reader adds the few
// that have not been folded yet, and is always exact.
package totals

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// A Key names one total. Its fact says what the other fields mean.
type Key struct {
	Fact   Fact
	Day    api.Day
	Branch ledger.BranchID
	Kind   string
	Cause  string
	Who    int64
}

// A Sum is so many operations, units and money.
type Sum struct {
	Count, Quantity int64
	Value           api.Money
}

// Plus adds two sums.
func (s Sum) Plus(other Sum) Sum {
	return Sum{s.Count + other.Count, s.Quantity + other.Quantity, s.Value + other.Value}
}

func (s Sum) negated() Sum { return Sum{-s.Count, -s.Quantity, -s.Value} }

type sums map[Key]Sum

func (s sums) add(key Key, sum Sum) {
	if sum != (Sum{}) {
		s[key] = s[key].Plus(sum)
	}
}

// Progress is the last operation that the stored totals hold, and the last of all.
func Progress(tx *db.Tx) (through, head int64, err error) {
	_, err = tx.Get([]any{&through, &head},
		`SELECT COALESCE((SELECT through FROM folded WHERE id = 1), 0), (SELECT COALESCE(MAX(id), 0) FROM operations)`)
	return through, head, err
}

// One step holds the ledger's lock for as long as its totals take to write, so it
// takes as many operations as gave about rowsAtOnce of them in the step before.
const rowsAtOnce, fewestAtOnce, mostAtOnce = 3000, 500, 50_000

// AddUp brings the stored totals up to date. It sums outside the ledger's lock,
// and drops its work if another process has folded meanwhile.
func AddUp(ctx context.Context, database *db.DB) error {
	for behind, atOnce := true, int64(fewestAtOnce); behind; {
		var after, through, head int64
		var fresh sums
		var outdated bool
		if err := database.Read(ctx, func(tx *db.Tx) (err error) {
			after, head, err = Progress(tx)
			if err != nil {
				return err
			}
			through = min(head, after+atOnce)
			outdated, err = reattributed(tx, after, through)
			if err == nil && !outdated {
				fresh, err = between(tx, after, through)
			}
			return err
		}); err != nil || after == head {
			return err
		}
		rows := fresh.sorted()
		if err := database.Write(ctx, func(tx *db.Tx) error {
			switch now, _, err := Progress(tx); {
			case err != nil || now != after:
				return err
			case outdated:
				return Reset(tx)
			default:
				return save(tx, rows, through)
			}
		}); err != nil {
			return err
		}
		behind = through < head || outdated
		atOnce = min(max(atOnce*rowsAtOnce/int64(len(rows)+1), fewestAtOnce), mostAtOnce)
	}
	return nil
}

// reattributed reports that an import has told more of a lot that was folded
// already, such as which branch sold it.
func reattributed(tx *db.Tx, after, through int64) (bool, error) {
	return tx.Exists(`
		SELECT 1 FROM operations o CROSS JOIN entries e CROSS JOIN lots l
		WHERE o.id > $1 AND o.id <= $2 AND o.kind = $3 AND o.id > COALESCE((SELECT reset_at FROM folded), 0)
			AND e.operation_id = o.id AND cause = 'imported' AND line >= 0 AND l.id = lot_id AND l.operation_id <= $1 LIMIT 1`, after, through, api.Imports.Kind)
}

// Reset drops the totals. Readers stay exact while they are worked out again.
func Reset(tx *db.Tx) error {
	return tx.Run(db.Statement(`DELETE FROM totals`), db.Statement(`DELETE FROM folded`),
		db.Statement(`INSERT INTO folded SELECT 1, 0, COALESCE(MAX(id), 0), 0 FROM operations`))
}

type total struct {
	Key
	Sum
}

// checksum is linear, so that of all totals moves by that of what is added to them. It wraps around.
func (t total) checksum() int64 {
	name := crc32.ChecksumIEEE(fmt.Append(nil, t.Key))
	return int64(name|1) * (t.Count + 1_000_003*t.Quantity + 998_244_353*int64(t.Value))
}

// Checksums is that of what was folded, and that of the totals as they are now.
func Checksums(tx *db.Tx) (folded, now int64, err error) {
	err = tx.Run(db.Query(func(row db.Row) error {
		var t total
		err := row.Scan(&t.Fact, &t.Day, &t.Branch, &t.Kind, &t.Cause, &t.Who, &t.Count, &t.Quantity, &t.Value)
		now += t.checksum()
		return err
	}, `SELECT * FROM totals`), db.Query(func(row db.Row) error { return row.Scan(&folded) }, `SELECT checksum FROM folded`))
	return folded, now, err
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
