// Package audit holds the ledger against the promise itself. It looks for what no
// rule could have stopped, because HQ did not know all when it decided: one
// service charged twice, and value taken with a blocked card. Each opens a review.
package audit

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// watchFor is how long after a refill, or a doubtful time, new operations are
// audited as they come. At other times the rules are enough, and once a night will do.
const watchFor = 3 * 24 * time.Hour

// An Auditor searches one ledger. Several may do so at once: a review's key follows
// from what it is about, so it is opened only once.
type Auditor struct {
	DB      *db.DB
	Cache   *store.Cache
	Journal *journal.Journal
	Now     func() time.Time

	watching   sync.Mutex
	lastRefill ledger.OperationID // as of the last watch
}

// A finding is a review to open.
type finding struct {
	api.Review
	about  []api.Key
	branch ledger.BranchID
}

// All searches the whole ledger, and says how many reviews it opened.
func (a *Auditor) All(ctx context.Context) (api.Count, error) {
	opened, _, err := a.search(ctx, 0)
	return opened, err
}

// CatchUp searches the operations that no audit has seen yet.
func (a *Auditor) CatchUp(ctx context.Context) error {
	var from ledger.OperationID
	err := a.DB.Read(ctx, func(tx *db.Tx) error {
		_, err := tx.Get([]any{&from}, `SELECT through FROM audited`)
		return err
	})
	if err != nil {
		return err
	}
	_, through, err := a.search(ctx, from)
	if err != nil || through <= from {
		return err
	}
	return a.DB.Write(ctx, func(tx *db.Tx) error {
		return tx.Exec(`INSERT INTO audited VALUES (1, $1) ON CONFLICT (id) DO UPDATE SET through = $1`, through)
	})
}

// Watch catches up if the ledger has never been audited, as after an upgrade, or
// if it has lately taken a refill or a doubtful time.
func (a *Auditor) Watch(ctx context.Context) error {
	a.watching.Lock()
	defer a.watching.Unlock()
	var lastRefill ledger.OperationID
	var lastSuspect api.Instant
	var audits int
	err := a.DB.Read(ctx, func(tx *db.Tx) error {
		_, err := tx.Get([]any{&lastRefill, &lastSuspect, &audits}, `
			SELECT refill, COALESCE((SELECT MAX(received_at) FROM operations WHERE id IN (refill, doubtful)), 0), (SELECT COUNT(*) FROM audited)
			FROM (SELECT
				(SELECT COALESCE(MAX(operation_id), 0) FROM refilled) AS refill,
				(SELECT COALESCE(MAX(operation_id), 0) FROM doubtful_times) AS doubtful) AS latest`)
		return err
	})
	if err != nil {
		return err
	}
	// A desk that is in the middle of refilling may be about to reverse one of a pair.
	refilling := lastRefill != a.lastRefill
	a.lastRefill = lastRefill
	calm := lastSuspect < api.InstantOf(a.Now()).Add(-watchFor)
	if refilling || (calm && audits > 0) {
		return nil
	}
	return a.CatchUp(ctx)
}

// search opens the reviews that the operations after one call for, and says where
// the ledger ended. While HQ recovers it waits, since reversals may be on their way.
func (a *Auditor) search(ctx context.Context, after ledger.OperationID) (opened api.Count, through ledger.OperationID, err error) {
	var findings []finding
	err = a.DB.Read(ctx, func(tx *db.Tx) error {
		names, err := a.Cache.Current(tx)
		if err != nil || names.Recovering(api.InstantOf(a.Now())) {
			return err
		}
		if _, err := tx.Get([]any{&through}, `SELECT COALESCE(MAX(id), 0) FROM operations`); err != nil {
			return err
		}
		doubles, err := doubleCharges(tx, names, after)
		if err != nil {
			return fmt.Errorf("searching for double charges: %w", err)
		}
		blocked, err := usesOfBlockedCards(tx, names, after)
		if err != nil {
			return fmt.Errorf("searching for uses of blocked cards: %w", err)
		}
		findings = slices.Concat(doubles, blocked)
		return nil
	})
	if err != nil {
		return 0, 0, err
	}
	for _, found := range findings {
		answer, err := a.Journal.Submit(ctx, found.command())
		if err != nil {
			return opened, 0, fmt.Errorf("opening a review of %s: %w", found.Operation, err)
		}
		if !answer.Replayed {
			opened++
		}
	}
	return opened, through, nil
}

// command opens the review. Its key does not depend on the order in which the
// operations arrived, so it is the same after another restore, and a manager's
// answer to it can be refilled.
func (f finding) command() journal.Command {
	sum := sha256.Sum256(fmt.Append(nil, f.Problem.Code, slices.Sorted(slices.Values(f.about))))
	return journal.Command{
		Key:         api.Key(fmt.Sprintf("audit:%x", sum[:16])),
		Kind:        api.Reviews.Kind,
		Fingerprint: []byte(f.Problem.Code),
		Actor:       ledger.Actor{Source: api.FromIntegration},
		Rule: func(d *ledger.Draft) (journal.Result, error) {
			d.Effects.Branch = f.branch
			d.Effects.Review = &f.Review
			return d.Op.Saved(), nil
		},
	}
}
