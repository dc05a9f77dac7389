package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

// timed is the median time of some work, done so many times.
func timed(times int, work func() error) (time.Duration, error) {
	took := make([]time.Duration, times)
	for i := range took {
		began := time.Now()
		if err := work(); err != nil {
			return 0, err
		}
		took[i] = time.Since(began)
	}
	return percentile(took, 50), nil
}

func asking[Request, Result any](c *chain, call api.Call[Request, Result], request func(member int) Request) func() error {
	return func() error {
		_, err := client.Ask(c.ctx, c.owner, call, request(rand.IntN(c.members)))
		return err
	}
}

func (b *bench) reads(c *chain) error {
	search := func(text func(api.NewMember) string) func() error {
		return asking(c, api.GetMembers, func(m int) api.MemberQuery { return api.MemberQuery{Text: api.Name(text(personOf(m)))} })
	}
	yesterday := c.today.Plus(-1)
	for _, read := range []struct {
		name string
		work func() error
	}{
		{"Card look-up", asking(c, api.GetCard, func(m int) api.CardQuery { return api.CardQuery{Number: cardOf(m)} })},
		{"Search by phone", search(func(m api.NewMember) string { return string(m.Phone) })},
		{"Search by a phone's last 4", search(func(m api.NewMember) string { return string(m.Phone[7:]) })},
		{"Search by name", search(func(m api.NewMember) string { return string(m.Name) })},
		{"A statement", asking(c, api.GetStatement, func(m int) api.StatementQuery { return api.StatementQuery{Number: cardOf(m)} })},
		{"The day's list, one branch", asking(c, api.GetDay, func(m int) api.DayQuery { return api.DayQuery{Day: yesterday, Branch: c.branchOf(m)} })},
		{"The day's list, all branches", asking(c, api.GetDay, func(int) api.DayQuery { return api.DayQuery{Day: yesterday, First: "newest"} })},
	} {
		took, err := timed(200, read.work)
		if err != nil {
			return err
		}
		report(read.name, fmt.Sprintf("%.2f ms", took.Seconds()*1000), "under 10 ms", took < 10*time.Millisecond)
	}
	return errors.Join(c.reports(), c.reconciliation(), c.fullDay())
}

// reports are timed for the ledger's youngest days and its oldest, which should cost the same.
func (c *chain) reports() error {
	last := c.today.Plus(-1)
	for _, name := range api.Reports {
		var took []any
		for _, days := range [][2]api.Day{{last, last}, {last.Plus(-29), last}, {last.Plus(-329), last.Plus(-300)}} {
			query := api.ReportQuery{Name: name, From: days[0], To: days[1]}
			one, err := timed(3, asking(c, api.GetReport, func(int) api.ReportQuery { return query }))
			took = append(took, ms(one))
			if err != nil {
				return err
			}
		}
		measured := fmt.Sprintf("a day %s; 30 days %s; 30 days of 10 months ago %s", took...)
		report("Report "+string(name)+", all branches", measured, "", false)
	}
	ofBranch := func(m int) api.SummaryQuery { return api.SummaryQuery{Day: last, Branch: c.branchOf(m)} }
	summary, noSummary := timed(20, asking(c, api.GetSummary, ofBranch))
	closing, noClose := timed(5, func() error {
		err := do(c, api.DayCloses, api.CloseDay{Where: api.Where{Branch: c.branchOf(rand.Int())}, Day: last.Plus(-rand.IntN(300))})
		if problem, is := errors.AsType[*api.Problem](err); is && problem.Code == api.DayClosed {
			return nil
		}
		return err
	})
	report("A branch's day: its summary, and its close", ms(summary)+"; "+ms(closing), "", false)
	return errors.Join(noSummary, noClose)
}

func (c *chain) reconciliation() error {
	direct, err := openDirectly(c.database)
	if err != nil {
		return err
	}
	defer direct.Close()
	reconcile := asking(c, api.GetReconciliation, func(int) api.Nothing { return api.Nothing{} })
	bare, noBare := timed(1, func() error {
		return direct.QueryRowContext(c.ctx, `SELECT MAX(n) FROM (SELECT SUM(quantity) AS n FROM entries GROUP BY lot_id) AS sums`).
			Scan(new(int64))
	})
	full, noFull := timed(1, reconcile)
	if err := errors.Join(noBare, noFull); err != nil {
		return err
	}
	ratio := full.Seconds() / bare.Seconds()
	report("Full reconciliation", fmt.Sprintf("%s; %.1fx a bare GROUP BY", ms(full), ratio), "at most 10x", ratio <= 10)
	return errors.Join(
		c.swipesBeside("a reconciliation", func(context.Context) error { return reconcile() }),
		c.swipesBeside("an export", func(ctx context.Context) error {
			return c.punchcard(ctx, "export", filepath.Join(c.scratch, "export"), "--hq", "http://"+c.address, "--token", c.token)
		}),
	)
}

// swipesBeside keeps some work going for as long as redemptions are being timed.
func (c *chain) swipesBeside(name string, work func(context.Context) error) error {
	swipes := run{c.server, load{next: c.swipes(c.members, timeOrderedKey)}}
	usual, err := c.inTurn(swipes)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(c.ctx)
	worked := make(chan error)
	go func() {
		var err error
		for err == nil && ctx.Err() == nil {
			err = work(ctx)
		}
		worked <- err
	}()
	beside, err := c.inTurn(swipes)
	stop()
	if err := errors.Join(err, <-worked); err != nil {
		return err
	}
	c.redeemed += usual[0].done + beside[0].done
	ratio := beside[0].p99.Seconds() / usual[0].p99.Seconds()
	report("Redemptions during "+name, fmt.Sprintf("%s; %.1fx the usual p99", beside[0], ratio), "at most 3x", ratio <= 3)
	return nil
}

// fullDay times the day's list once the day has 100,000 rows.
func (c *chain) fullDay() error {
	for c.redeemed < 100_000 {
		more, err := c.inTurn(run{c.server, load{next: c.swipes(c.members, timeOrderedKey)}})
		if err != nil {
			return err
		}
		c.redeemed += more[0].done
	}
	var took []any
	for _, query := range []api.DayQuery{{First: "newest"}, {Branch: "b0"}, {Text: api.Name(cardOf(0))}, {Mark: "reversed"}} {
		query.Day = c.today
		one, err := timed(5, asking(c, api.GetDay, func(int) api.DayQuery { return query }))
		took = append(took, ms(one))
		if err != nil {
			return err
		}
	}
	measured := fmt.Sprintf("all %s; one branch %s; one card %s; only the reversed %s", took...)
	report(fmt.Sprintf("The first page of a day of %d rows", c.redeemed), measured, "", false)
	return nil
}
