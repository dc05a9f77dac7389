// Package db is HQ's database: SQLite or PostgreSQL behind one kind of
// transaction. Callers write SQL once, with $1 placeholders.
//
// # Why queries use CROSS JOIN
//
// Many of HQ's queries are written like this:
//
//	FROM refilled f CROSS JOIN operations o WHERE o.id = f.operation_id
//
// That is an ordinary inner join, but SQLite never reorders the tables of a CROSS
// JOIN (https://www.sqlite.org/optoverview.html). The query therefore starts from
// the first table, here the few refills, and finds each row of the next by its
// index. HQ gathers no statistics for SQLite, which might otherwise start by reading
// every operation. The condition is in WHERE because PostgreSQL allows no ON after
// CROSS JOIN. PostgreSQL chooses its own order either way.
package db

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"
)

// readers is how many read transactions may run at once.
const readers = 8

// A DB is an open database.
type DB struct {
	engine   engine
	lastFull atomic.Pointer[time.Time] // when a write last failed because the disk was full
}

// An engine supplies connections, the ledger's lock and a way to run a
// statement for many rows.
type engine interface {
	begin(ctx context.Context, write bool) (connection, error)
	migrate(ctx context.Context) error
	close()
}

// A connection is held for one transaction.
type connection interface {
	run(steps []Step) error
	// load adds whole rows to a table.
	load(t table, rows [][]any) error
	// release rolls back what was not committed, and gives the connection up.
	release()
}

// ErrMissing means that there is no SQLite file at the path.
var ErrMissing = errors.New("no such database")

// IsPostgres tells a PostgreSQL URL from a SQLite file's path.
func IsPostgres(target string) bool {
	return strings.HasPrefix(target, "postgres://") || strings.HasPrefix(target, "postgresql://")
}

// Open connects to a SQLite file or a postgres:// URL and brings its schema up
// to date. A missing SQLite file is made only if create is set.
func Open(ctx context.Context, target string, create bool) (*DB, error) {
	var opened engine
	var err error
	if IsPostgres(target) {
		opened, err = openPostgres(ctx, target)
	} else {
		opened, err = openLive(target, create)
	}
	if err != nil {
		return nil, err
	}
	return migrated(ctx, opened)
}

func migrated(ctx context.Context, opened engine) (*DB, error) {
	if err := opened.migrate(ctx); err != nil {
		opened.close()
		return nil, err
	}
	return &DB{engine: opened}, nil
}

// Close waits for running transactions and disconnects.
func (d *DB) Close() { d.engine.close() }

// Read runs work on one snapshot, which is taken at its first statement. It never holds up a writer.
func (d *DB) Read(ctx context.Context, work func(*Tx) error) error {
	return d.transact(ctx, false, work)
}

// Write runs work under the ledger's lock, which one transaction holds at a
// time over all HQ processes. It returns once its changes, and all that it has
// read, are on disk and on any synchronous standby. If the commit itself fails,
// they may or may not have been stored.
//
// On PostgreSQL the lock is taken with the first statement, not before work is called.
func (d *DB) Write(ctx context.Context, work func(*Tx) error) error {
	// pgx cancels a COMMIT that it abandons, which can leave it committed on
	// the primary and on no standby.
	err := d.transact(context.WithoutCancel(ctx), true, work)
	if isDiskFull(err) {
		d.lastFull.Store(new(time.Now()))
	}
	return err
}

func (d *DB) transact(ctx context.Context, write bool, work func(*Tx) error) error {
	conn, err := d.engine.begin(ctx, write)
	if err != nil {
		return fmt.Errorf("beginning a transaction: %w", err)
	}
	defer conn.release()
	tx := &Tx{conn: conn}
	if err := work(tx); err != nil {
		return err
	}
	return tx.Run(append(tx.last, commit)...)
}

var commit = Statement("COMMIT")
