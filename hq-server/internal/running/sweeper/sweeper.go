// Package sweeper writes the entries of holds that have timed out and points that
// have expired. No answer waits for it: every rule first brings its own member up to date.
package sweeper

import (
	"context"
	"crypto/rand"
	"fmt"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
)

// Kind is the kind of the sweeper's operations.
const Kind api.Kind = "sweeps"

const membersPerSweep = 50

// Sweep brings every member up to date who has something due. It is an operation like
// any other, so if two processes sweep at once, the second finds nothing left to do.
func Sweep(ctx context.Context, database *db.DB, writer *journal.Journal, now api.Instant) error {
	for {
		members, err := membersDue(ctx, database, now)
		if err != nil {
			return fmt.Errorf("finding what is due: %w", err)
		}
		if len(members) == 0 {
			return nil
		}
		_, err = writer.Submit(ctx, sweepOf(members))
		// While HQ recovers, what is due may yet be spent by a refill from before it ran out.
		if api.HasCode(err, api.Recovering) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("sweeping: %w", err)
		}
		if len(members) < membersPerSweep {
			return nil
		}
	}
}

// membersDue lists the members of the lots that have been due for longest.
func membersDue(ctx context.Context, database *db.DB, now api.Instant) (members []ledger.MemberID, err error) {
	err = database.Read(ctx, func(tx *db.Tx) (err error) {
		members, err = db.All(tx, func(id *ledger.MemberID) []any { return []any{id} },
			`SELECT member_id FROM lots WHERE due > 0 AND due <= $1 ORDER BY due LIMIT $2`, now, membersPerSweep)
		return err
	})
	return members, err
}

func sweepOf(members []ledger.MemberID) journal.Command {
	return journal.Command{
		Key:         api.Key("sweep:" + rand.Text()),
		Kind:        Kind,
		Fingerprint: []byte(Kind),
		Actor:       ledger.Actor{Source: api.FromIntegration},
		Rule: func(d *ledger.Draft) (journal.Result, error) {
			for _, member := range members {
				d.BringUpToDate(member)
			}
			return d.Op.Saved(), nil
		},
	}
}
