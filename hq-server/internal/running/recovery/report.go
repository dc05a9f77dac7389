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
	refilling progress = iota
	stuck              // it has offered all that HQ lacks, and some of that may be waiting
	whole              // HQ has all that it has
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
	switch {
	case !state.Awaits(desk):
	case got == whole, got == stuck && !c.Recovering(now):
		state = state.Excusing(desk)
	default:
		// Each refill voids these rows. The desk's next call begins a new pass, and only the one after can finish it.
		err := tx.Exec(`INSERT INTO refill_reports VALUES ($1, FALSE) ON CONFLICT (token_id) DO UPDATE SET finished = $2`,
			c.Tokens.ID(desk), got == stuck)
		if err != nil {
			return err
		}
	}
	finished, err := db.All(tx, func(id *ledger.TokenID) []any { return []any{id} }, `SELECT token_id FROM refill_reports WHERE finished`)
	if err != nil {
		return err
	}
	left := slices.DeleteFunc(c.AwaitedIn(state), func(desk api.AwaitedDesk) bool { return !desk.HoldsUp() })
	allStuck := !slices.ContainsFunc(left, func(desk api.AwaitedDesk) bool { return !slices.Contains(finished, c.Tokens.ID(desk.Name)) })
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
