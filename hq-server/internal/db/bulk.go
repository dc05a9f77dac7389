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
	// stacked, if set, is SQLite's statement for [stack] rows at a time.
	stacked string
	// places is which of a row's arguments each ? of that row stands for, if not each in turn.
	places []int
	once   sync.Once
	sql    string
}

var placeholder = regexp.MustCompile(`\$(\d+)`)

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
	sql            string
	spread, absent *bulk
	args           func(Key) []any
	fields         func(*Value) []any
}

// NewLookup takes the query for one key.
func NewLookup[Key, Value any](sql string, args func(Key) []any, fields func(*Value) []any) Lookup[Key, Value] {
	// OFFSET 0 keeps the query a probe per key, whatever the statistics say.
	probe := " FROM %s, LATERAL (" + sql + " OFFSET 0) AS found"
	spread := &bulk{joined: "SELECT found.*, arg.n - 1" + probe}
	// In a subquery, SQLite keeps an order only for the sake of a limit.
	if !strings.Contains(sql, "ORDER BY") || strings.HasSuffix(sql, "LIMIT 1") {
		parts := make([]string, stack)
		for i := range parts {
			parts[i] = fmt.Sprintf("SELECT *, %d FROM (%s)", i, placeholder.ReplaceAllString(sql, "?"))
		}
		spread.stacked = strings.Join(parts, " UNION ALL ")
		for _, match := range placeholder.FindAllStringSubmatch(sql, -1) {
			number, _ := strconv.Atoi(match[1]) // it is all digits
			spread.places = append(spread.places, number-1)
		}
	}
	absent := &bulk{joined: "SELECT guard(FALSE)" + probe, stacked: spread.stacked, places: spread.places}
	return Lookup[Key, Value]{sql, spread, absent, args, fields}
}

// Of is a step that passes each row found, with its key, to found.
func (l Lookup[Key, Value]) Of(keys []Key, found func(Key, Value)) Step {
	return Step{l.sql, argsOf(keys, l.args), l.spread, func(row Row, asked *int) error {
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
	return Step{l.sql, argsOf(keys, l.args), l.absent, func(Row, *int) error { return errGuard }}
}

// A Writer inserts or updates many rows. Each must change exactly one row of
// the table, or the transaction fails.
type Writer[Value any] struct {
	sql    string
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
	// SQLite's driver looks up the name of each numbered placeholder that it
	// binds. OR FAIL spares SQLite the means to undo one statement: any error
	// ends the whole transaction.
	row := "(" + placeholder.ReplaceAllString(values, "?") + ")"
	one := "INSERT OR FAIL " + into + "VALUES " + row
	joined, stacked := "INSERT "+into+"SELECT "+values+" FROM %s", one+strings.Repeat(", "+row, stack-1)
	return Writer[Value]{one + conflict, &bulk{joined: joined + conflict, stacked: stacked + conflict}, args}
}

const stack = 8

// stackOf is the step for the rows that begin at first.
func (s Step) stackOf(first int) Step {
	rows := s.args[first : first+stack]
	if s.scan == nil {
		return Statement(s.spread.stacked, slices.Concat(rows...)...)
	}
	args := make([]any, 0, stack*len(s.spread.places))
	for _, row := range rows {
		for _, place := range s.spread.places {
			args = append(args, row[place])
		}
	}
	return Query(func(row Row) error {
		answer := numberedRow{row: row, numbered: true, first: first}
		return s.scan(&answer, &answer.asked)
	}, s.spread.stacked, args...)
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
	err := r.row.Scan(append(fields, &r.asked)...)
	r.asked += r.first
	return err
}

// NewUpdate takes the parts of an UPDATE of one row.
func NewUpdate[Value any](table, set, where string, args func(Value) []any) Writer[Value] {
	update := fmt.Sprintf("UPDATE %s SET %s ", table, set)
	// The server itself must fail on a missed row, since the COMMIT is right behind.
	joined := "WITH arg AS (SELECT * FROM %s), done AS (" + update + "FROM arg WHERE " + where + " RETURNING 1) " +
		"SELECT guard((SELECT COUNT(*) FROM done) = (SELECT COUNT(*) FROM arg))"
	return Writer[Value]{strings.Replace(update, "UPDATE", "UPDATE OR FAIL", 1) + "WHERE " + where, &bulk{joined: joined}, args}
}

// Of is a step that writes the values.
func (w Writer[Value]) Of(values []Value) Step {
	return Step{sql: w.sql, args: argsOf(values, w.args), spread: w.spread}
}

func argsOf[T any](all []T, args func(T) []any) [][]any {
	rows := make([][]any, len(all))
	for i, one := range all {
		rows[i] = args(one)
	}
	return rows
}
