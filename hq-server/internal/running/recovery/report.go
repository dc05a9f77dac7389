package recovery

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// progress is how far a desk has got with giving its work back.
type progress int

const (
	refilling progress = iota // it has more to offer
	stuck                     // it has offered all that HQ lacks, and some of that may be waiting
	whole                     // HQ has every verdict that the desk has
)

func progressOf(call api.RollCall, roll api.Roll) progress {
	switch {
	case call.Last && len(roll.Missing) == 0:
		return whole
	case call.Tried:
		return stuck
	default:
		return refilling
	}
}

// report notes a desk's progress. A desk that is stuck stays awaited, since another
// desk's refills may free its own, until all that are left are stuck.
func report(tx *db.Tx, c *ledger.Catalogue, desk api.TokenName, got progress, now api.Instant) error {
	state := c.Recovery
	if state.Awaits(desk) {
		done := got == whole || (got == stuck && !c.Recovering(now))
		if done {
			state = state.Excusing(desk)
		} else if err := noteUnfinished(tx, c.Tokens.ID(desk), got); err != nil {
			return err
		}
	}
	stuckDesks, err := db.All(tx, func(id *ledger.TokenID) []any { return []any{id} }, `SELECT token_id FROM refill_reports WHERE finished`)
	if err != nil {
		return err
	}
	left := slices.DeleteFunc(c.AwaitedIn(state), func(desk api.AwaitedDesk) bool { return !desk.HoldsUp() })
	allStuck := !slices.ContainsFunc(left, func(desk api.AwaitedDesk) bool { return !slices.Contains(stuckDesks, c.Tokens.ID(desk.Name)) })
	if allStuck {
		for _, desk := range left {
			state = state.Excusing(desk.Name)
		}
	}
	ends := allStuck && state.Open
	if !ends && len(state.Awaited) == len(c.Recovery.Awaited) {
		return nil // saving would have every desk copy the catalogue again
	}
	return tx.Run(save(c, state))
}

// noteUnfinished stores whether a desk is stuck. Each refill that HQ takes deletes these rows,
// and a desk's first report after that never counts as stuck, because its attempts
// may have been made before that refill. Only the report after it can count.
func noteUnfinished(tx *db.Tx, desk ledger.TokenID, got progress) error {
	return tx.Exec(`INSERT INTO refill_reports VALUES ($1, FALSE) ON CONFLICT (token_id) DO UPDATE SET finished = $2`, desk, got == stuck)
}
