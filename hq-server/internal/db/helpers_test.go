package db_test

import (
	"fmt"
	"strings"
	"testing"

	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/hq-server/internal/db"
)

func TestMain(m *testing.M) { Main(m) }

// label and amount are named types, like nearly all of HQ's arguments.
type (
	label  string
	amount int64
)

// A thing has a column of each type that HQ stores.
type thing struct {
	ID     int64
	Shelf  int
	Name   label
	Price  amount
	Sold   bool
	Digest []byte
}

const thingColumns = `id, shelf, name, price, sold, digest`

func (t *thing) fields() []any { return []any{&t.ID, &t.Shelf, &t.Name, &t.Price, &t.Sold, &t.Digest} }

var addThing = db.NewInsert("things", thingColumns, func(t thing) []any {
	return []any{t.ID, t.Shelf, t.Name, t.Price, t.Sold, t.Digest}
})

// things makes n things with the ids 1 to n, three to a shelf. Dearer ones have higher ids.
func things(n int) []thing {
	all := make([]thing, n)
	for i := range all {
		all[i] = thing{
			ID:     int64(i + 1),
			Shelf:  i / 3,
			Name:   label(fmt.Sprint("thing ", i+1)),
			Price:  amount(100 * (i + 1)),
			Sold:   i%2 == 0,
			Digest: []byte{0, byte(i), 0xff},
		}
	}
	return all
}

// A fixture is an open database with a table of things.
type fixture struct {
	*testing.T
	*db.DB
	target string
}

func open(t *testing.T, target string) fixture {
	t.Helper()
	database, err := db.Open(t.Context(), target, true)
	Check(t, err)
	t.Cleanup(database.Close)
	return fixture{t, database, target}
}

func onBothEngines(t *testing.T, test func(f fixture)) {
	t.Helper()
	OnBothEngines(t, func(t *testing.T, target string) {
		f := open(t, target)
		blob := "BLOB"
		if db.IsPostgres(target) {
			blob = "BYTEA"
		}
		f.write(db.Statement(`CREATE TABLE things (id BIGINT PRIMARY KEY, shelf BIGINT NOT NULL, name TEXT NOT NULL,
			price BIGINT NOT NULL, sold BOOLEAN NOT NULL, digest ` + blob + ` NOT NULL)`))
		test(f)
	})
}

// withEachSize runs a test on an empty table for each number of rows. SQLite takes
// rows eight at a time and then the rest singly, so most of the numbers lie around eight.
func withEachSize(t *testing.T, test func(f fixture, n int)) {
	t.Helper()
	onBothEngines(t, func(f fixture) {
		for _, n := range []int{0, 1, 7, 8, 9, 17, 403} {
			f.Run(fmt.Sprint(n, " rows"), func(t *testing.T) {
				sized := fixture{t, f.DB, f.target}
				sized.write(db.Statement(`DELETE FROM things`))
				test(sized, n)
			})
		}
	})
}

// try runs steps in a write transaction of their own.
func (f fixture) try(steps ...db.Step) error {
	return f.Write(f.Context(), func(tx *db.Tx) error { return tx.Run(steps...) })
}

func (f fixture) write(steps ...db.Step) {
	f.Helper()
	Check(f, f.try(steps...))
}

func (f fixture) read(steps ...db.Step) {
	f.Helper()
	Check(f, f.Read(f.Context(), func(tx *db.Tx) error { return tx.Run(steps...) }))
}

// all reads rows with a plain query, so that no bulk statement is checked against itself.
func all[T any](f fixture, fields func(*T) []any, sql string) []T {
	f.Helper()
	var rows []T
	Check(f, f.Read(f.Context(), func(tx *db.Tx) (err error) {
		rows, err = db.All(tx, fields, sql)
		return err
	}))
	return rows
}

func (f fixture) stored() []thing {
	f.Helper()
	return all(f, (*thing).fields, `SELECT `+thingColumns+` FROM things ORDER BY id`)
}

func failsWith(t testing.TB, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(strings.ToLower(err.Error()), strings.ToLower(words)) {
		t.Fatalf("got %v, want an error about %q", err, words)
	}
}

func only[T any](value T) []any { return []any{value} }

func into[T any](field *T) []any { return []any{field} }
