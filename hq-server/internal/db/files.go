package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// lockOf is a lock that every process with a SQLite database open shares. It is a file of its
// own, because closing a second handle on the database would drop SQLite's
// locks, and because it must work when the database is damaged or missing.
func lockOf(path string) *flock.Flock {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return flock.New(path + "-lock")
}

// Seize keeps every other command from opening a SQLite database, until release.
func Seize(path string) (release func() error, err error) {
	lock := lockOf(path)
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("%s is in use; stop `punchcard serve` first", path)
	}
	return lock.Unlock, nil
}

// Rename moves a closed SQLite database with whichever of its files exist. A log
// that was left behind would be played into the next database of that name.
func Rename(from, to string) error {
	for _, suffix := range []string{"", "-wal", "-shm"} {
		err := os.Rename(from+suffix, to+suffix)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Snapshot copies a SQLite database, as of one moment, into an empty file. It
// neither changes the database nor holds up its writers.
func Snapshot(ctx context.Context, path, into string) error {
	if isMissing(path) {
		return missing(path)
	}
	connector, err := connectorFor(path, url.Values{"mode": {"ro"}, "_pragma": {"busy_timeout(10000)"}})
	if err != nil {
		return err
	}
	pool := sql.OpenDB(connector)
	_, err = pool.ExecContext(ctx, "VACUUM INTO $1", into)
	return errors.Join(err, pool.Close())
}

// OpenCopy checks every page of a SQLite file that nobody else is using, and
// brings its schema up to date. The file stays whole by itself, with no log
// beside it, and is not synced.
func OpenCopy(ctx context.Context, path string) (*DB, error) {
	opened, err := openSQLite(path, url.Values{"_txlock": {"immediate"}, "_pragma": {"synchronous(OFF)", "foreign_keys(1)"}})
	if err != nil {
		return nil, err
	}
	if err := opened.checkIntegrity(ctx); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	return migrated(ctx, opened)
}

func (s *sqlite) checkIntegrity(ctx context.Context) error {
	pool := sql.OpenDB(s.connector)
	var finding string
	err := pool.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&finding)
	err = errors.Join(err, pool.Close())
	if err != nil {
		return err
	}
	if finding != "ok" {
		return errors.New(finding)
	}
	return nil
}
