package refill

import (
	"context"
	"slices"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// waitAtMost keeps a desk that never comes back from holding a verdict up for ever.
const waitAtMost = 3 * 24 * time.Hour

// Waiting is the rows of the refills that have no verdict yet.
const Waiting = `waiting_refills w WHERE NOT EXISTS (SELECT 1 FROM operations WHERE key = w.key)`

var decided = db.NewLookup(`SELECT id FROM operations WHERE key = $1`,
	func(key api.Key) []any { return []any{key} }, func(id *ledger.OperationID) []any { return []any{id} })

// CallRoll tells a desk which of its verdicts the ledger lacks. It writes only
// in the time after a restore.
func CallRoll(ctx context.Context, database *db.DB, now api.Instant, desk ledger.TokenID, call api.RollCall) (roll api.Roll, err error) {
	var reported bool
	err = database.Read(ctx, func(tx *db.Tx) (err error) {
		if roll, err = rollOf(tx, call); err != nil {
			return err
		}
		if roll.Awaited, err = tx.Exists(`SELECT 1 FROM `+Waiting+` AND since > $1 LIMIT 1`, now.Add(-waitAtMost)); roll.Awaited {
			reported, err = tx.Exists(`SELECT 1 FROM refill_reports WHERE token_id = $1 AND finished`, desk)
		}
		return err
	})
	switch {
	case err != nil:
	case roll.WentBack: // the backup may be from the middle of an earlier refill
		err = database.Write(ctx, func(tx *db.Tx) error { return tx.Run(Progress, db.Statement(`DELETE FROM waiting_refills`)) })
	case roll.Awaited && !reported:
		// The first call after any progress begins a pass, and the next can finish it.
		err = database.Write(ctx, func(tx *db.Tx) error {
			return tx.Exec(
				`INSERT INTO refill_reports VALUES ($1, FALSE) ON CONFLICT (token_id) DO UPDATE SET finished = $2`, desk,
				call.Tried,
			)
		})
	}
	return roll, err
}

func rollOf(tx *db.Tx, call api.RollCall) (roll api.Roll, err error) {
	if since := call.Since; since != nil {
		held, err := tx.Exists(
			`SELECT 1 FROM operations WHERE id = $1 AND key = $2 AND received_at = $3`, since.Position.Position(), since.ID,
			since.ReceivedAt,
		)
		if roll.WentBack = !held; err != nil {
			return roll, err
		}
	}
	found := map[api.Key]bool{}
	err = tx.Run(
		decided.Of(call.Keys, func(key api.Key, _ ledger.OperationID) { found[key] = true }),
		db.Query(func(row db.Row) error {
			roll.Mark = &api.Mark{}
			return row.Scan(&roll.Mark.Position, &roll.Mark.ID, &roll.Mark.ReceivedAt)
		}, `SELECT CAST(o.id AS TEXT) AS position, key, received_at FROM operations o ORDER BY o.id DESC LIMIT 1`),
	)
	roll.Missing = slices.DeleteFunc(call.Keys, func(key api.Key) bool { return found[key] })
	return roll, err
}

// Progress voids the desks' reports: what one could not refill before, it may now.
var Progress = db.Statement(`DELETE FROM refill_reports`)

// MustWait says whether a refill that does not come out as it did may yet do so.
// It may until every desk has offered all that it holds, and HQ could take none of it.
func MustWait(tx *db.Tx, c *ledger.Catalogue, key api.Key, now api.Instant) (bool, error) {
	var since api.Instant
	known, err := tx.Get([]any{&since}, `SELECT since FROM waiting_refills WHERE key = $1`, key)
	if !known {
		return true, tx.Run(Progress, db.Statement(`INSERT INTO waiting_refills VALUES ($1, $2)`, key, now))
	}
	if now >= since.Add(waitAtMost) {
		return false, err
	}
	finished, err := db.All(tx, func(id *ledger.TokenID) []any { return []any{id} }, `SELECT token_id FROM refill_reports WHERE finished`)
	return slices.ContainsFunc(c.Tokens.All(), func(token api.Token) bool {
		// An unused code may be for a desk that enrolled after the backup.
		expected := token.Kind == api.DeskToken || (token.Kind == api.EnrolmentToken && token.ExpiresAt > now)
		return expected && !token.Revoked && !slices.Contains(finished, c.Tokens.ID(token.Name))
	}), err
}
