package reconcile

import (
	"fmt"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// A sale that replaces another gives that one's money back on lines below zero. Those are left out.
var moneyOfOperations = `
	SELECT id, kind, verdict,
		COALESCE(SUM(amount), 0) AS taken,
		COALESCE(SUM(amount) FILTER (WHERE method = 'wallet'), 0) AS taken_from_wallet,
		(SELECT COALESCE(-SUM(quantity), 0) FROM entries e CROSS JOIN lots l
			WHERE e.operation_id = o.id AND e.line >= 0 AND cause = 'used' AND l.id = lot_id AND l.kind = 'money') AS wallet_spent
	FROM operations o LEFT JOIN takings ON operation_id = id AND line >= 0
	WHERE status = 201 AND kind IN ` + store.List(api.KindsWithResult[api.Receipt]()...) + ` GROUP BY id ORDER BY id`

// checkMoney compares what each verdict said was paid with the takings, and the takings from the
// wallet with the wallet's entries.
func (f *findings) checkMoney(tx *db.Tx) error {
	err := tx.Run(db.Query(func(row db.Row) error {
		var operation ledger.OperationID
		var kind api.Kind
		var verdict string
		taken := api.Difference{Figure: "money taken"}
		fromWallet := api.Difference{Figure: "paid from the wallet"}
		if err := row.Scan(&operation, &kind, &verdict, &taken.Computed, &fromWallet.Stored, &fromWallet.Computed); err != nil {
			return err
		}
		receipt, _ := api.ResultAs[api.Receipt](kind, verdict) // the query gives only kinds that have one
		taken.Stored = int64(receipt.Taken())
		f.add(finding{Difference: taken, operation: operation})
		f.add(finding{Difference: fromWallet, operation: operation})
		return nil
	}, moneyOfOperations))
	if err != nil {
		return fmt.Errorf("checking the money taken: %w", err)
	}
	return nil
}
