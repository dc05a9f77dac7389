package db

import (
	"context"
	"sync"
	"time"
)

// A checkpoint copies SQLite's log into the database. SQLite would do that inside a
// commit, which on a large ledger holds up every swipe for a quarter of a second. So
// we do it in the background, and pause the writer only for the last few pages.
const (
	longLog    = 30_000 // pages; a shorter log is left alone
	fewPages   = 2000
	shortPause = 15 * time.Millisecond
	// mostPasses ends the chase on a disk that is too slow to catch up with the
	// writer. The last pass pauses the writer for as long as it takes.
	mostPasses = 8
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
		if err := s.checkpoint(c); err != nil {
			c.disconnect()
		}
		select {
		case <-ctx.Done():
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// checkpoint copies the log in passes, each of which takes what was written during the one
// before. SQLite syncs the database and starts the log again only after a pass
// that no write overlaps, which is why the writer is paused for the last.
func (s *sqlite) checkpoint(c *sqliteConn) error {
	if err := s.connect(c); err != nil {
		return err
	}
	var pages, copied int
	measure := Query(func(row Row) error { return row.Scan(new(bool), &pages, &copied) }, "PRAGMA wal_checkpoint(NOOP)")
	if err := c.run([]Step{measure}); err != nil {
		return err
	}
	for pass := 1; pass <= mostPasses && pages >= longLog && copied < pages; pass++ {
		resume := func() {}
		if pass == mostPasses {
			resume = s.pause(time.Hour)
		} else if pages-copied <= fewPages {
			resume = s.pause(shortPause)
		}
		copiedBefore := copied
		err := c.run([]Step{Statement("PRAGMA wal_checkpoint(PASSIVE)"), measure})
		resume()
		if err != nil {
			return err
		}
		if copied == copiedBefore { // a long read still needs the rest of the log
			break
		}
	}
	return nil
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
