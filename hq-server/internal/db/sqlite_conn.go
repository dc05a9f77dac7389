package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"reflect"
)

// A sqliteConn is one connection, which is opened when it is first needed. It looks at
// its context only between the rows of an answer, and does not pass it to the driver.
// Given a context that can be cancelled, the driver would start a goroutine for each statement.
type sqliteConn struct {
	ctx       context.Context
	pool      chan<- *sqliteConn // where it waits between transactions
	setup     string             // the statement to run after connecting
	begin     string             // the statement that begins a transaction
	conn      driver.Conn
	prepared  map[string]driver.Stmt
	bound     []driver.NamedValue // the arguments of the statement that is about to run
	committed bool
}

func (c *sqliteConn) exec(sql string) error { return c.run([]Step{Statement(sql)}) }

func (c *sqliteConn) run(steps []Step) error {
	for _, step := range steps {
		for done := 0; done < len(step.args); {
			rows, err := c.runFrom(step, done)
			if err != nil {
				return failedIn(step.sql, err)
			}
			done += rows
		}
		c.committed = step.sql == commit.sql
	}
	return nil
}

// runFrom runs one statement for the step's next rows of arguments, and says how many it took.
func (c *sqliteConn) runFrom(step Step, first int) (rows int, err error) {
	sql := step.sql
	rows = 1
	var argOrder []int
	if step.bulk != nil {
		sql, rows = step.bulk.forSQLite(len(step.args) - first)
		argOrder = step.bulk.argOrder
	}
	statement, err := c.prepare(sql)
	if err != nil {
		return 0, err
	}
	c.bound = c.bound[:0]
	for _, row := range step.args[first : first+rows] {
		if err := c.bindRow(row, argOrder); err != nil {
			return 0, err
		}
	}
	if step.scan != nil {
		return rows, c.query(statement, step, first)
	}
	return rows, c.change(statement, step, rows)
}

func (c *sqliteConn) prepare(sql string) (driver.Stmt, error) {
	if statement, known := c.prepared[sql]; known {
		return statement, nil
	}
	statement, err := c.conn.Prepare(sql)
	if err != nil {
		return nil, err
	}
	c.prepared[sql] = statement
	return statement, nil
}

// bindRow adds one row of arguments to those of the next statement: see [bulk.argOrder].
func (c *sqliteConn) bindRow(row []any, argOrder []int) error {
	if argOrder == nil {
		for _, arg := range row {
			if err := c.bind(arg); err != nil {
				return err
			}
		}
		return nil
	}
	for _, i := range argOrder {
		if err := c.bind(row[i]); err != nil {
			return err
		}
	}
	return nil
}

func (c *sqliteConn) bind(arg any) error {
	value, err := driver.DefaultParameterConverter.ConvertValue(arg)
	if err != nil {
		return err
	}
	c.bound = append(c.bound, driver.NamedValue{Ordinal: len(c.bound) + 1, Value: value})
	return nil
}

// change runs a statement that returns nothing. A bulk one must change as many rows as it was given.
func (c *sqliteConn) change(statement driver.Stmt, step Step, rows int) error {
	result, err := statement.(driver.StmtExecContext).ExecContext(context.Background(), c.bound)
	if err != nil {
		return err
	}
	if step.bulk == nil {
		return nil
	}
	changed, err := result.RowsAffected()
	if err != nil {
		return err
	}
	if changed != int64(rows) {
		return errGuard
	}
	return nil
}

func (c *sqliteConn) query(statement driver.Stmt, step Step, firstKey int) error {
	rows, err := statement.(driver.StmtQueryContext).QueryContext(context.Background(), c.bound)
	if err != nil {
		return err
	}
	defer rows.Close()
	row := make(sqliteRow, len(rows.Columns()))
	answer := &answerRow{row: row, ofLookup: step.bulk != nil, firstKey: firstKey}
	for {
		if err := c.ctx.Err(); err != nil {
			return err
		}
		err := rows.Next(row)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := step.scan(answer); err != nil {
			return err
		}
	}
}

type sqliteRow []driver.Value

func (r sqliteRow) Scan(fields ...any) error {
	if len(fields) != len(r) {
		return fmt.Errorf("%d fields for %d columns", len(fields), len(r))
	}
	for i, column := range r {
		if scanner, is := fields[i].(sql.Scanner); is {
			if err := scanner.Scan(column); err != nil {
				return err
			}
			continue
		}
		field := reflect.ValueOf(fields[i]).Elem()
		value := reflect.ValueOf(column)
		switch {
		case value.CanInt() && field.CanInt():
			field.SetInt(value.Int())
		case value.CanInt() && field.Kind() == reflect.Bool:
			field.SetBool(value.Int() != 0)
		case value.Kind() == reflect.String && field.Kind() == reflect.String:
			field.SetString(value.String())
		case value.Kind() == reflect.Slice && field.Kind() == reflect.Slice:
			field.SetBytes(value.Bytes())
		default:
			return fmt.Errorf("column %d holds a %T, not a %s", i+1, column, field.Type())
		}
	}
	return nil
}

func (c *sqliteConn) load(t table, rows [][]any) error {
	return c.run([]Step{NewInsert(t.name, t.columnList(), func(row []any) []any { return row }).Of(rows)})
}

func (c *sqliteConn) release() {
	if !c.committed {
		if err := c.exec("ROLLBACK"); err != nil {
			c.disconnect() // which ends the transaction, if SQLite has not done so already
		}
	}
	c.pool <- c
}

func (c *sqliteConn) disconnect() {
	if c.conn == nil {
		return
	}
	for _, statement := range c.prepared {
		_ = statement.Close()
	}
	_ = c.conn.Close()
	c.conn = nil
	c.prepared = nil
}
