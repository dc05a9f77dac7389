package db

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"database/sql/driver"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
)

// ErrOccupied means that a copy was asked to overwrite a ledger.
var ErrOccupied = errors.New("the target already holds a chain; nothing was changed")

// Copy fills an empty database with one snapshot of another, of either engine.
// It reads every row back, and commits only if all are as they were.
func Copy(ctx context.Context, from, to *DB) error {
	tables, err := schema(ctx)
	if err != nil {
		return fmt.Errorf("listing the tables: %w", err)
	}
	return to.Write(ctx, func(target *Tx) error {
		occupied, err := target.Exists(`SELECT 1 FROM chain`)
		if err != nil {
			return err
		}
		if occupied {
			return ErrOccupied
		}
		return from.Read(ctx, func(source *Tx) error {
			for _, t := range tables {
				if err := t.copy(ctx, source, target); err != nil {
					return fmt.Errorf("copying %s: %w", t.name, err)
				}
			}
			return nil
		})
	})
}

type table struct {
	name           string
	columns, types []string
}

func (t table) columnList() string { return `"` + strings.Join(t.columns, `", "`) + `"` }

// schema is what the migrations make, with each table after those that it refers to.
func schema(ctx context.Context) (tables []table, err error) {
	pool, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	defer pool.Close()
	pool.SetMaxOpenConns(1) // each connection would have a database of its own
	if err := migrateSQLite(ctx, pool); err != nil {
		return nil, err
	}
	rows, err := pool.QueryContext(ctx, `
		SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name NOT IN ('goose_db_version', 'sqlite_sequence') ORDER BY t.rowid, c.cid`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var name, column, kind string
		if err := rows.Scan(&name, &column, &kind); err != nil {
			return nil, err
		}
		if len(tables) == 0 || tables[len(tables)-1].name != name {
			tables = append(tables, table{name: name})
		}
		last := &tables[len(tables)-1]
		last.columns = append(last.columns, column)
		last.types = append(last.types, kind)
	}
	return tables, rows.Err()
}

// rowsPerLoad bounds the memory that a copy takes.
const rowsPerLoad = 4096

func (t table) copy(ctx context.Context, source, target *Tx) error {
	if err := t.dropSeeds(target); err != nil {
		return err
	}
	var chunk [][]any
	sent, err := t.read(source, func(row []any) error {
		chunk = append(chunk, row)
		if len(chunk) < rowsPerLoad {
			return nil
		}
		if err := target.conn.load(t, chunk); err != nil {
			return err
		}
		chunk = chunk[:0]
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	if err := target.conn.load(t, chunk); err != nil {
		return err
	}
	stored, err := t.read(target, func([]any) error { return ctx.Err() })
	if err != nil {
		return err
	}
	if stored != sent {
		return fmt.Errorf("the copy's %d rows differ from the original's %d", stored.rows, sent.rows)
	}
	return nil
}

// dropSeeds deletes any rows that the migrations put in a new database. It looks
// first, because PostgreSQL refuses a DELETE on an append-only table even if that is empty.
func (t table) dropSeeds(tx *Tx) error {
	seeded, err := tx.Exists(`SELECT 1 FROM ` + t.name + ` LIMIT 1`)
	if err != nil || !seeded {
		return err
	}
	return tx.Exec(`DELETE FROM ` + t.name)
}

// A checksum is of a table's rows in any order.
type checksum struct{ rows, sum uint64 }

// read hands each of the table's rows to visit, and returns their checksum.
func (t table) read(tx *Tx, visit func(row []any) error) (all checksum, err error) {
	fields := make([]any, len(t.types))
	for i, kind := range t.types {
		fields[i] = fieldFor(kind)
	}
	var text []byte
	err = tx.Run(Query(func(row Row) error {
		if err := row.Scan(fields...); err != nil {
			return err
		}
		values := make([]any, len(fields))
		for i, field := range fields {
			values[i], _ = field.(driver.Valuer).Value() // a sql.Null of a plain type cannot fail
			if blob, is := values[i].([]byte); is {
				values[i] = append([]byte{}, blob...) // an empty one must not turn into NULL
			}
		}
		text = fmt.Appendf(text[:0], "%#v", values)
		hash := sha256.Sum256(text)
		all.rows++
		all.sum += binary.BigEndian.Uint64(hash[:])
		return visit(values)
	}, `SELECT `+t.columnList()+` FROM `+t.name))
	return all, err
}

// fieldFor reads a column as the same Go type from both engines.
func fieldFor(kind string) driver.Valuer {
	switch kind {
	case "INTEGER":
		return new(sql.Null[int64])
	case "BOOLEAN":
		return new(sql.Null[bool])
	case "BLOB":
		return new(sql.Null[[]byte])
	default:
		return new(sql.Null[string])
	}
}
