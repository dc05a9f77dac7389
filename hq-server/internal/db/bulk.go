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

// A bulk statement is written for one row and run for many. SQLite, which has
// no round trips to save, runs it for a few rows at a time. PostgreSQL runs it once, joined to
// its arguments as arrays.
type bulk struct {
	// joined is the statement with a %s for the table of arguments.
	joined string
	// single is SQLite's statement for one row, and stacked, if set, that for [stack] rows.
	single, stacked string
	// places is which of a row's arguments each ? stands for, if not each in turn.
	places []int
	once   sync.Once
	sql    string
}

var placeholder = regexp.MustCompile(`\$(\d+)`)

// unnumbered makes each placeholder a ?, since SQLite's driver looks up the name of any other.
func unnumbered(sql string) (plain string, places []int) {
	return placeholder.ReplaceAllStringFunc(sql, func(name string) string {
		number, _ := strconv.Atoi(name[1:]) // it is all digits
		places = append(places, number-1)
		return "?"
	}), places
}

const stack = 8

// forStack is the statement for SQLite, and how many of the rows that are left it takes.
func (b *bulk) forStack(left int) (sql string, rows int) {
	if left < stack || b.stacked == "" {
		return b.single, 1
	}
	return b.stacked, stack
}

// forArrays is the statement for PostgreSQL, given one row of arguments.
func (b *bulk) forArrays(sample []any) string {
	b.once.Do(func() {
		// In a FROM clause, unnest would first copy each array into a table of its own.
		columns := []string{}
		for i, arg := range sample {
			columns = append(columns, fmt.Sprintf("unnest($%d::%s[]) AS c%[1]d", i+1, postgresTypes[reflect.TypeOf(arg).Kind()]))
		}
		table := "(SELECT " + strings.Join(columns, ", ") + ", generate_subscripts($1, 1) AS n) AS arg"
		b.sql = fmt.Sprintf(placeholder.ReplaceAllString(b.joined, "arg.c$1"), table)
	})
	return b.sql
}

var postgresTypes = map[reflect.Kind]string{
	reflect.Int: "bigint", reflect.Int64: "bigint", reflect.String: "text", reflect.Bool: "boolean", reflect.Slice: "bytea",
}

// A Lookup finds the rows of many keys.
type Lookup[Key, Value any] struct {
	spread, absent *bulk
	args           func(Key) []any
	fields         func(*Value) []any
}

// NewLookup takes the query for one key.
func NewLookup[Key, Value any](sql string, args func(Key) []any, fields func(*Value) []any) Lookup[Key, Value] {
	plain, places := unnumbered(sql)
	single := strings.Replace(plain, "SELECT", "SELECT 0,", 1)
	stacked := ""
	// In a subquery, SQLite keeps an order only for the sake of a limit.
	if !strings.Contains(sql, "ORDER BY") || strings.HasSuffix(sql, "LIMIT 1") {
		parts := make([]string, stack)
		for i := range parts {
			parts[i] = fmt.Sprintf("SELECT %d, * FROM (%s)", i, plain)
		}
		stacked = strings.Join(parts, " UNION ALL ")
	}
	selecting := func(columns string) *bulk {
		// OFFSET 0 keeps the query a probe per key, whatever the statistics say.
		joined := "SELECT " + columns + " FROM %s, LATERAL (" + sql + " OFFSET 0) AS found"
		return &bulk{joined: joined, single: single, stacked: stacked, places: places}
	}
	return Lookup[Key, Value]{selecting("arg.n - 1, found.*"), selecting("guard(FALSE)"), args, fields}
}

// Of is a step that passes each row found, with its key, to found.
func (l Lookup[Key, Value]) Of(keys []Key, found func(Key, Value)) Step {
	return Step{args: argsOf(keys, l.args), spread: l.spread, scan: func(row Row, asked *int) error {
		var value Value
		if err := row.Scan(l.fields(&value)...); err != nil {
			return err
		}
		found(keys[*asked], value)
		return nil
	}}
}

// None is a step that fails the transaction if any of the keys has a row.
func (l Lookup[Key, Value]) None(keys []Key) Step {
	return Step{args: argsOf(keys, l.args), spread: l.absent, scan: func(Row, *int) error { return errGuard }}
}

// A Writer inserts or updates many rows. Each must change exactly one row of
// the table, or the transaction fails.
type Writer[Value any] struct {
	spread *bulk
	args   func(Value) []any
}

// NewInsert takes a table and its columns, separated by commas.
func NewInsert[Value any](table, columns string, args func(Value) []any) Writer[Value] {
	return newInsert(table, columns, "", args)
}

// NewUpsert inserts rows, or adds their sums to those that have their keys.
func NewUpsert[Value any](table, keys, sums string, args func(Value) []any) Writer[Value] {
	added := regexp.MustCompile(`\w+`).ReplaceAllString(sums, "$0 = "+table+".$0 + excluded.$0")
	return newInsert(table, keys+", "+sums, " ON CONFLICT ("+keys+") DO UPDATE SET "+added, args)
}

func newInsert[Value any](table, columns, conflict string, args func(Value) []any) Writer[Value] {
	placeholders := make([]string, strings.Count(columns, ",")+1)
	for i := range placeholders {
		placeholders[i] = fmt.Sprintf("$%d", i+1)
	}
	values := strings.Join(placeholders, ", ")
	into := fmt.Sprintf("INTO %s (%s) ", table, columns)
	// OR FAIL spares SQLite the means to undo one statement: any error ends the whole transaction.
	row := "(" + placeholder.ReplaceAllString(values, "?") + ")"
	one := "INSERT OR FAIL " + into + "VALUES " + row
	joined := "INSERT " + into + "SELECT " + values + " FROM %s"
	stacked := one + strings.Repeat(", "+row, stack-1)
	return Writer[Value]{&bulk{joined: joined + conflict, single: one + conflict, stacked: stacked + conflict}, args}
}

// A numberedRow takes off the column that a [Lookup] adds.
type numberedRow struct {
	row          Row
	numbered     bool
	first, asked int
}

func (r *numberedRow) Scan(fields ...any) error {
	if !r.numbered {
		return r.row.Scan(fields...)
	}
	err := r.row.Scan(slices.Concat([]any{&r.asked}, fields)...)
	r.asked += r.first
	return err
}

// NewUpdate takes the parts of an UPDATE of one row.
func NewUpdate[Value any](table, set, where string, args func(Value) []any) Writer[Value] {
	update := fmt.Sprintf("UPDATE %s SET %s ", table, set)
	// The server itself must fail on a missed row, since the COMMIT is right behind.
	joined := "WITH arg AS (SELECT * FROM %s), done AS (" + update + "FROM arg WHERE " + where + " RETURNING 1) " +
		"SELECT guard((SELECT COUNT(*) FROM done) = (SELECT COUNT(*) FROM arg))"
	single, places := unnumbered(strings.Replace(update, "UPDATE", "UPDATE OR FAIL", 1) + "WHERE " + where)
	return Writer[Value]{&bulk{joined: joined, single: single, places: places}, args}
}

// Of is a step that writes the values.
func (w Writer[Value]) Of(values []Value) Step {
	return Step{args: argsOf(values, w.args), spread: w.spread}
}

func argsOf[T any](all []T, args func(T) []any) [][]any {
	rows := make([][]any, len(all))
	for i, one := range all {
		rows[i] = args(one)
	}
	return rows
}
