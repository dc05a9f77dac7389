package db

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A bulk statement is written for one row and run for many. SQLite has no round
// trips to save, so it runs the statement for a few rows at a time. PostgreSQL
// runs it once, joined to a table that is made from one array for each placeholder.
// bulk_text_test.go shows the SQL that each engine is sent.
//
// Its arguments must be integers, strings, booleans or byte slices, and never nil.
type bulk struct {
	// single is SQLite's statement for one row.
	single string
	// stacked is SQLite's statement for [stack] rows. It is empty if rows must go singly.
	stacked string
	// argOrder says which of a row's arguments each ? stands for. It is {1, 0} for
	// "b = $2 AND a = $1". If it is nil, each argument is used once, in order.
	argOrder []int

	// PostgreSQL's statement has the table of arguments between these two parts.
	// The table names the arguments' types, so it is made when the first row is seen.
	beforeTable, afterTable string
	joinOnce                sync.Once
	joined                  string
}

var placeholder = regexp.MustCompile(`\$(\d+)`)

// unnumbered turns each $1, $2 and so on into a ?, which SQLite's driver binds
// faster, because it does not have to look up a name.
func unnumbered(sql string) (plain string, argOrder []int) {
	plain = placeholder.ReplaceAllStringFunc(sql, func(name string) string {
		number, _ := strconv.Atoi(name[1:]) // it is all digits
		argOrder = append(argOrder, number-1)
		return "?"
	})
	return plain, argOrder
}

// stack is how many rows SQLite is given in one statement.
const stack = 8

// forSQLite is the next statement to run, and how many of the rows that are left it takes.
func (b *bulk) forSQLite(left int) (sql string, rows int) {
	if left < stack || b.stacked == "" {
		return b.single, 1
	}
	return b.stacked, stack
}

// forPostgres is the statement for all rows. It takes one row of arguments, to learn their types.
func (b *bulk) forPostgres(sample []any) string {
	b.joinOnce.Do(func() {
		// In a FROM clause, unnest would first copy each array into a table of its own.
		columns := []string{}
		for i, arg := range sample {
			columns = append(columns, fmt.Sprintf("unnest($%d::%s[]) AS c%[1]d", i+1, postgresTypes[reflect.TypeOf(arg).Kind()]))
		}
		table := "(SELECT " + strings.Join(columns, ", ") + ", generate_subscripts($1, 1) AS n) AS arg"
		b.joined = asColumns(b.beforeTable) + table + asColumns(b.afterTable)
	})
	return b.joined
}

// asColumns turns each placeholder into a column of the table of arguments: $2 becomes arg.c2.
func asColumns(sql string) string { return placeholder.ReplaceAllString(sql, "arg.c$1") }

var postgresTypes = map[reflect.Kind]string{
	reflect.Int: "bigint", reflect.Int64: "bigint", reflect.String: "text", reflect.Bool: "boolean", reflect.Slice: "bytea",
}

// A Lookup finds the rows of many keys.
type Lookup[Key, Value any] struct {
	sql        string
	find, none *bulk
	args       func(Key) []any
	fields     func(*Value) []any
}

// NewLookup takes the query for one key, which must begin with SELECT and its
// columns. An ORDER BY or a LIMIT applies to each key's rows separately.
func NewLookup[Key, Value any](sql string, args func(Key) []any, fields func(*Value) []any) Lookup[Key, Value] {
	// Each form of the query gains a first column, which says whose key the row answers.
	plain, argOrder := unnumbered(sql)
	single := strings.Replace(plain, "SELECT", "SELECT 0,", 1)
	stacked := ""
	// SQLite may ignore the order of a subquery's rows, except to choose which of them
	// a LIMIT keeps. So a query whose order matters is run for one key at a time.
	if !strings.Contains(sql, "ORDER BY") || strings.HasSuffix(sql, "LIMIT 1") {
		parts := make([]string, stack)
		for i := range parts {
			parts[i] = fmt.Sprintf("SELECT %d, * FROM (%s)", i, plain)
		}
		stacked = strings.Join(parts, " UNION ALL ")
	}
	selecting := func(columns string) *bulk {
		return &bulk{
			single:      single,
			stacked:     stacked,
			argOrder:    argOrder,
			beforeTable: "SELECT " + columns + " FROM ",
			// OFFSET 0 makes PostgreSQL search an index once for each key, whatever its statistics suggest.
			afterTable: ", LATERAL (" + sql + " OFFSET 0) AS found",
		}
	}
	return Lookup[Key, Value]{
		sql:    sql,
		find:   selecting("arg.n - 1, found.*"),
		none:   selecting("guard(FALSE)"), // a function of the migrations, which raises an error
		args:   args,
		fields: fields,
	}
}

// Of is a step that passes each row found, with its key, to found.
func (l Lookup[Key, Value]) Of(keys []Key, found func(Key, Value)) Step {
	return Step{sql: l.sql, args: argsOf(keys, l.args), bulk: l.find, scan: func(row *answerRow) error {
		var value Value
		if err := row.Scan(l.fields(&value)...); err != nil {
			return err
		}
		found(keys[row.key], value)
		return nil
	}}
}

// None is a step that fails the transaction if any of the keys has a row.
func (l Lookup[Key, Value]) None(keys []Key) Step {
	return Step{sql: l.sql, args: argsOf(keys, l.args), bulk: l.none, scan: func(*answerRow) error { return errGuard }}
}

// An answerRow is a row of a query's answer. If the query is a [Lookup], scanning
// the row takes off the extra first column, which says whose key the row answers.
type answerRow struct {
	row      Row
	ofLookup bool
	firstKey int // the index of the first key that this statement was run for
	key      int // the index of this row's key, once the row has been scanned
}

func (r *answerRow) Scan(fields ...any) error {
	if !r.ofLookup {
		return r.row.Scan(fields...)
	}
	if err := r.row.Scan(slices.Concat([]any{&r.key}, fields)...); err != nil {
		return err
	}
	r.key += r.firstKey
	return nil
}

// A Writer inserts or updates many rows. Each must change exactly one row of
// the table, or the transaction fails. No two values in one step may be for the
// same row: SQLite would write it twice, and PostgreSQL would fail.
type Writer[Value any] struct {
	bulk *bulk
	args func(Value) []any
}

// NewInsert takes a table and its columns, separated by commas.
func NewInsert[Value any](table, columns string, args func(Value) []any) Writer[Value] {
	return newInsert(table, columns, "", args)
}

// NewUpsert inserts rows. If the table already has a row with the same key columns,
// the new values of the sum columns are added to that row's.
func NewUpsert[Value any](table, keys, sums string, args func(Value) []any) Writer[Value] {
	added := regexp.MustCompile(`\w+`).ReplaceAllString(sums, "$0 = "+table+".$0 + excluded.$0")
	return newInsert(table, keys+", "+sums, " ON CONFLICT ("+keys+") DO UPDATE SET "+added, args)
}

func newInsert[Value any](table, columns, onConflict string, args func(Value) []any) Writer[Value] {
	placeholders := make([]string, strings.Count(columns, ",")+1)
	for i := range placeholders {
		placeholders[i] = fmt.Sprintf("$%d", i+1)
	}
	values := strings.Join(placeholders, ", ")
	into := fmt.Sprintf("INTO %s (%s) ", table, columns)
	row := "(" + placeholder.ReplaceAllString(values, "?") + ")"
	// OR FAIL saves SQLite from keeping what it would need to undo just this statement.
	// That is never needed, because any error ends the whole transaction.
	insertOne := "INSERT OR FAIL " + into + "VALUES " + row
	return Writer[Value]{args: args, bulk: &bulk{
		single:      insertOne + onConflict,
		stacked:     insertOne + strings.Repeat(", "+row, stack-1) + onConflict,
		beforeTable: "INSERT " + into + "SELECT " + values + " FROM ",
		afterTable:  onConflict,
	}}
}

// NewUpdate takes the parts of an UPDATE of one row.
func NewUpdate[Value any](table, set, where string, args func(Value) []any) Writer[Value] {
	change := table + " SET " + set
	single, argOrder := unnumbered("UPDATE OR FAIL " + change + " WHERE " + where)
	return Writer[Value]{args: args, bulk: &bulk{
		single:      single,
		argOrder:    argOrder,
		beforeTable: "WITH arg AS (SELECT * FROM ",
		// PostgreSQL must count the changed rows itself. The COMMIT may be in the same
		// round trip, so by the time that we saw the count it would be too late.
		afterTable: "), done AS (UPDATE " + change + " FROM arg WHERE " + where + " RETURNING 1) " +
			"SELECT guard((SELECT COUNT(*) FROM done) = (SELECT COUNT(*) FROM arg))",
	}}
}

// Of is a step that writes the values.
func (w Writer[Value]) Of(values []Value) Step {
	return Step{sql: w.bulk.single, args: argsOf(values, w.args), bulk: w.bulk}
}

func argsOf[T any](all []T, args func(T) []any) [][]any {
	rows := make([][]any, len(all))
	for i, one := range all {
		rows[i] = args(one)
	}
	return rows
}
