package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pressly/goose/v3"
	modernc "modernc.org/sqlite"
)

// sqlite keeps its own pools of the driver's connections, for speed. database/sql cannot keep
// a prepared statement with a connection, and it fills a type such as api.Money by
// printing the number as text and parsing that.
type sqlite struct {
	connector        driver.Connector
	closed           atomic.Bool
	writing, reading chan *sqliteConn
	wrote            chan struct{} // wakes [sqlite.keepLogShort]
	stop             func()        // ends the checkpoints and frees the lock file, which only a live database has
}

// The pragmas are in the DSN so that every connection has them.
var sqlitePragmas = url.Values{"_txlock": {"immediate"}, "_journal_mode": {"WAL"}, "_pragma": {
	"busy_timeout(10000)", "synchronous(FULL)", "fullfsync(1)", "foreign_keys(1)",
	"wal_autocheckpoint(0)",         // see [sqlite.keepLogShort]
	"journal_size_limit(268435456)", // shrinks the log again after a long read has made it grow
}}

// fdatasync is as durable as fsync and skips the file's timestamps. Where the
// system has none, this fails and fsync stays.
func init() { _, _ = modernc.Fdatasync(true) }

// openLive opens the ledger itself, as opposed to a copy of it: see [OpenCopy].
func openLive(path string, create bool) (*sqlite, error) {
	if isMissing(path) {
		if !create {
			return nil, missing(path)
		}
		if err := createPrivate(path); err != nil {
			return nil, err
		}
	}
	inUse := lockOf(path)
	locked, err := inUse.TryRLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("%s is being restored or moved", path)
	}
	opened, err := openSQLite(path, sqlitePragmas)
	if err != nil {
		return nil, errors.Join(err, inUse.Unlock())
	}
	var checkpoints sync.WaitGroup
	ctx, stop := context.WithCancel(context.Background())
	checkpoints.Go(func() { opened.keepLogShort(ctx) })
	opened.stop = func() {
		stop()
		checkpoints.Wait()
		_ = inUse.Unlock()
	}
	return opened, nil
}

// createPrivate makes an empty file that only its owner can read. SQLite would
// make it readable by all. Its -wal and -shm files copy this mode.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func missing(path string) error {
	absolute, _ := filepath.Abs(path) // the error is of use without it
	return fmt.Errorf("%w: %s", ErrMissing, absolute)
}

func connectorFor(path string, settings url.Values) (driver.Connector, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	dsn := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: settings.Encode()}
	return modernc.NewConnector(dsn.String())
}

func openSQLite(path string, settings url.Values) (*sqlite, error) {
	connector, err := connectorFor(path, settings)
	if err != nil {
		return nil, err
	}
	return &sqlite{
		connector: connector,
		wrote:     make(chan struct{}, 1),
		stop:      func() {},
		writing:   sqliteConns(1, "PRAGMA cache_size = -24576", "BEGIN IMMEDIATE"), // 24 MiB of pages, which takes about 48 MiB of memory
		reading:   sqliteConns(readers, "PRAGMA query_only = 1", "BEGIN"),
	}, nil
}

func sqliteConns(n int, setup, begin string) chan *sqliteConn {
	idle := make(chan *sqliteConn, n)
	for range n {
		idle <- &sqliteConn{pool: idle, setup: setup, begin: begin}
	}
	return idle
}

func (s *sqlite) migrate(ctx context.Context) error {
	pool := sql.OpenDB(s.connector)
	defer pool.Close()
	return migrateSQLite(ctx, pool)
}

func migrateSQLite(ctx context.Context, pool *sql.DB) error {
	return migrate(ctx, pool, goose.DialectSQLite3, strings.NewReplacer())
}

func (s *sqlite) begin(ctx context.Context, write bool) (connection, error) {
	idle := s.reading
	if write {
		idle = s.writing
		select {
		case s.wrote <- struct{}{}:
		default: // it has been woken already
		}
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case c := <-idle:
		c.ctx = ctx
		if err := s.beginOn(c); err != nil {
			c.disconnect()
			idle <- c
			return nil, err
		}
		return c, nil
	}
}

func (s *sqlite) beginOn(c *sqliteConn) error {
	if err := s.connect(c); err != nil {
		return err
	}
	return c.exec(c.begin)
}

func (s *sqlite) connect(c *sqliteConn) error {
	if s.closed.Load() {
		return sql.ErrConnDone
	}
	if c.conn != nil {
		return nil
	}
	conn, err := s.connector.Connect(context.Background())
	if err != nil {
		return err
	}
	c.conn = conn
	c.prepared = map[string]driver.Stmt{}
	return c.exec(c.setup)
}

func (s *sqlite) close() {
	s.closed.Store(true)
	for _, idle := range []chan *sqliteConn{s.reading, s.writing} {
		// Taking every connection waits for the transactions that are running.
		var all []*sqliteConn
		for range cap(idle) {
			all = append(all, <-idle)
		}
		for _, c := range all {
			c.disconnect()
			idle <- c
		}
	}
	s.stop()
}
