package db

import (
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	modernc "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// fullFor must end by itself: a balancer sends no writes to an HQ that is not ready.
const fullFor = 5 * time.Second

// Full reports whether a write has just failed for lack of room. A small one,
// which fits in the pages that there are, may still succeed.
func (d *DB) Full() bool {
	last := d.ranOut.Load()
	return last != nil && time.Since(*last) < fullFor
}

func (d *DB) noteFull(err error) error {
	const diskFull = "53100"
	fromPostgres, isPostgres := errors.AsType[*pgconn.PgError](err)
	fromSQLite, isSQLite := errors.AsType[*modernc.Error](err)
	if (isPostgres && fromPostgres.Code == diskFull) || (isSQLite && fromSQLite.Code() == sqlite3.SQLITE_FULL) {
		d.ranOut.Store(new(time.Now()))
	}
	return err
}
