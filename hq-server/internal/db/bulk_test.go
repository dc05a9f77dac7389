package db_test

import (
	"math"
	"slices"
	"testing"

	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/hq-server/internal/db"
)

const guardFailed = "a row changed after it was read"

var thingByID = db.NewLookup(`SELECT `+thingColumns+` FROM things WHERE id = $1`, only[int64], (*thing).fields)

// lookUp gives the rows that were found for each key, in the order in which they came.
func lookUp[Key comparable, Value any](f fixture, lookup db.Lookup[Key, Value], keys []Key) map[Key][]Value {
	f.Helper()
	found := map[Key][]Value{}
	f.read(lookup.Of(keys, func(key Key, value Value) { found[key] = append(found[key], value) }))
	return found
}

func idsOf(all []thing) []int64 {
	ids := make([]int64, len(all))
	for i, one := range all {
		ids[i] = one.ID
	}
	return ids
}

// firstMiddleAndLast is the places at which a test puts the one bad row among n.
func firstMiddleAndLast(n int) []int {
	if n == 0 {
		return nil
	}
	return []int{0, n / 2, n - 1}
}

func TestAnInsertStoresEveryRow(t *testing.T) {
	withEachSize(t, func(f fixture, n int) {
		f.write(addThing.Of(things(n)))
		Equal(f, f.stored(), things(n))
	})
}

func TestAnInsertOfAKeyThatExistsStoresNoRow(t *testing.T) {
	withEachSize(t, func(f fixture, n int) {
		for _, place := range firstMiddleAndLast(n) {
			twice := append(things(n), things(n)[place])
			failsWith(f, f.try(addThing.Of(twice)), "unique")
			Equal(f, f.stored(), things(0))
		}
	})
}

func TestALookupGivesEachRowToItsOwnKey(t *testing.T) {
	withEachSize(t, func(f fixture, n int) {
		want := map[int64][]thing{}
		var present []thing
		for _, one := range things(n) {
			if one.ID%4 != 0 { // a key without a row must not shift the others
				present = append(present, one)
				want[one.ID] = []thing{one}
			}
		}
		f.write(addThing.Of(present))
		keys := idsOf(things(n))
		slices.Reverse(keys)
		Equal(f, lookUp(f, thingByID, keys), want)
	})
}

func TestAKeyThatIsLookedUpTwiceIsAnsweredTwice(t *testing.T) {
	withEachSize(t, func(f fixture, n int) {
		f.write(addThing.Of(things(n)))
		want := map[int64][]thing{}
		var keys []int64
		for _, one := range things(n) {
			keys = append(keys, one.ID, one.ID)
			want[one.ID] = []thing{one, one}
		}
		Equal(f, lookUp(f, thingByID, keys), want)
	})
}

func TestOrderAndLimitApplyToEachKeyOfALookup(t *testing.T) {
	const dearestFirst = `SELECT id FROM things WHERE shelf = $1 ORDER BY price DESC`
	withEachSize(t, func(f fixture, n int) {
		f.write(addThing.Of(things(3 * n)))
		shelves := make([]int, n)
		for shelf := range shelves {
			shelves[shelf] = shelf
		}
		for limit, rows := range map[string]int{``: 3, ` LIMIT 2`: 2, ` LIMIT 1`: 1} {
			want := map[int][]int{}
			for _, shelf := range shelves {
				want[shelf] = []int{3*shelf + 3, 3*shelf + 2, 3*shelf + 1}[:rows]
			}
			Equal(f, lookUp(f, db.NewLookup(dearestFirst+limit, only[int], into[int]), shelves), want)
		}
	})
}

func TestEachKeyOfALookupCanHaveItsOwnLimit(t *testing.T) {
	type query struct{ Shelf, Limit int }
	limited := db.NewLookup(`SELECT shelf FROM things WHERE shelf = $1 LIMIT $2 + 0`,
		func(q query) []any { return []any{q.Shelf, q.Limit} }, into[int])
	withEachSize(t, func(f fixture, n int) {
		f.write(addThing.Of(things(3 * n)))
		want := map[query][]int{}
		var queries []query
		for shelf := range n {
			q := query{Shelf: shelf, Limit: shelf%3 + 1}
			queries = append(queries, q)
			want[q] = slices.Repeat([]int{shelf}, q.Limit)
		}
		Equal(f, lookUp(f, limited, queries), want)
	})
}

func TestNoneFailsTheTransactionIfAnyKeyHasARow(t *testing.T) {
	withEachSize(t, func(f fixture, n int) {
		keys := idsOf(things(n))
		f.write(thingByID.None(keys))
		for _, place := range firstMiddleAndLast(n) {
			failsWith(f, f.try(addThing.Of(things(n)[place:place+1]), thingByID.None(keys)), guardFailed)
			Equal(f, f.stored(), things(0))
		}
	})
}

// A repricing holds only if the thing still has the price that was read.
type repricing struct {
	id       int64
	was, now amount
}

// Its placeholders are out of order, and $2 is used twice.
var reprice = db.NewUpdate("things", `price = price - $2 + $3`, `id = $1 AND price = $2`, func(r repricing) []any {
	return []any{r.id, r.was, r.now}
})

func doubling(all []thing) []repricing {
	changes := make([]repricing, len(all))
	for i, one := range all {
		changes[i] = repricing{id: one.ID, was: one.Price, now: 2 * one.Price}
	}
	return changes
}

func TestAnUpdateChangesItsOwnRowsOnly(t *testing.T) {
	withEachSize(t, func(f fixture, n int) {
		f.write(addThing.Of(things(n + 1)))
		f.write(reprice.Of(doubling(things(n))))
		want := things(n + 1)
		for i := range n {
			want[i].Price *= 2
		}
		Equal(f, f.stored(), want)
	})
}

func TestAnUpdateThatMatchesNoRowFailsTheTransaction(t *testing.T) {
	withEachSize(t, func(f fixture, n int) {
		f.write(addThing.Of(things(n)))
		for _, place := range firstMiddleAndLast(n) {
			changes := doubling(things(n))
			changes[place].was++
			// With Finally, PostgreSQL already has the COMMIT when the update misses.
			err := f.Write(f.Context(), func(tx *db.Tx) error {
				tx.Finally(reprice.Of(changes))
				return nil
			})
			failsWith(f, err, guardFailed)
			Equal(f, f.stored(), things(n))
		}
	})
}

func TestAnUpdateThatMatchesSeveralRowsFailsTheTransaction(t *testing.T) {
	clearShelf := db.NewUpdate("things", `price = 0`, `shelf = $1`, only[int])
	onBothEngines(t, func(f fixture) {
		f.write(addThing.Of(things(3)))
		failsWith(f, f.try(clearShelf.Of([]int{0})), guardFailed)
		Equal(f, f.stored(), things(3))
	})
}

func TestTwoUpdatesFromOneReadingOfARowFailTheTransaction(t *testing.T) {
	onBothEngines(t, func(f fixture) {
		f.write(addThing.Of(things(1)))
		change := doubling(things(1))[0]
		failsWith(f, f.try(reprice.Of([]repricing{change, change})), guardFailed)
		Equal(f, f.stored(), things(1))
	})
}

type sum struct {
	Shelf int
	Name  label
	Count int
	Value amount
}

func (s *sum) fields() []any { return []any{&s.Shelf, &s.Name, &s.Count, &s.Value} }

func TestAnUpsertAddsToTheRowsThatExistAndInsertsTheRest(t *testing.T) {
	addSum := db.NewUpsert("sums", `shelf, name`, `n, value`, func(s sum) []any { return []any{s.Shelf, s.Name, s.Count, s.Value} })
	withEachSize(t, func(f fixture, n int) {
		f.write(
			db.Statement(`CREATE TABLE IF NOT EXISTS sums (shelf BIGINT, name TEXT, n BIGINT, value BIGINT, PRIMARY KEY (shelf, name))`),
		)
		f.write(db.Statement(`DELETE FROM sums`))
		var earlier, later []sum
		want := []sum{}
		for i := range n {
			added := sum{Shelf: i / 2, Name: []label{"a", "b"}[i%2], Count: 1, Value: amount(i)}
			later = append(later, added)
			total := added
			if i%3 == 0 {
				earlier = append(earlier, sum{Shelf: added.Shelf, Name: added.Name, Count: 10, Value: -1000})
				total.Count += 10
				total.Value -= 1000
			}
			want = append(want, total)
		}
		f.write(addSum.Of(earlier))
		f.write(addSum.Of(later))
		Equal(f, all(f, (*sum).fields, `SELECT shelf, name, n, value FROM sums ORDER BY shelf, name`), want)
	})
}

func TestTheTenthPlaceholderIsNotTakenForTheFirst(t *testing.T) {
	type wide [12]int
	const columns = `a, b, c, d, e, f, g, h, i, j, k, l`
	args := func(w wide) (args []any) {
		for _, value := range w {
			args = append(args, value)
		}
		return args
	}
	fields := func(w *wide) (fields []any) {
		for i := range w {
			fields = append(fields, &w[i])
		}
		return fields
	}
	insert := db.NewInsert("wide", columns, args)
	const firstNine = `a = $1 AND b = $2 AND c = $3 AND d = $4 AND e = $5 AND f = $6 AND g = $7 AND h = $8 AND i = $9`
	lookup := db.NewLookup(`SELECT `+columns+` FROM wide WHERE l = $12 AND k = $11 AND j = $10 AND `+firstNine, args, fields)
	swap := db.NewUpdate("wide", `j = $12, l = $10`, `k = $11 AND `+firstNine, args)

	onBothEngines(t, func(f fixture) {
		f.write(db.Statement(`CREATE TABLE wide (a BIGINT, b BIGINT, c BIGINT, d BIGINT, e BIGINT, f BIGINT,
			g BIGINT, h BIGINT, i BIGINT, j BIGINT, k BIGINT, l BIGINT)`))
		rows := make([]wide, 9)
		themselves := map[wide][]wide{}
		for i := range rows {
			for column := range rows[i] {
				rows[i][column] = 100*i + column
			}
			themselves[rows[i]] = []wide{rows[i]}
		}
		f.write(insert.Of(rows))
		Equal(f, all(f, fields, `SELECT `+columns+` FROM wide ORDER BY a`), rows)
		Equal(f, lookUp(f, lookup, rows), themselves)

		f.write(swap.Of(rows))
		for i := range rows {
			rows[i][9], rows[i][11] = rows[i][11], rows[i][9]
		}
		Equal(f, all(f, fields, `SELECT `+columns+` FROM wide ORDER BY a`), rows)
	})
}

func TestEveryTypeOfColumnKeepsItsExtremesAndCanBeAKey(t *testing.T) {
	byAllButID := db.NewLookup(`SELECT id FROM things WHERE shelf = $1 AND name = $2 AND price = $3 AND sold = $4 AND digest = $5`,
		func(t *thing) []any { return []any{t.Shelf, t.Name, t.Price, t.Sold, t.Digest} }, into[int64])
	onBothEngines(t, func(f fixture) {
		extremes := []thing{
			{ID: math.MinInt64, Shelf: math.MinInt, Name: "", Price: math.MinInt64, Sold: false, Digest: []byte{0}},
			{ID: math.MaxInt64, Shelf: math.MaxInt, Name: "张三 💇", Price: math.MaxInt64, Sold: true, Digest: []byte("\xff\x00'\\x")},
		}
		f.write(addThing.Of(extremes))
		Equal(f, f.stored(), extremes)
		for _, one := range extremes {
			Equal(f, lookUp(f, byAllButID, []*thing{&one})[&one], []int64{one.ID})
		}
	})
}

func TestAPercentSignInALookupIsLeftAlone(t *testing.T) {
	endingIn := db.NewLookup(`SELECT id FROM things WHERE name LIKE '%' || $1`, only[string], into[int])
	onBothEngines(t, func(f fixture) {
		f.write(addThing.Of(things(3)))
		Equal(f, lookUp(f, endingIn, []string{"2"}), map[string][]int{"2": {2}})
	})
}

func TestTextThatLooksLikeSQLStaysText(t *testing.T) {
	names := []label{
		`'); DELETE FROM things; --`,
		`' OR '1' = '1`,
		`"`,
		`\`,
		`$1`,
		`?`,
		`%s`,
		`%`,
		`NULL`,
		`{a,"b"}`,
		`a,b`,
		` spaced `,
		"two\nlines",
		`007`,
		``,
	}
	byName := db.NewLookup(`SELECT id FROM things WHERE name = $1`, only[label], into[int64])
	rename := db.NewUpdate("things", `name = $2`, `id = $1`, func(t thing) []any { return []any{t.ID, t.Name} })
	onBothEngines(t, func(f fixture) {
		named := things(len(names))
		want := map[label][]int64{}
		for i, name := range names {
			named[i].Name = name
			want[name] = []int64{named[i].ID}
		}
		f.write(byName.None(names), addThing.Of(named))
		Equal(f, f.stored(), named)
		Equal(f, lookUp(f, byName, names), want)

		f.write(rename.Of(things(len(names))))
		Equal(f, f.stored(), things(len(names)))
		f.write(rename.Of(named))
		Equal(f, f.stored(), named)
	})
}
