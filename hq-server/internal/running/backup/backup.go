// Package backup copies a whole ledger: to a file, back from one, or from SQLite
// to PostgreSQL. A copy takes its place only once it has been checked, and no
// ledger is ever overwritten.
package backup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/reconcile"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/store"
)

// Contents is what a copy was found to hold.
type Contents struct {
	Chain       api.Name    `json:"chain"`
	Operations  int64       `json:"operations"`
	Last        api.Instant `json:"last,omitempty"`      // when the last of them arrived
	Differences int         `json:"differences"`         // in its books
	SetAside    string      `json:"set_aside,omitempty"` // the new name of a database that was moved or replaced
	// Restored is set by a restore.
	Restored *Restored `json:"restored,omitempty"`
}

// Make writes a snapshot of a ledger, which may be serving, to a new file. The
// file is a SQLite database, whatever the ledger's engine.
func Make(ctx context.Context, database, file string) (Contents, error) {
	if db.IsPostgres(file) {
		return Contents{}, errors.New("a backup goes to a file; `punchcard move` copies a chain to PostgreSQL")
	}
	if exists(file) {
		return Contents{}, fmt.Errorf("%s already exists; nothing was changed", file)
	}
	return withDraft(ctx, database, file, func(draft string) error { return publish(draft, file) })
}

// Move copies a stopped SQLite ledger into an empty PostgreSQL database. It
// then renames the file, so that the chain cannot come to have two ledgers.
func Move(ctx context.Context, database, url string) (Contents, error) {
	if db.IsPostgres(database) || !db.IsPostgres(url) {
		return Contents{}, errors.New("a move goes from a SQLite file, given as --db, to a postgres:// URL")
	}
	release, err := db.Seize(database)
	if err != nil {
		return Contents{}, err
	}
	defer release() //nolint:errcheck // the lock ends with the process in any case
	contents, err := withDraft(ctx, database, database, func(draft string) error { return toPostgres(ctx, draft, url) })
	if err != nil {
		return contents, err
	}
	contents.SetAside = asideName(database, "moved")
	renameErr := db.Rename(database, contents.SetAside)
	syncErr := syncFolder(database) // even after a failure, since some of the files may have moved
	return contents, errors.Join(renameErr, syncErr)
}

// toPostgres fills an empty PostgreSQL database. It reads a draft and not the original
// file, because opening a file migrates it, and the original must not change.
func toPostgres(ctx context.Context, draft, url string) error {
	target, err := db.Open(ctx, url, false)
	if err != nil {
		return err
	}
	defer target.Close()
	source, err := db.OpenCopy(ctx, draft)
	if err != nil {
		return err
	}
	defer source.Close()
	return db.Copy(ctx, source, target)
}

// A draft is a copy under a temporary name, which has draftMark in it.
const draftMark = ".draft-"

// withDraft snapshots a database beside a path, checks the snapshot, and hands it to use.
func withDraft(ctx context.Context, database, beside string, use func(draft string) error) (Contents, error) {
	draft, err := newDraft(beside)
	if err != nil {
		return Contents{}, err
	}
	defer os.Remove(draft)
	if err := snapshot(ctx, database, draft); err != nil {
		return Contents{}, fmt.Errorf("could not copy the ledger: %w", err)
	}
	contents, err := inspect(ctx, draft)
	if err != nil {
		return contents, fmt.Errorf("the copy failed its check: %w", err)
	}
	return contents, use(draft)
}

// newDraft makes an empty file beside a path, and returns its name.
func newDraft(beside string) (string, error) {
	draft, err := os.CreateTemp(filepath.Dir(beside), filepath.Base(beside)+draftMark)
	if err != nil {
		return "", err
	}
	return draft.Name(), draft.Close()
}

func snapshot(ctx context.Context, database, draft string) error {
	if !db.IsPostgres(database) {
		return db.Snapshot(ctx, database, draft)
	}
	source, err := db.Open(ctx, database, false)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := db.OpenCopy(ctx, draft)
	if err != nil {
		return err
	}
	defer target.Close()
	return db.Copy(ctx, source, target)
}

// inspect reads the file as HQ would, and reconciles its books.
func inspect(ctx context.Context, file string) (found Contents, err error) {
	opened, err := db.OpenCopy(ctx, file)
	if err != nil {
		return found, err
	}
	defer opened.Close()
	err = opened.Read(ctx, func(tx *db.Tx) error {
		current, err := new(store.Cache).Current(tx)
		if err != nil {
			return err
		}
		books, err := reconcile.Run(store.Reading{Catalogue: current, Tx: tx}, api.Nothing{})
		if err != nil {
			return err
		}
		// That a desk's record differs from the ledger is no flaw in the copy.
		own := slices.DeleteFunc(books.Differences, func(d api.Difference) bool { return d.Repair != nil && d.Repair.Desk != "" })
		found.Chain = current.Chain.Name
		found.Differences = len(own)
		_, err = tx.Get([]any{&found.Operations, &found.Last}, `SELECT id, received_at FROM operations ORDER BY id DESC LIMIT 1`)
		return err
	})
	return found, err
}

// publish gives a draft its name, so that a crash leaves all of it or none.
func publish(draft, path string) error {
	if err := syncFile(draft, os.O_RDWR); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	return syncFolder(path)
}

func syncFolder(of string) error {
	if runtime.GOOS == "windows" { // which cannot sync a folder
		return nil
	}
	return syncFile(filepath.Dir(of), os.O_RDONLY)
}

func syncFile(path string, mode int) error {
	file, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

const stampLayout = "20060102-150405.000"

// asideName is a new name for a database that must be kept, such as hq.db.moved-20270115-024200.000.
func asideName(path, why string) string {
	return path + "." + why + "-" + time.Now().UTC().Format(stampLayout)
}
