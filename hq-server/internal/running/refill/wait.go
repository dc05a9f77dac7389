package refill

import (
	"slices"
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// Waiting is SQL to follow FROM. It has a row for each refill that has no verdict yet.
const Waiting = `waiting_refills w WHERE NOT EXISTS (SELECT 1 FROM operations WHERE key = w.key)`

// Progress is the step to run when a refill has been taken. It deletes the desks' reports
// of being stuck, because what one of them could not refill before may succeed now.
var Progress = db.Statement(`DELETE FROM refill_reports`)

// GiveUp ends the wait of the refills that are waiting now.
var GiveUp = db.Statement(`UPDATE waiting_refills SET since = 0`)

// A Mismatch is a refill that does not come out as it did before the restore.
type Mismatch struct {
	Key     api.Key
	At      api.Instant
	Member  ledger.MemberID // zero if it names nobody whom HQ knows
	Refusal api.Code        // empty if it would be accepted, but differently
	// WasDuplicate says that the order had been charged by someone else, who has yet to send it again.
	WasDuplicate bool
}

// MustWait says whether to put a refill off, because it may yet come out as it did. While HQ
// recovers, every mismatch waits, since another desk may hold anything. Afterwards one waits
// only if it lacks something that an integration or a late desk may still send, such as the
// sale of the pack that it redeems from.
func MustWait(tx *db.Tx, c *ledger.Catalogue, refill Mismatch, now api.Instant) (bool, error) {
	since, err := waitingSince(tx, refill.Key, now)
	if err != nil {
		return false, err
	}
	switch {
	case c.Recovering(now):
		return true, nil
	case now >= since.Add(api.RefillsWaitFor):
		return false, nil
	case refill.WasDuplicate, strings.HasPrefix(string(refill.Refusal), "unknown_"):
		return true, nil
	case !slices.Contains(balanceRefusals, refill.Refusal):
		return false, nil
	}
	spent, err := spentSince(tx, refill)
	if err != nil {
		return false, err
	}
	return !spent, nil
}

// waitingSince is when a refill was first put off. If that is now, it stores the time.
func waitingSince(tx *db.Tx, key api.Key, now api.Instant) (api.Instant, error) {
	var since api.Instant
	known, err := tx.Get([]any{&since}, `SELECT since FROM waiting_refills WHERE key = $1`, key)
	if err != nil {
		return 0, err
	}
	if known {
		return since, nil
	}
	return now, tx.Exec(`INSERT INTO waiting_refills VALUES ($1, $2)`, key, now)
}

// balanceRefusals are the refusals that say only that a balance is not what it was then.
var balanceRefusals = []api.Code{
	api.NoVisitsLeft, api.NotEnoughMoney, api.NotEnoughPoints, api.SoldOut, api.LimitReached,
	api.QuoteChanged, api.OverPaid, api.HoldOpen, api.PackInUse, api.WalletFull,
}

// spentSince reports whether a new operation has taken from the member since the
// lost one happened. If so, that explains the balance, and there is nothing to wait for.
func spentSince(tx *db.Tx, refill Mismatch) (bool, error) {
	if refill.Member == 0 {
		return false, nil
	}
	return tx.Exists(`
		SELECT 1 FROM lots l CROSS JOIN operations o CROSS JOIN entries e
		WHERE l.member_id = $1 AND o.id = l.version AND o.received_at > $2
			AND e.operation_id = o.id AND e.lot_id = l.id AND e.quantity < 0
			AND NOT EXISTS (SELECT 1 FROM refilled f WHERE f.operation_id = o.id)
		LIMIT 1`, refill.Member, refill.At)
}
