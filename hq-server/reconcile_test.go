package hq_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/hq-server/internal/books/reconcile"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/store"
)

func under[Request, Result any](c *Chain, key api.Key, route api.Route[Request, Result], request Request) {
	c.Helper()
	op := client.Prepare(route, request)
	op.Key = key
	Equal(c, send(c, c.Owner, op).Status, 201)
}

// busyDay leaves these lots: 1 a pack, 2 a top-up, 3 stock, 4 a coupon, 5 held money.
func busyDay(c *Chain) {
	c.Member(card)
	product := c.Product(api.Product{Items: []api.Item{Facials(10, api.Limit{Per: api.PerDay, Max: 3})}})
	Do(c, api.GoodsAdditions, api.Goods{Code: "oil", Name: "Oil", Price: 30_00})
	Do(c, api.Batches, api.Batch{Code: "new", Name: "New", Amount: 5_00, Total: 9, StartsOn: today, EndsOn: today})
	under(c, "the-pack", api.Sales, api.Sell{Who: cardHolder, Where: atEast, Lines: []api.SaleLine{{Product: product}}})
	under(c, "the-top-up", api.TopUps, api.TopUp{Who: cardHolder, Where: atEast, Cash: 100_00})
	under(c, "the-receipt", api.StockReceipts, api.ReceiveStock{Where: atEast, Goods: "oil", Count: 5})
	under(c, "the-coupon", api.Coupons, api.ClaimCoupon{Who: cardHolder, Batch: "new"})
	under(c, "the-hold", api.Holds, api.NewHold{Who: cardHolder, Where: atEast, Stake: api.Stake{Amount: 10_00}})
	under(c, "the-sale", api.Sales, api.Sell{
		Who: cardHolder, Where: atEast, Lines: []api.SaleLine{{Goods: "oil"}}, Pay: []api.Payment{{With: api.WithWallet, Amount: 30_00}},
	})
	under(c, "the-mistake", api.Redemptions, Swipe(card, ""))
	under(c, "the-undo", api.Reversals, reverse("the-mistake"))
	under(c, "the-visit", api.Redemptions, Swipe(card, ""))
	addUpTotals(c)
}

func idOf(key string) string { return "(SELECT id FROM operations WHERE key = '" + key + "')" }

var damages = map[string][]string{
	`UPDATE lots SET remaining = 7 WHERE id = 1`: {"lot remaining, lot 1 of visits the-pack.1: 7, 9"},
	`UPDATE lots SET value = 1, paid = 2 WHERE id = 2`: {
		"lot value, lot 2 of money the-top-up: 1, 6000",
		"lot paid, lot 2 of money the-top-up: 2, 10000",
	},
	`UPDATE lots SET remaining = 9 WHERE id = 3`:                {"lot remaining, lot 3 of stock oil at east: 9, 4"},
	`UPDATE lots SET remaining = 0 WHERE id = 5`:                {"lot remaining, lot 5 of held_money the-hold: 0, 1000"},
	`UPDATE totals SET cause = 'wechat' WHERE kind = 'pack'`:    {"daily totals, their checksum"},
	`UPDATE lots SET closed = TRUE WHERE id = 1`:                {"held by a closed lot, lot 1: 9, 0"},
	`UPDATE lots SET last_day = '2027-01-31' WHERE id = 1`:      {"lot's last day, lot 1: 20270131, 0"},
	`UPDATE lots SET branch_id = 2, member_id = 5 WHERE id = 2`: {"lot's selling branch, lot 2: 2, 1", "lot's member, lot 2: 5, 1"},
	`UPDATE counters SET used = 0 WHERE turn = 3`:               {"counter used, counter 1 per day 2027-01-15: 0, 1"},
	`DELETE FROM counters WHERE per = 'batch'`:                  {"coupons issued, batch new: 0, 1"},
	`UPDATE redemptions SET visits = 2`: {
		"redemption visits, operation the-mistake: 2, 1",
		"redemption visits, operation the-visit: 2, 1",
	},
	`DELETE FROM takings WHERE purpose = 'top_up'`:      {"money taken, operation the-top-up: 10000, 0"},
	`UPDATE takings SET method = 'cash'`:                {"paid from the wallet, operation the-sale: 0, 3000"},
	`UPDATE totals SET value = 5 WHERE kind = 'top_up'`: {"daily totals, takings: 103005, 113000"},
	`DELETE FROM totals WHERE fact = 'month''s moves'`:  {"daily totals, their checksum"},
	`UPDATE totals SET n = 2 WHERE fact = 'cashiers'`:   {"daily totals, cashiers: 10003, 10002"},
	`DELETE FROM redemptions WHERE operation_id = ` + idOf("the-visit"): {
		"redemption visits, operation the-visit: 0, 1", "redemption value, operation the-visit: 0, 10000",
	},
	`UPDATE operations SET status = 409 WHERE key = 'the-receipt'`: {"entries of an accepted operation, operation the-receipt: 1, 0"},
	// The rest hide their tracks, by making the lots agree.
	`DELETE FROM entries WHERE lot_id = 5; DELETE FROM lots WHERE id = 5`: {
		"units moved between lots, operation the-hold: -1000, 0", "value moved between lots, operation the-hold: -1000, 0",
	},
	`DELETE FROM entries WHERE lot_id = 3 AND quantity < 0; UPDATE lots SET remaining = 5, version = operation_id WHERE id = 3`: {
		"entries numbered, operation the-sale: 1, 2",
	},
	`DELETE FROM entries WHERE lot_id = 4; DELETE FROM lots WHERE id = 4; DELETE FROM counters WHERE per = 'batch'`: {
		"has entries, operation the-coupon: 1, 0",
	},
	`UPDATE entries SET quantity = 2 WHERE line < 0; UPDATE lots SET remaining = 10 WHERE id = 1`: {
		"units given back, operation the-undo: 2, 1",
	},
}

var errRolledBack = errors.New("rolled back")

// differencesAfter does the damage and reconciles in one transaction, which it then rolls back.
func differencesAfter(c *Chain, damage string) (found []string) {
	c.Helper()
	var statements []string
	for _, table := range []string{"operations", "entries", "counters", "takings"} {
		if db.IsPostgres(c.Database) {
			statements = append(statements, "DROP TRIGGER append_only ON "+table)
		} else {
			statements = append(statements, "DROP TRIGGER "+table+"_no_update", "DROP TRIGGER "+table+"_no_delete")
		}
	}
	err := byHand(c, func(tx *db.Tx) error {
		for _, sql := range append(statements, strings.Split(damage, "; ")...) {
			Check(c, tx.Exec(sql))
		}
		names, err := new(store.Cache).Current(tx)
		Check(c, err)
		books, err := reconcile.Run(store.Reading{Catalogue: names, Tx: tx}, api.Nothing{})
		for _, d := range books.Differences {
			found = append(found, d.Figure+", "+d.Subject)
			if d.Subject != "their checksum" {
				found[len(found)-1] += fmt.Sprintf(": %d, %d", d.Stored, d.Computed)
			}
		}
		return errors.Join(err, errRolledBack)
	})
	Equal(c, err.Error(), errRolledBack.Error())
	return found
}

func TestReconciliationNamesExactlyWhatWasDamaged(t *testing.T) {
	withChain(t, func(c *Chain) {
		busyDay(c)
		for damage, want := range damages {
			if got := differencesAfter(c, damage); fmt.Sprint(got) != fmt.Sprint(want) {
				c.Errorf("%s\n got %q\nwant %q", damage, got, want)
			}
		}
	})
}

func TestTheNightlyCheckShowsDamageUntilAManagerRepairsIt(t *testing.T) {
	withChain(t, func(c *Chain) {
		busyDay(c)
		check := func() api.BooksCheck {
			runJob(c, func(h *hq.HQ) error { return h.CheckBooks(c.Context()) })
			return *Ask(c, api.GetSummary, api.SummaryQuery{Day: today, Branch: "east"}).Check
		}
		Equal(c, check().Day, today.Plus(-1))
		Check(c, execByHand(c, `UPDATE lots SET remaining = 7 WHERE id = 1`))
		Equal(c, len(check().Differences), 0) // not until the next cutoff
		c.Pass(24 * time.Hour)
		found := check().Differences[0]
		var around []string
		for _, entry := range found.Entries {
			around = append(around, fmt.Sprint(entry.Operation, " ", entry.Quantity))
		}
		Equal(c, around, []string{"the-pack 10", "the-mistake -1", "the-undo 1", "the-visit -1"})
		Equal(c, c.Left(card), 7) // nothing is repaired silently

		repair := api.Repair{Damage: *found.Repair, Reason: "edited by hand"}
		c.Hire("wes", api.Manager, "west")
		c.Hire("eve", api.Manager, "east")
		west := desk(c, "west")
		east := desk(c, "east")
		west = west.As(signIn(c, west, "wes"))
		east = east.As(signIn(c, east, "eve"))
		elsewhere, err := client.Ask(c.Context(), west, api.GetSummary, api.SummaryQuery{Day: today})
		Check(c, err)
		Equal(c, elsewhere.Check.Reconciliation, api.Reconciliation{Differences: []api.Difference{}, More: 1})
		refused(c, west, api.Repairs, repair, api.NeedsManager)
		accepted(c, east, api.Repairs, repair)
		refused(c, c.Owner, api.Repairs, repair, api.NothingToRepair)
		Equal(c, c.Left(card), 9)
		Equal(c, len(check().Differences), 0)
		audit := Ask(c, api.GetAudit, api.After{}).Items
		Equal(c, strings.Contains(string(audit[len(audit)-1].Before), `"Remaining":7`), true)

		want := linesOf(c, api.ReportQuery{Name: "liability"})
		Check(c, execByHand(c, `UPDATE totals SET value = 5`))
		Do(c, api.Repairs, api.Repair{Damage: *Ask(c, api.GetReconciliation, api.Nothing{}).Differences[0].Repair, Reason: "edited"})
		Equal(c, linesOf(c, api.ReportQuery{Name: "liability"}), want)
	})
}

func TestReconciliationFindsNothingFalseWhileSwipesGoOn(t *testing.T) {
	withChain(t, func(c *Chain) {
		c.Member(card, c.Product(api.Product{Items: []api.Item{Facials(100_000, api.Limit{Per: api.PerDay, Max: 100_000})}}))
		done := make(chan struct{})
		var writers sync.WaitGroup
		defer writers.Wait()
		defer close(done)
		for range 4 {
			writers.Go(func() {
				for {
					select {
					case <-done:
						return
					default:
						visit, _ := client.Do(c.Context(), c.Owner, api.Redemptions, Swipe(card, api.Order(client.NewKey())))
						_, _ = client.Do(c.Context(), c.Owner, api.Reversals, reverse(visit.ID))
					}
				}
			})
		}
		seen := map[int]bool{}
		Eventually(c, "ten checks have each seen another ledger", func() bool {
			addUpTotals(c)
			Equal(c, Ask(c, api.GetReconciliation, api.Nothing{}).Differences, []api.Difference{})
			seen[count(c, "operations")] = true
			return len(seen) == 10
		})
	})
}
