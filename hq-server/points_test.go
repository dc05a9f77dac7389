package hq_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

// pointsHistory is oldest first.
func pointsHistory(c *Chain, who api.Who) (rows []string) {
	c.Helper()
	for _, m := range wholeStatement(c, api.StatementQuery{Number: who.Card, Account: api.PointsAccount}) {
		rows = append([]string{fmt.Sprint(m.Type, " ", m.Change, "=", *m.Balance, " ", m.State)}, rows...)
	}
	return rows
}

func pointsOf(total, available api.Points) api.PointsBalance {
	return api.PointsBalance{Total: total, Available: available}
}

// sweptOrNot runs a test twice. No answer may depend on whether the sweeper has run.
func sweptOrNot(t *testing.T, test func(c *Chain, pass func(time.Duration))) {
	withChain(t, func(c *Chain) {
		sweeper := c.Sweeper()
		test(c, c.Pass)
		c.Set("2027-01-15T10:42:00+08:00")
		test(c, func(d time.Duration) {
			c.Pass(d)
			Check(c, sweeper.Sweep(c.Context()))
			Equal(c, count(c, fmt.Sprint("lots WHERE due BETWEEN 1 AND ", int64(c.Instant()))), 0)
		})
	})
}

func TestSpendingTakesTheSoonestToExpireAndNamesIt(t *testing.T) {
	withChain(t, func(c *Chain) {
		who := newcomer(c)
		earned := Do(c, api.Earnings, earning(who, 100, ""))
		first := Do(c, api.Spendings, spending(who, 20))
		second := Do(c, api.Spendings, spending(who, 80))
		Equal(c, earned.Balance, pointsOf(100, 100))
		Equal(c, first.Balance, pointsOf(80, 80))
		Equal(c, second.Balance, api.PointsBalance{})
		Equal(c, append(first.From, second.From...), []api.Drawn{{Earning: earned.ID, Points: 20}, {Earning: earned.ID, Points: 80}})
		Equal(c, pointsHistory(c, who), []string{"earned 100=100 used", "used -20=80 ", "used -80=0 "})
		allRefused(c, c.Owner, gets(api.NotEnoughPoints, api.Spendings, spending(who, 1)),
			gets(api.NotEnoughPoints, api.Holds, holding(who, api.Stake{Points: 1})))

		Do(c, api.Earnings, earning(who, 10, ""))
		later := Do(c, api.Earnings, earning(who, 10, today.Plus(9)))
		sooner := Do(c, api.Earnings, earning(who, 10, today))
		Equal(c, Do(c, api.Spendings, spending(who, 15)).From,
			[]api.Drawn{{Earning: sooner.ID, Points: 10}, {Earning: later.ID, Points: 5}})
		c.Pass(10 * oneDay)
		Check(c, c.Sweeper().Sweep(c.Context()))
		Equal(c, pointsHistory(c, who)[3:], []string{
			"earned 10=10 valid", "earned 10=20 expired", "earned 10=30 used", "used -10=20 ", "used -5=15 ", "expired -5=10 ",
		})
		Do(c, api.Holds, holding(who, api.Stake{Points: 10}))
		Equal(c, pointsHistory(c, who)[3], "earned 10=10 held")
	})
}

func TestAHoldEndsOnceAndLeavesItsEntries(t *testing.T) {
	sweptOrNot(t, func(c *Chain, pass func(time.Duration)) {
		capture := func(points api.Points) func(api.Key) {
			return func(hold api.Key) { Do(c, api.Captures, capturing(hold, api.Stake{Points: points})) }
		}
		for _, ending := range []struct {
			end  func(hold api.Key)
			left api.Points
			rows []string
		}{
			{capture(0), 80, []string{"held -20=80 captured", "released 20=100 ", "captured -20=80 "}},
			{capture(5), 95, []string{"held -20=80 captured", "released 20=100 ", "captured -5=95 "}},
			{func(hold api.Key) { Do(c, api.Releases, api.Release{Hold: hold}) }, 100, []string{"held -20=80 released", "released 20=100 "}},
			{func(api.Key) { pass(api.HoldFor) }, 100, []string{"held -20=80 released", "timed_out 20=100 "}},
		} {
			who := newcomer(c)
			Do(c, api.Earnings, earning(who, 100, ""))
			hold := Do(c, api.Holds, holding(who, api.Stake{Points: 20})).ID
			Equal(c, cardOf(c, who).Points, pointsOf(100, 80))
			Equal(c, pointsHistory(c, who)[1], "held -20=80 held")
			refused(c, c.Owner, api.Captures, capturing(hold, api.Stake{Points: 21}), api.OverHold)
			refused(c, c.Owner, api.Captures, capturing(hold, api.Stake{Amount: 1}), api.OverHold)
			ending.end(hold)
			Equal(c, cardOf(c, who).Points, pointsOf(ending.left, ending.left))
			reviews := len(openReviews(c))
			for range 2 {
				refused(c, c.Owner, api.Captures, capturing(hold, api.Stake{}), api.HoldClosed)
			}
			allRefused(c, c.Owner,
				gets(api.HoldClosed, api.Releases, api.Release{Hold: hold}),
				gets(api.HoldClosed, api.Reversals, reverse(hold)))
			late := map[bool][]api.Code{true: {api.LateCapture}}[ending.rows[1] == "timed_out 20=100 "]
			Equal(c, append([]api.Code(nil), openReviews(c)[reviews:]...), late)
			Do(c, api.Spendings, spending(who, ending.left))
			Equal(c, pointsHistory(c, who)[1:1+len(ending.rows)], ending.rows)
		}
	})
}

func TestHeldPointsOutliveTheirEarningUntilTheyAreReleased(t *testing.T) {
	sweptOrNot(t, func(c *Chain, pass func(time.Duration)) {
		who := newcomer(c)
		Do(c, api.Earnings, earning(who, 100, today))
		request := holding(who, api.Stake{Points: 20})
		request.Seconds = 7 * 86400
		captured := Do(c, api.Holds, request)
		released := Do(c, api.Holds, request)
		pass(oneDay)
		Equal(c, cardOf(c, who).Points, pointsOf(40, 0))
		Equal(c, Do(c, api.Captures, capturing(captured.ID, api.Stake{})).Points, 20)
		Do(c, api.Releases, api.Release{Hold: released.ID})
		Equal(c, cardOf(c, who).Points, api.PointsBalance{})
		Equal(c, pointsHistory(c, who)[3:], []string{
			"expired -60=0 ", "released 20=20 ", "captured -20=0 ", "released 20=20 ", "expired -20=0 ",
		})
	})
}

func TestCaptureReleaseAndTwoSweepersRace(t *testing.T) {
	withChain(t, func(c *Chain) {
		const holds = 120 // over two sweeps' worth
		who := newcomer(c)
		both := []*client.Client{c.Owner, secondHQ(c)}
		Do(c, api.Earnings, earning(who, 1000, ""))
		var keys []api.Key
		atOnce(c, holds, func(i int) (*client.Client, client.Operation) {
			request := holding(who, api.Stake{Points: 1})
			request.Seconds = 1 + i%2*1000 // half of them time out in the race
			op := client.Prepare(api.Holds, request)
			keys = append(keys, op.Key)
			return c.Owner, op
		})
		var sweeps sync.WaitGroup
		sweepers := []interface{ Sweep(context.Context) error }{c.Sweeper(), c.Sweeper()}
		failures := make([]error, 2)
		_, verdicts := atOnce(c, 2*holds, func(i int) (*client.Client, client.Operation) {
			if i == holds/2 {
				c.Pass(time.Second)
				for n, sweeper := range sweepers {
					sweeps.Go(func() { failures[n] = sweeper.Sweep(c.Context()) })
				}
			}
			if i%2 == 0 {
				return both[i/4%2], client.Prepare(api.Captures, capturing(keys[i/2], api.Stake{}))
			}
			return both[1-i/4%2], client.Prepare(api.Releases, api.Release{Hold: keys[i/2]})
		})
		sweeps.Wait()
		Equal(c, failures, []error{nil, nil})
		Check(c, sweepers[0].Sweep(c.Context()))
		left := api.Points(1000)
		won := 0
		for i, verdict := range verdicts {
			if refusal := verdict.Refusal(); refusal != nil {
				Equal(c, refusal.Code, api.HoldClosed)
				continue
			}
			Equal(c, verdicts[i^1].Refusal() != nil, true)
			left -= api.Points(1 - i%2)
			won += 1
		}
		Equal(c, cardOf(c, who).Points, pointsOf(left, left))
		Equal(c, won+count(c, "entries WHERE cause = 'timed_out' AND quantity > 0"), holds)
	})
}

func TestASaleEarnsOnceAndItsReversalLeavesAShortfall(t *testing.T) {
	sweptOrNot(t, func(c *Chain, pass func(time.Duration)) {
		setUp(c, api.Settings{PointsPer: 3_00, PointsDays: 2})
		who := newcomer(c)
		op := client.Prepare(api.Sales, buying(who, api.SaleLine{Service: "facial"}))
		Equal(c, send(c, c.Owner, op).Body, send(c, c.Owner, op).Body)
		Equal(c, cardOf(c, who).Points, pointsOf(50, 50))
		Do(c, api.Spendings, spending(who, 40))
		Do(c, api.Reversals, reverse(op.Key))
		Equal(c, cardOf(c, who).Points, api.PointsBalance{Shortfall: 40})
		Equal(c, Do(c, api.Earnings, earning(who, 30, "")).Balance, api.PointsBalance{Shortfall: 10})
		Equal(c, Do(c, api.Earnings, earning(who, 30, "")).Balance, pointsOf(20, 20))

		// Points that expired unspent are not owed, whichever line earned them.
		who = newcomer(c)
		sold := Do(c, api.Sales, buying(who, api.SaleLine{Service: "facial"}, api.SaleLine{Service: "facial"}))
		spent := Do(c, api.Spendings, spending(who, 30))
		pass(2 * oneDay)
		Do(c, api.Reversals, reversingLines(sold.ID, 2))
		Equal(c, cardOf(c, who).Points, api.PointsBalance{})
		Do(c, api.Reversals, reverse(sold.ID))
		Equal(c, cardOf(c, who).Points, api.PointsBalance{Shortfall: 30})
		Do(c, api.Reversals, reverse(spent.ID))
		Equal(c, cardOf(c, who).Points, api.PointsBalance{})
	})
}
