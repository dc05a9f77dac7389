package totals

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/ledger/calendar"
)

// Books reads totals as of one transaction. Its first error is kept in Err, and
// every answer after that is empty.
type Books struct {
	Err    error
	tx     *db.Tx
	recent sums // of the operations that the stored totals do not hold yet
}

// Open sums the operations that have not been added up yet.
func Open(tx *db.Tx) *Books {
	b := &Books{tx: tx}
	through, head, err := Progress(tx)
	if err != nil {
		b.Err = err
		return b
	}
	b.recent, b.Err = between(tx, through, head)
	return b
}

// A Span is some days, both ends included, at one branch. Branch zero means all branches.
type Span struct {
	From, To api.Day
	Branch   ledger.BranchID
}

func (s Span) holds(key Key) bool {
	return s.From <= key.Day && key.Day <= s.To && (s.Branch == 0 || s.Branch == key.Branch)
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
	for key, sum := range b.recent {
		if key.Fact == fact && span.holds(key) {
			key.Fact = ""
			if !byDay {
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
		WHERE fact = $1 AND day BETWEEN $2 AND $3 AND branch_id BETWEEN $4 AND $6 GROUP BY 1, 2, 3, 4, 5`,
		fact, span.From, span.To, span.Branch, byDay, cmp.Or(span.Branch, math.MaxInt64)))
	maps.DeleteFunc(into, func(_ Key, sum Sum) bool { return sum == Sum{} })
}

// Movements is all that changed what the chain owes in a span. An expiry counts on the day after the
// pack's last day, since the pack was still good for the whole of that day.
func (b *Books) Movements(span Span) map[Key]Sum {
	found := sums(b.Sum(span, Moves, AfterExpiry))
	b.read(found, Lapses, Span{span.From.Plus(-1), span.To.Plus(-1), span.Branch}, false)
	return found
}

// Owed is what the chain owed at the end of a day, on what a branch had sold.
func (b *Books) Owed(day api.Day, branch ledger.BranchID) map[Key]Sum {
	found := sums{}
	b.readUpTo(found, day, branch, movesOfMonth, Moves, AfterExpiry)
	b.readUpTo(found, day.Plus(-1), branch, lapsesOfMonth, Lapses) // as in [Books.Movements]
	return found
}

// readUpTo sums all days up to and including last. It reads earlier months from the monthly fact, and
// last's own month from the daily ones.
func (b *Books) readUpTo(into sums, last api.Day, branch ledger.BranchID, monthly Fact, daily ...Fact) {
	first := calendar.Start(api.PerMonth, last)
	b.read(into, monthly, Span{To: monthOf(first.Plus(-1)), Branch: branch}, false)
	for _, fact := range daily {
		b.read(into, fact, Span{From: first, To: last, Branch: branch}, false)
	}
}

// Group adds totals up by some part of their keys, and lists those parts in order.
func Group[Part comparable](all map[Key]Sum, partOf func(Key) Part, order func(a, b Part) int) ([]Part, map[Part]Sum) {
	groups := map[Part]Sum{}
	for key, sum := range all {
		groups[partOf(key)] = groups[partOf(key)].Plus(sum)
	}
	return slices.SortedFunc(maps.Keys(groups), order), groups
}
