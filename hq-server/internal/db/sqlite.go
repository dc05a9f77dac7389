package db

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	modernc "modernc.org/sqlite"
)

// sqlite keeps its own connections, because database/sql cannot keep a
// prepared statement with a connection.
type sqlite struct {
	pool             *sql.DB
	writing, reading chan *sqliteConn
	inUse            *flock.Flock // nil for a copy
}

// The pragmas are in the DSN so that every connection has them.
var sqlitePragmas = url.Values{"_txlock": {"immediate"}, "_journal_mode": {"WAL"}, "_pragma": {
	"busy_timeout(10000)", "synchronous(FULL)", "fullfsync(1)", "foreign_keys(1)", "wal_autocheckpoint(30000)",
}}

// fdatasync is as durable as fsync and skips the file's timestamps. Where the
// system has none, this fails and fsync stays.
func init() { _, _ = modernc.Fdatasync(true) }

func openLive(path string, create bool) (*sqlite, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if !create {
			return nil, missing(path)
		}
		// SQLite would make it readable by all. Its -wal and -shm files copy this mode.
		file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return nil, err
		}
		if err := file.Close(); err != nil {
			return nil, err
		}
	}
	inUse := lockOf(path)
	if shared, err := inUse.TryRLock(); !shared {
		return nil, cmp.Or(err, fmt.Errorf("%s is being restored or moved", path))
	}
	opened, err := openSQLite(path, sqlitePragmas)
	if err != nil {
		return nil, errors.Join(err, inUse.Unlock())
	}
	opened.inUse = inUse
	return opened, nil
}

func missing(path string) error {
	absolute, _ := filepath.Abs(path) // the error is of use without it
	return fmt.Errorf("%w: %s", ErrMissing, absolute)
}

func connect(path string, settings url.Values) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	dsn := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: settings.Encode()}
	return sql.Open("sqlite", dsn.String())
}

func openSQLite(path string, settings url.Values) (*sqlite, error) {
	pool, err := connect(path, settings)
	if err != nil {
		return nil, err
	}
	pool.SetMaxIdleConns(0) // a connection that was given up may be inside a transaction
	return &sqlite{
		pool:    pool,
		writing: sqliteConns(1, "PRAGMA cache_size = -32768", "BEGIN IMMEDIATE"),
		reading: sqliteConns(readers, "PRAGMA query_only = 1", "BEGIN"),
	}, nil
}

func sqliteConns(n int, setup, begin string) chan *sqliteConn {
	idle := make(chan *sqliteConn, n)
	for range n {
		idle <- &sqliteConn{home: idle, setup: setup, begin: begin}
	}
	return idle
}

func (s *sqlite) migrate(ctx context.Context) error {
	return migrate(ctx, s.pool, goose.DialectSQLite3, strings.NewReplacer())
}

func (s *sqlite) begin(ctx context.Context, write bool) (connection, error) {
	idle := s.reading
	if write {
		idle = s.writing
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case c := <-idle:
		if err := c.start(s.pool); err != nil {
			c.disconnect()
			idle <- c
			return nil, err
		}
		return c, nil
	}
}

func (s *sqlite) close() {
	_ = s.pool.Close() // from here on nothing can connect
	for _, idle := range []chan *sqliteConn{s.reading, s.writing} {
		var all []*sqliteConn
		for range cap(idle) {
			all = append(all, <-idle)
		}
		for _, c := range all {
			c.disconnect()
			idle <- c
		}
	}
	if s.inUse != nil {
		_ = s.inUse.Unlock()
	}
}

// A sqliteConn runs statements without a context: given one that can be
// cancelled, the driver starts a goroutine for each statement.
type sqliteConn struct {
	home         chan<- *sqliteConn
	setup, begin string
	conn         *sql.Conn
	prepared     map[string]*sql.Stmt
	committed    bool
}

func (c *sqliteConn) start(pool *sql.DB) (err error) {
	if c.conn == nil {
		if c.conn, err = pool.Conn(context.Background()); err != nil {
			return err
		}
		c.prepared = map[string]*sql.Stmt{}
		if err := c.exec(c.setup); err != nil {
			return err
		}
	}
	return c.exec(c.begin)
}

func (c *sqliteConn) exec(sql string) error { return c.run([]Step{Statement(sql)}) }

func (c *sqliteConn) run(steps []Step) error {
	for _, step := range steps {
		i := 0
		for ; step.spread != nil && step.spread.stacked != "" && i+stack <= len(step.args); i += stack {
			if err := c.runOnce(step.stackOf(i), 0); err != nil {
				return err
			}
		}
		for ; i < len(step.args); i++ {
			if err := c.runOnce(step, i); err != nil {
				return err
			}
		}
		c.committed = step.sql == commit.sql
	}
	return nil
}

func (c *sqliteConn) runOnce(step Step, asked int) (err error) {
	ctx := context.Background()
	if c.prepared[step.sql] == nil {
		if c.prepared[step.sql], err = c.conn.PrepareContext(ctx, step.sql); err != nil { //nolint:sqlclosecheck // closed by disconnect
			delete(c.prepared, step.sql)
			return err
		}
	}
	if step.scan == nil {
		result, err := c.prepared[step.sql].ExecContext(ctx, step.args[asked]...)
		if err != nil || step.spread == nil {
			return err
		}
		if changed, err := result.RowsAffected(); changed != 1 {
			return errors.Join(errGuard, err)
		}
		return nil
	}
	rows, err := c.prepared[step.sql].QueryContext(ctx, step.args[asked]...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := step.scan(rows, &asked); err != nil {
			return err
		}
	}
	return rows.Err()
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
	c.conn, c.prepared = nil, nil
}
