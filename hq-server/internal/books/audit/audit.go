// Package audit searches the ledger for two wrongs: one service charged twice, and value
// taken with a blocked card. The rules refuse both, but can miss them when HQ lacks a
// fact, as after a restore or when a desk's clock was wrong. Each one found opens a review.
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
	about  []api.Key // the operations from which the review's key is made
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
	var lastSuspect api.Instant // when the last refill or doubtful time arrived
	var everAudited bool
	err := a.DB.Read(ctx, func(tx *db.Tx) error {
		_, err := tx.Get([]any{&lastRefill, &lastSuspect, &everAudited}, `
			SELECT refill,
				COALESCE((SELECT MAX(received_at) FROM operations WHERE id IN (refill, doubtful)), 0) AS last_suspect,
				EXISTS (SELECT 1 FROM audited) AS ever_audited
			FROM (SELECT
				(SELECT COALESCE(MAX(operation_id), 0) FROM refilled) AS refill,
				(SELECT COALESCE(MAX(operation_id), 0) FROM doubtful_times) AS doubtful) AS latest`)
		return err
	})
	if err != nil {
		return err
	}
	// While refills are still arriving, the next may be the reversal of one of two charges.
	refilling := lastRefill != a.lastRefill
	a.lastRefill = lastRefill
	calm := lastSuspect < api.InstantOf(a.Now()).Add(-watchFor)
	if refilling || (calm && everAudited) {
		return nil
	}
	return a.CatchUp(ctx)
}

// search looks at the operations whose ids are greater than after, and opens a review for
// each finding. It returns how many it opened, and the id of the last operation that it saw.
// While HQ recovers it does nothing, since reversals may be on their way.
func (a *Auditor) search(ctx context.Context, after ledger.OperationID) (opened api.Count, through ledger.OperationID, err error) {
	var findings []finding
	err = a.DB.Read(ctx, func(tx *db.Tx) error {
		names, err := a.Cache.Current(tx)
		if err != nil {
			return err
		}
		if names.Recovering(api.InstantOf(a.Now())) {
			return nil
		}
		last, err := store.LastOperation(tx)
		if err != nil {
			return err
		}
		through = ledger.OperationID(last)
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
