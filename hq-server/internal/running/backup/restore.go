package backup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/running/access"
	"example.com/punchcard/hq-server/internal/running/recovery"
	"example.com/punchcard/hq-server/internal/store"
)

// Restored is what a restore leaves to be done.
type Restored struct {
	Recovery api.Recovery `json:"recovery"`
	// Carried is the changes to access that were read from the database that was replaced.
	// It is nil if there was none, or if it could not be read.
	Carried *access.News `json:"carried,omitempty"`
	// OtherChain says that the database that was replaced was not of the backup's chain.
	OtherChain bool `json:"other_chain,omitempty"`
}

// Restore makes a database of a backup, which starts by recovering. If replace is
// set, a SQLite database that is in the way is renamed. One on PostgreSQL must be empty.
func Restore(ctx context.Context, database, file string, replace bool) (Contents, error) {
	switch {
	case db.IsPostgres(file):
		return Contents{}, errors.New("a backup is a file that `punchcard backup` made")
	case db.IsPostgres(database):
		return restoreToPostgres(ctx, database, file)
	}
	release, err := db.Seize(database)
	if err != nil {
		return Contents{}, err
	}
	defer release() //nolint:errcheck // the lock ends with the process in any case
	var old, aside string
	if exists(database) || exists(database+"-wal") {
		if !replace {
			return Contents{}, fmt.Errorf("%s already exists; nothing was changed. --replace keeps it under another name", database)
		}
		old = database
		aside = asideName(database, "replaced")
	}
	var restored Restored
	contents, err := withDraft(ctx, file, database, func(draft string) (err error) {
		restored, err = beginRecovery(ctx, draft, old)
		if err != nil {
			return err
		}
		if aside != "" {
			if err := db.Rename(database, aside); err != nil {
				return err
			}
		}
		return publish(draft, database)
	})
	contents.SetAside = aside
	contents.Restored = &restored
	return contents, err
}

func restoreToPostgres(ctx context.Context, url, file string) (Contents, error) {
	var restored Restored
	beside := filepath.Join(os.TempDir(), filepath.Base(file))
	contents, err := withDraft(ctx, file, beside, func(draft string) (err error) {
		restored, err = beginRecovery(ctx, draft, "")
		if err != nil {
			return err
		}
		return toPostgres(ctx, draft, url)
	})
	if errors.Is(err, db.ErrOccupied) {
		err = fmt.Errorf("%w. Make a new, empty database, and give that as --db", err)
	}
	contents.Restored = &restored
	return contents, err
}

// beginRecovery writes the recovery into the draft, so that the restored ledger can never be
// served without it. If a database is being replaced, old is its path.
func beginRecovery(ctx context.Context, draft, old string) (restored Restored, err error) {
	opened, err := db.OpenCopy(ctx, draft)
	if err != nil {
		return restored, err
	}
	defer opened.Close()
	var cache store.Cache
	err = opened.Write(ctx, func(tx *db.Tx) error {
		current, err := cache.Current(tx)
		if err != nil {
			return err
		}
		if err := recovery.Begin(tx, current, 0); err != nil {
			return err
		}
		roster, oldChain := rosterOf(ctx, old)
		restored.OtherChain = oldChain != "" && oldChain != current.ID()
		if oldChain == current.ID() {
			restored.Carried, err = carryAccess(tx, &cache, roster)
			if err != nil {
				return err
			}
		}
		current, err = cache.Current(tx) // again, since the recovery is part of the catalogue
		if err != nil {
			return err
		}
		restored.Recovery, err = recovery.Of(store.Reading{Catalogue: current, Tx: tx}, api.Nothing{})
		return err
	})
	if err != nil {
		return restored, fmt.Errorf("beginning the recovery: %w", err)
	}
	return restored, nil
}

// carryAccess stores the changes to tokens and staff that the replaced database has, and the backup lacks.
func carryAccess(tx *db.Tx, cache *store.Cache, roster access.Roster) (*access.News, error) {
	news, err := access.NewsIn(tx, roster)
	if err != nil {
		return nil, err
	}
	if err := news.Store(tx); err != nil {
		return nil, err
	}
	current, err := cache.Current(tx)
	if err != nil {
		return nil, err
	}
	return &news, recovery.AwaitUnknown(tx, current, news.Desks)
}

// rosterOf reads who had access in the database that is being replaced, and which chain
// it holds. It reads a copy, since opening a database may migrate it. That database is
// often damaged, which is no error here: the chain is then empty.
func rosterOf(ctx context.Context, old string) (roster access.Roster, chain api.ChainID) {
	if old == "" {
		return roster, ""
	}
	copied, err := newDraft(old)
	if err != nil {
		return roster, ""
	}
	defer os.Remove(copied)
	if err := db.Snapshot(ctx, old, copied); err != nil {
		return roster, ""
	}
	opened, err := db.OpenCopy(ctx, copied)
	if err != nil {
		return roster, ""
	}
	defer opened.Close()
	err = opened.Read(ctx, func(tx *db.Tx) error {
		current, err := new(store.Cache).Current(tx)
		if err != nil {
			return err
		}
		chain = current.ID()
		roster, err = access.ReadRoster(tx)
		return err
	})
	if err != nil {
		return roster, ""
	}
	return roster, chain
}
