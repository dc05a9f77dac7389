package db

import (
	"context"
	"sync"
	"time"
)

// SQLite would copy its log into the database inside a commit, which on a large
// ledger holds up every swipe for a quarter of a second. So that is done beside
// the writer instead, which pauses only for the last few pages.
const (
	longLog, fewPages = 30_000, 2000
	shortPause        = 15 * time.Millisecond
	mostPasses        = 8 // a disk too slow to catch up must hold the writer after all
)

// keepLogShort runs until ctx ends. A checkpoint that fails loses nothing, and is tried again.
func (s *sqlite) keepLogShort(ctx context.Context) {
	c := &sqliteConn{ctx: ctx, setup: "PRAGMA cache_size = 0"}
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

// checkpoint must end with a pass that no write overlaps. Only then is the
// database synced, and can the log start again.
func (s *sqlite) checkpoint(c *sqliteConn) error {
	var pages, copied int
	measure := Query(func(row Row) error { return row.Scan(new(bool), &pages, &copied) }, "PRAGMA wal_checkpoint(NOOP)")
	err := c.run([]Step{measure})
	for pass := 1; err == nil && pages >= longLog && copied < pages; pass++ {
		resume := func() {}
		before := copied
		if pass == mostPasses {
			resume = s.pause(time.Hour)
		} else if pages-copied <= fewPages {
			resume = s.pause(shortPause)
		}
		err = c.run([]Step{Statement("PRAGMA wal_checkpoint(PASSIVE)"), measure})
		resume()
		if copied == before || pass == mostPasses { // a long read still needs the log
			break
		}
	}
	return err
}

// pause holds the writer until resume is called, or the limit has passed.
func (s *sqlite) pause(limit time.Duration) (resume func()) {
	writer := <-s.writing
	release := sync.OnceFunc(func() { s.writing <- writer })
	timer := time.AfterFunc(limit, release)
	return func() {
		timer.Stop()
		release()
	}
}
