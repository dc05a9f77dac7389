package audit

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// A block is the blocking of a card, which a restore lost and a desk then gave back.
type block struct {
	operation ledger.OperationID
	card      api.CardNumber
	member    ledger.MemberID
	at        api.Instant
}

// refilledBlocks lists the blocks after operation $1. Issuing a new card can block the old one.
var refilledBlocks = `
	SELECT o.id, number, c.member_id, blocked FROM refilled f CROSS JOIN operations o CROSS JOIN cards c
	WHERE f.operation_id > $1 AND o.id = f.operation_id AND o.kind IN ` + store.List(api.Blocks.Kind, api.Cards.Kind) + `
		AND c.blocked = o.at`

// takenBeforeRefill lists the new operations that took value from member $2 after their card was
// blocked, at $3, and before that block came back, as operation $1. The ledger does not
// say which of a member's cards was shown, so any of them may have been the blocked one.
var takenBeforeRefill = `
	SELECT key, kind, at, branch_id, staff_id,
		COALESCE((SELECT SUM(amount) FROM takings t
			WHERE t.operation_id = o.id AND method IN ` + store.List(api.WithWallet, api.WithPoints) + `), 0) AS amount
	FROM operations o
	WHERE id < $1 AND member_id = $2 AND at >= $3
		AND EXISTS (SELECT 1 FROM entries e CROSS JOIN lots l
			WHERE e.operation_id = o.id AND l.id = e.lot_id AND l.member_id = $2 AND e.line >= 0 AND e.quantity < 0
				AND e.cause IN ` + store.List(ledger.Used, ledger.Held, ledger.Refunded, ledger.Transferred) + `)
		AND NOT EXISTS (SELECT 1 FROM refilled f WHERE f.operation_id = o.id)
	ORDER BY id`

// usesOfBlockedCards finds what took a member's value after their card was blocked,
// in the time when a restore had undone the block.
func usesOfBlockedCards(tx *db.Tx, names *ledger.Catalogue, after ledger.OperationID) (findings []finding, err error) {
	blocks, err := db.All(tx, func(b *block) []any { return []any{&b.operation, &b.card, &b.member, &b.at} }, refilledBlocks, after)
	if err != nil {
		return nil, err
	}
	for _, b := range blocks {
		err := tx.Run(db.Query(func(row db.Row) error {
			problem := api.NewProblem(api.UsedWhenBlocked, "the card had been blocked, and a restore had undone that")
			found := finding{Review: api.Review{Card: b.card, Request: "{}", Problem: *problem}}
			var staff ledger.StaffID
			err := row.Scan(&found.Operation, &found.Kind, &found.Happened, &found.branch, &staff, &found.Problem.Amount)
			if err != nil {
				return err
			}
			found.Staff = names.Staff.Get(staff).Code
			found.about = []api.Key{found.Operation}
			findings = append(findings, found)
			return nil
		}, takenBeforeRefill, b.operation, b.member, b.at))
		if err != nil {
			return nil, err
		}
	}
	return findings, nil
}
