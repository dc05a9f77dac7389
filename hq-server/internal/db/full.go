package db

import (
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	modernc "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// fullFor is how long the disk counts as full after a write has failed. HQ cannot
// wait for a write to succeed, because a load balancer sends none to an HQ that is not ready.
const fullFor = 5 * time.Second

// Full reports whether a write has just failed for lack of room. A small one,
// which fits in the pages that there are, may still succeed.
func (d *DB) Full() bool {
	last := d.lastFull.Load()
	return last != nil && time.Since(*last) < fullFor
}

func isDiskFull(err error) bool {
	const diskFull = "53100"
	if fromPostgres, is := errors.AsType[*pgconn.PgError](err); is {
		return fromPostgres.Code == diskFull
	}
	fromSQLite, is := errors.AsType[*modernc.Error](err)
	return is && fromSQLite.Code() == sqlite3.SQLITE_FULL
}
