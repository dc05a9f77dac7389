package db

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"reflect"
)

// A sqliteConn notices the end of its context only between statements and rows. Given
// one that can be cancelled, the driver would start a goroutine for each statement.
type sqliteConn struct {
	ctx          context.Context
	home         chan<- *sqliteConn
	setup, begin string
	conn         driver.Conn
	prepared     map[string]driver.Stmt
	bound        []driver.NamedValue
	committed    bool
}

func (c *sqliteConn) exec(sql string) error { return c.run([]Step{Statement(sql)}) }

func (c *sqliteConn) run(steps []Step) error {
	for _, step := range steps {
		for first, rows := 0, 0; first < len(step.args); first += rows {
			sql := step.sql
			places := []int(nil)
			rows = 1
			if step.spread != nil {
				sql, rows = step.spread.forStack(len(step.args) - first)
				places = step.spread.places
			}
			statement, err := c.prepare(sql, step.args[first:first+rows], places)
			if err != nil {
				return err
			}
			if step.scan != nil {
				err = c.query(statement, step, first)
			} else {
				err = c.change(statement, step, rows)
			}
			if err != nil {
				return err
			}
		}
		c.committed = step.sql == commit.sql
	}
	return nil
}

// prepare readies a statement, and the arguments of some rows for it.
func (c *sqliteConn) prepare(sql string, rows [][]any, places []int) (statement driver.Stmt, err error) {
	statement = c.prepared[sql]
	if statement == nil {
		statement, err = c.conn.Prepare(sql)
		if err != nil {
			return nil, err
		}
		c.prepared[sql] = statement
	}
	c.bound = c.bound[:0]
	bind := func(arg any) {
		if err == nil {
			arg, err = driver.DefaultParameterConverter.ConvertValue(arg)
			c.bound = append(c.bound, driver.NamedValue{Ordinal: len(c.bound) + 1, Value: arg})
		}
	}
	for _, row := range rows {
		for _, place := range places {
			bind(row[place])
		}
		for i := 0; places == nil && i < len(row); i++ {
			bind(row[i])
		}
	}
	return statement, err
}

func (c *sqliteConn) change(statement driver.Stmt, step Step, rows int) error {
	result, err := statement.(driver.StmtExecContext).ExecContext(context.Background(), c.bound)
	if err != nil || step.spread == nil {
		return err
	}
	if changed, err := result.RowsAffected(); changed != int64(rows) {
		return errors.Join(errGuard, err)
	}
	return nil
}

func (c *sqliteConn) query(statement driver.Stmt, step Step, first int) error {
	rows, err := statement.(driver.StmtQueryContext).QueryContext(context.Background(), c.bound)
	if err != nil {
		return err
	}
	defer rows.Close()
	row := make(sqliteRow, len(rows.Columns()))
	answer := &numberedRow{row: row, numbered: step.spread != nil, first: first}
	for err == nil {
		err = cmp.Or(c.ctx.Err(), rows.Next(row))
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = step.scan(answer, &answer.asked)
		}
	}
	return err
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
		switch field, value := reflect.ValueOf(fields[i]).Elem(), reflect.ValueOf(column); {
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
	return c.run([]Step{NewInsert(t.name, t.list(), func(row []any) []any { return row }).Of(rows)})
}

func (c *sqliteConn) release() {
	if !c.committed && c.exec("ROLLBACK") != nil {
		c.disconnect()
	}
	c.home <- c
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
