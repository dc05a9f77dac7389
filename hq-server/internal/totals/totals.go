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
	"maps"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/calendar"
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

// Folded is the last operation that the stored totals hold, and the last of all.
func Folded(tx *db.Tx) (through, head int64, err error) {
	_, err = tx.Get([]any{&through, &head},
		`SELECT COALESCE((SELECT through FROM folded WHERE id = 1), 0), (SELECT COALESCE(MAX(id), 0) FROM operations)`)
	return through, head, err
}

// foldAtOnce bounds one step, and so how long it holds the ledger's lock.
const foldAtOnce = 4000

// Fold brings the stored totals up to date. It sums outside the ledger's lock,
// and drops its work if another process has folded meanwhile.
func Fold(ctx context.Context, database *db.DB) error {
	for behind := true; behind; {
		var after, through, head int64
		var fresh sums
		var outdated bool
		if err := database.Read(ctx, func(tx *db.Tx) (err error) {
			if after, head, err = Folded(tx); err != nil {
				return err
			}
			through = min(head, after+foldAtOnce)
			if outdated, err = reattributed(tx, after, through); err == nil && !outdated {
				fresh, err = between(tx, after, through)
			}
			return err
		}); err != nil || after == head {
			return err
		}
		rows := fresh.sorted()
		if err := database.Write(ctx, func(tx *db.Tx) error {
			switch now, _, err := Folded(tx); {
			case err != nil || now != after:
				return err
			case outdated:
				return Reset(tx)
			default:
				return store(tx, rows, through)
			}
		}); err != nil {
			return err
		}
		behind = through < head || outdated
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

func store(tx *db.Tx, rows []total, through int64) error {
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

// Books reads totals as of one transaction. Its first error is kept in Err, and
// every answer after that is empty.
type Books struct {
	Err      error
	tx       *db.Tx
	unfolded sums
}

// Open works out what has not been folded yet.
func Open(tx *db.Tx) *Books {
	b := &Books{tx: tx}
	through, head, err := Folded(tx)
	if b.Err = err; err == nil {
		b.unfolded, b.Err = between(tx, through, head)
	}
	return b
}

// A Span is some days, both ends included, at a branch or with zero at all.
type Span struct {
	From, To api.Day
	Branch   ledger.BranchID
}

// Sum adds some facts up over the span's days. The keys have no fact and no day.
func (b *Books) Sum(span Span, facts ...Fact) map[Key]Sum {
	found := sums{}
	for _, fact := range facts {
		b.read(found, fact, span, false)
	}
	return found
}

// ByDay is [Books.Sum] with the days kept apart.
func (b *Books) ByDay(span Span, fact Fact) map[Key]Sum {
	found := sums{}
	b.read(found, fact, span, true)
	return found
}

func (b *Books) read(into sums, fact Fact, span Span, byDay bool) {
	if b.Err != nil {
		return
	}
	for key, sum := range b.unfolded {
		if key.Fact == fact && span.From <= key.Day && key.Day <= span.To && (span.Branch == 0 || span.Branch == key.Branch) {
			if key.Fact = ""; !byDay {
				key.Day = ""
			}
			into.add(key, sum)
		}
	}
	b.Err = b.tx.Run(db.Query(func(row db.Row) error {
		var t total
		err := row.Scan(&t.Day, &t.Branch, &t.Kind, &t.Cause, &t.Who, &t.Count, &t.Quantity, &t.Value)
		into.add(t.Key, t.Sum)
		return err
	}, `SELECT CASE WHEN $5 THEN day ELSE '' END, branch_id, kind, cause, who, SUM(n), SUM(quantity), SUM(value) FROM totals
		WHERE fact = $1 AND day BETWEEN $2 AND $3 AND (branch_id = $4 OR $4 = 0) GROUP BY 1, 2, 3, 4, 5`,
		fact, span.From, span.To, span.Branch, byDay))
	maps.DeleteFunc(into, func(_ Key, sum Sum) bool { return sum == Sum{} })
}

// Movements is all that changed what the chain owes in a span. What lapses at
// the end of a day counts on the next, since it was good for all of its last.
func (b *Books) Movements(span Span) map[Key]Sum {
	found := sums(b.Sum(span, Moves, Afterlife))
	b.read(found, Lapses, Span{span.From.Plus(-1), span.To.Plus(-1), span.Branch}, false)
	return found
}

// Owed is what the chain owed at the end of a day, on what a branch had sold.
func (b *Books) Owed(day api.Day, branch ledger.BranchID) map[Key]Sum {
	found := sums{}
	for _, part := range []struct {
		months Fact
		days   []Fact
		upTo   api.Day
	}{{movesOfMonth, []Fact{Moves, Afterlife}, day}, {lapsesOfMonth, []Fact{Lapses}, day.Plus(-1)}} {
		first := calendar.Start(api.PerMonth, part.upTo)
		b.read(found, part.months, Span{"", monthOf(first.Plus(-1)), branch}, false)
		for _, fact := range part.days {
			b.read(found, fact, Span{first, part.upTo, branch}, false)
		}
	}
	return found
}

// Group adds totals up by some part of their keys, and lists those parts in order.
func Group[Part comparable](all map[Key]Sum, partOf func(Key) Part, order func(a, b Part) int) ([]Part, map[Part]Sum) {
	groups := map[Part]Sum{}
	for key, sum := range all {
		groups[partOf(key)] = groups[partOf(key)].Plus(sum)
	}
	return slices.SortedFunc(maps.Keys(groups), order), groups
}
