package db

import (
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// errGuard is how a [Writer] or [Lookup.None] fails on SQLite. PostgreSQL raises the same words itself.
var errGuard = errors.New("a row changed after it was read")

// A Tx is a transaction. Its first error ends it: after a full disk SQLite may
// have rolled back already, and would commit a later statement on its own.
type Tx struct {
	conn   connection
	failed error
	last   []Step // see [Tx.Finally]
}

// A Row is one row of a query's answer.
type Row interface{ Scan(fields ...any) error }

// A Step is a statement and the arguments to run it with.
type Step struct {
	sql string
	// args has one row of arguments, or any number for a bulk step. A step without any is skipped.
	args [][]any
	// bulk, if set, is run in place of sql, which then only names the step in an error.
	bulk *bulk
	// scan is given each row of the answer. It is nil if the step returns nothing.
	scan func(*answerRow) error
}

// failedIn adds the start of a statement to its error. It leaves out the
// arguments, because they may be personal and the error goes to the log.
func failedIn(sql string, err error) error {
	return fmt.Errorf("running %.200q: %w", strings.Join(strings.Fields(sql), " "), err)
}

// Run runs steps in order, in one round trip.
func (tx *Tx) Run(steps ...Step) error {
	if tx.failed == nil {
		tx.failed = tx.conn.run(steps)
	}
	return tx.failed
}

// Finally runs steps at the end, in the same round trip as the commit.
func (tx *Tx) Finally(steps ...Step) { tx.last = append(tx.last, steps...) }

// Exec runs a statement that returns nothing.
func (tx *Tx) Exec(sql string, args ...any) error { return tx.Run(Statement(sql, args...)) }

// Statement is a step that returns nothing.
func Statement(sql string, args ...any) Step { return Step{sql: sql, args: [][]any{args}} }

// Query is a step that hands each row to scan.
func Query(scan func(Row) error, sql string, args ...any) Step {
	return Step{sql: sql, args: [][]any{args}, scan: func(row *answerRow) error { return scan(row) }}
}

// All reads every row of a query into the fields of a T. The list is never nil.
func All[T any](tx *Tx, fields func(*T) []any, sql string, args ...any) ([]T, error) {
	all := []T{}
	err := tx.Run(Query(func(row Row) error {
		var blank T
		all = append(all, blank)
		return row.Scan(fields(&all[len(all)-1])...)
	}, sql, args...))
	return all, err
}

// Get scans a query's only row, if it has one, into fields.
func (tx *Tx) Get(fields []any, sql string, args ...any) (found bool, err error) {
	err = tx.Run(Query(func(row Row) error {
		found = true
		return row.Scan(fields...)
	}, sql, args...))
	return found, err
}

// Exists reports whether a SELECT 1 finds a row.
func (tx *Tx) Exists(sql string, args ...any) (bool, error) {
	return tx.Get([]any{new(int)}, sql, args...)
}

// JSON stores a value as text, or scans text into what it points to.
type JSON struct{ Of any }

// Value implements [driver.Valuer].
func (j JSON) Value() (driver.Value, error) {
	text, err := json.Marshal(j.Of)
	return string(text), err
}

// Scan implements [database/sql.Scanner].
func (j *JSON) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("a JSON column holds a %T", column)
	}
	return json.Unmarshal([]byte(text), j.Of)
}
