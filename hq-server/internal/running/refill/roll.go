package refill

import (
	"crypto/hmac"
	"fmt"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

var decided = db.NewLookup(`SELECT id FROM operations WHERE key = $1`,
	func(key api.Key) []any { return []any{key} }, func(id *ledger.OperationID) []any { return []any{id} })

// RollOf tells a desk which of its verdicts the ledger lacks, and whether the ledger
// has gone back to before the desk's last mark. It also gives the desk a new mark.
func RollOf(tx *db.Tx, c *ledger.Catalogue, call api.RollCall) (api.Roll, error) {
	var roll api.Roll
	if since := call.Since; since != nil {
		held, err := tx.Exists(`SELECT 1 FROM operations WHERE id = $1 AND key = $2 AND received_at = $3`,
			since.Position.Position(), since.ID, since.ReceivedAt)
		if err != nil {
			return roll, err
		}
		roll.WentBack = !held
	}
	found := map[api.Key]bool{}
	var mark api.Mark
	err := tx.Run(
		decided.Of(call.Keys, func(key api.Key, _ ledger.OperationID) { found[key] = true }),
		db.Query(func(row db.Row) error {
			return row.Scan(&mark.Position, &mark.ID, &mark.ReceivedAt)
		}, `SELECT CAST(o.id AS TEXT) AS position, key, received_at FROM operations o ORDER BY o.id DESC LIMIT 1`),
	)
	if err != nil {
		return roll, err
	}
	mark.Seal = sealOfMark(c, mark)
	roll.Mark = &mark
	roll.Missing = slices.DeleteFunc(slices.Clone(call.Keys), func(key api.Key) bool { return found[key] })
	return roll, nil
}

// IsGenuine reports whether this chain's HQ made a mark. Only such a mark may
// start a recovery, or any desk could stop the chain by making one up.
func IsGenuine(c *ledger.Catalogue, mark api.Mark) bool {
	return hmac.Equal([]byte(mark.Seal), []byte(sealOfMark(c, mark)))
}

func sealOfMark(c *ledger.Catalogue, mark api.Mark) api.Seal {
	return api.Seal(c.Seed.Derive(fmt.Sprintf("mark %s %s %d", mark.Position, mark.ID, mark.ReceivedAt)))
}
