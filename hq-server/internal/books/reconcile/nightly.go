package reconcile

import (
	"context"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/store"
)

// LastCheck is what HQ last found by itself, or nil if it has never looked.
func LastCheck(tx *db.Tx) (*api.BooksCheck, error) {
	var last api.BooksCheck
	found, err := tx.Get(
		[]any{&last.Day, &last.At, &db.JSON{Of: &last.Reconciliation}},
		`SELECT day, at, found FROM checks ORDER BY day DESC LIMIT 1`,
	)
	if !found {
		return nil, err
	}
	return &last, err
}

// CheckFor is [LastCheck] as one reader may see it. Differences at other branches are not listed, only
// counted in More.
func CheckFor(r store.Reading) (*api.BooksCheck, error) {
	last, err := LastCheck(r.Tx)
	if last != nil {
		all := len(last.Differences)
		last.Differences = slices.DeleteFunc(
			last.Differences,
			func(d api.Difference) bool { return !r.Actor.Reaches(r.Branches.ID(d.Branch)) },
		)
		last.More += api.Count(all - len(last.Differences))
	}
	return last, err
}

// Nightly reconciles if a cutoff has passed, or a repair has been made, since the
// last check. It returns nil if neither has. Two processes may both do the work.
func Nightly(ctx context.Context, database *db.DB, cache *store.Cache, now api.Instant) (check *api.BooksCheck, err error) {
	err = database.Read(ctx, func(tx *db.Tx) error {
		current, err := cache.Current(tx)
		if err != nil {
			return err
		}
		day := current.Calendar.Day(now).Plus(-1)
		last, err := LastCheck(tx)
		if err != nil {
			return err
		}
		// A repair sets the last check's time to zero, to have the books checked again.
		if last != nil && last.Day >= day && last.At != 0 {
			return nil
		}
		check = &api.BooksCheck{Day: day, At: now}
		check.Reconciliation, err = Run(store.Reading{Catalogue: current, Tx: tx, Now: now}, api.Nothing{})
		return err
	})
	if err != nil || check == nil {
		return nil, err
	}
	return check, database.Write(ctx, func(tx *db.Tx) error {
		return tx.Exec(`INSERT INTO checks VALUES ($1, $2, $3, $4) ON CONFLICT (day) DO UPDATE SET at = $2, differences = $3, found = $4`,
			check.Day, now, len(check.Differences)+int(check.More), db.JSON{Of: check.Reconciliation})
	})
}
