package db

import (
	"context"
	"time"
)

// SQLite would copy its log into the database inside a commit, which on a large
// ledger holds up every swipe for a quarter of a second. So that is done beside
// the writer instead, which waits only for the last few pages.
const (
	longLog, fewPages = 30_000, 1000
	mostPasses        = 8 // a disk too slow to catch up must hold the writer after all
)

// keepLogShort runs until ctx ends. A checkpoint that fails loses nothing, and is tried again.
func (s *sqlite) keepLogShort(ctx context.Context) {
	c := &sqliteConn{setup: "PRAGMA cache_size = 0"}
	defer c.disconnect()
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.wrote:
		}
		if s.connect(c) != nil || s.checkpoint(c) != nil {
			c.disconnect()
		}
		select {
		case <-ctx.Done():
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (s *sqlite) checkpoint(c *sqliteConn) error {
	var pages, copied int
	copyLog := Statement("PRAGMA wal_checkpoint(PASSIVE)")
	measure := Query(func(row Row) error { return row.Scan(new(bool), &pages, &copied) }, "PRAGMA wal_checkpoint(NOOP)")
	if err := c.run([]Step{measure}); err != nil || pages < longLog {
		return err
	}
	for pass := 0; pass < mostPasses && pages-copied > fewPages; pass++ {
		before := copied
		if err := c.run([]Step{copyLog, measure}); err != nil || copied == before { // a long read still needs the log
			return err
		}
	}
	// The log starts again only if a write finds all of it copied.
	writer := <-s.writing
	defer func() { s.writing <- writer }()
	return c.run([]Step{copyLog})
}
