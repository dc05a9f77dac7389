package reconcile

import (
	"fmt"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/totals"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/store"
)

// checkTotals compares the daily totals with the rows that they were added up from, and then with
// their checksum. Whatever it finds, the repair is to work them out again.
func (f *findings) checkTotals(tx *db.Tx) error {
	err := f.run(tx,
		totalOf(totals.Moves, `SUM(value) FROM entries`),
		totalOf(totals.Takings, `SUM(amount) FROM takings`),
		redemptionTotals,
	)
	if err != nil {
		return err
	}
	if len(f.listed) == 0 {
		checksum := finding{Difference: api.Difference{Figure: "daily totals", Subject: "their checksum"}}
		checksum.Computed, checksum.Stored, err = totals.Checksums(tx)
		if err != nil {
			return fmt.Errorf("checking the totals' checksum: %w", err)
		}
		f.add(checksum)
	}
	for i := range f.listed {
		f.listed[i].Repair = &api.Damage{Totals: true}
	}
	return nil
}

var dailyTotals = []figure{{"daily totals", "by_totals", "by_rows"}}

// totalOf compares the value of one fact with a sum over the operations that have been added up.
func totalOf(fact totals.Fact, sum string) check {
	return check{figures: dailyTotals, rows: `
		SELECT 0 AS lot, 0 AS operation, ` + store.Quoted(fact) + ` AS subject,
			COALESCE((SELECT SUM(value) FROM totals WHERE fact = ` + store.Quoted(fact) + `), 0) AS by_totals,
			COALESCE((SELECT ` + sum + ` WHERE operation_id <= ` + totals.AddedThrough + `), 0) AS by_rows`}
}

// redemptionTotals compares each fact that counts redemptions with those that stand. It
// adds their value, their visits and their number together, so that one sum checks all three.
var redemptionTotals = check{figures: dailyTotals, rows: `
	WITH standing AS MATERIALIZED (
		SELECT (SELECT COALESCE(SUM(value + visits + 1), 0) FROM redemptions WHERE operation_id <= ` + totals.AddedThrough + `)
			- COALESCE(SUM(value + visits + 1), 0) AS all_less_reversed
		FROM claims CROSS JOIN operations CROSS JOIN redemptions r
		WHERE claims.kind = 'reversal' AND id = claims.operation_id AND id <= ` + totals.AddedThrough + ` AND r.operation_id = reverses
	)
	SELECT 0 AS lot, 0 AS operation, fact AS subject,
		SUM(value + quantity + n) AS by_totals, (SELECT all_less_reversed FROM standing) AS by_rows
	FROM totals WHERE fact IN ` + store.List(totals.Services, totals.Cashiers, totals.Performers, totals.Quarters) + ` GROUP BY fact`}
