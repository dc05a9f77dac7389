// Package sweeper writes the entries of holds that have timed out and points that
// have expired. No answer waits for it: every rule settles its own member first.
package sweeper

import (
	"context"
	"crypto/rand"
	"errors"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
)

// Kind is the kind of the sweeper's operations.
const Kind api.Kind = "sweeps"

const membersPerSweep = 50

// Sweep settles all that is due. It is an operation like any other, so if two
// processes sweep at once, the second finds nothing left to do.
func Sweep(ctx context.Context, database *db.DB, writer *journal.Journal, now api.Instant) error {
	for {
		var members []ledger.MemberID
		if err := database.Read(ctx, func(tx *db.Tx) (err error) {
			members, err = db.All(tx, func(id *ledger.MemberID) []any { return []any{id} },
				`SELECT member_id FROM lots WHERE due > 0 AND due <= $1 ORDER BY due LIMIT $2`, now, membersPerSweep)
			return err
		}); err != nil || len(members) == 0 {
			return err
		}
		_, err := writer.Submit(ctx, journal.Command{
			Key: api.Key("sweep:" + rand.Text()), Kind: Kind, Fingerprint: []byte(Kind), Actor: ledger.Actor{Source: api.FromIntegration},
			Rule: func(d *ledger.Draft) (journal.Result, error) {
				for _, member := range members {
					d.BringUpToDate(member)
				}
				return d.Op.Saved(), nil
			},
		})
		// While HQ recovers, what is due may yet be spent by a refill from before it ran out.
		if problem, is := errors.AsType[*api.Problem](err); is && problem.Code == api.Recovering {
			return nil
		}
		if err != nil || len(members) < membersPerSweep {
			return err
		}
	}
}
