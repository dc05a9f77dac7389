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

// asking is work that makes a call about a member at random.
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
	reads := []struct {
		name string
		work func() error
	}{
		{"Card look-up", asking(c, api.GetCard, func(m int) api.CardQuery { return api.CardQuery{Number: cardOf(m)} })},
		{"Search by phone", search(func(m api.NewMember) string { return string(m.Phone) })},
		{"Search by a phone's last 4", search(func(m api.NewMember) string { return string(m.Phone[7:]) })},
		{"Search by name", search(func(m api.NewMember) string { return string(m.Name) })},
		{"A statement", asking(c, api.GetStatement, func(m int) api.StatementQuery { return api.StatementQuery{Number: cardOf(m)} })},
		{
			"The day's list, one branch",
			asking(c, api.GetDay, func(m int) api.DayQuery { return api.DayQuery{Day: yesterday, Branch: c.branchOf(m)} }),
		},
		{
			"The day's list, all branches",
			asking(c, api.GetDay, func(int) api.DayQuery { return api.DayQuery{Day: yesterday, First: "newest"} }),
		},
	}
	for _, read := range reads {
		took, err := timed(200, read.work)
		if err != nil {
			return err
		}
		report(read.name, fmt.Sprintf("%.2f ms", took.Seconds()*1000), "under 10 ms", took < 10*time.Millisecond)
	}
	if err := c.reports(); err != nil {
		return err
	}
	if err := c.dayClosing(); err != nil {
		return err
	}
	if err := c.reconciliation(); err != nil {
		return err
	}
	return c.fullDay()
}

// reports are timed for the ledger's youngest days and its oldest, which should cost the same.
func (c *chain) reports() error {
	last := c.today.Plus(-1)
	for _, name := range api.Reports {
		var took []any
		for _, days := range [][2]api.Day{{last, last}, {last.Plus(-29), last}, {last.Plus(-329), last.Plus(-300)}} {
			query := api.ReportQuery{Name: name, From: days[0], To: days[1]}
			one, err := timed(3, asking(c, api.GetReport, func(int) api.ReportQuery { return query }))
			if err != nil {
				return err
			}
			took = append(took, ms(one))
		}
		measured := fmt.Sprintf("a day %s; 30 days %s; 30 days of 10 months ago %s", took...)
		note("Report "+string(name)+", all branches", measured)
	}
	return nil
}

func (c *chain) dayClosing() error {
	last := c.today.Plus(-1)
	ofBranch := func(m int) api.SummaryQuery { return api.SummaryQuery{Day: last, Branch: c.branchOf(m)} }
	summary, err := timed(20, asking(c, api.GetSummary, ofBranch))
	if err != nil {
		return err
	}
	closing, err := timed(5, func() error {
		err := do(c, api.DayCloses, api.CloseDay{Where: api.Where{Branch: c.branchOf(rand.Int())}, Day: last.Plus(-rand.IntN(300))})
		if api.HasCode(err, api.DayClosed) { // chance may pick a day twice
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	note("A branch's day: its summary, and its close", ms(summary)+"; "+ms(closing))
	return nil
}

func (c *chain) reconciliation() error {
	direct, err := openDirectly(c.database)
	if err != nil {
		return err
	}
	defer direct.Close()
	reconcile := asking(c, api.GetReconciliation, func(int) api.Nothing { return api.Nothing{} })
	bare, err := timed(1, func() error {
		return direct.QueryRowContext(c.ctx, `SELECT MAX(n) FROM (SELECT SUM(quantity) AS n FROM entries GROUP BY lot_id) AS sums`).
			Scan(new(int64))
	})
	if err != nil {
		return err
	}
	full, err := timed(1, reconcile)
	if err != nil {
		return err
	}
	ratio := full.Seconds() / bare.Seconds()
	report("Full reconciliation", fmt.Sprintf("%s; %.1fx a bare GROUP BY", ms(full), ratio), "at most 10x", ratio <= 10)
	err = c.swipesBeside("a reconciliation", func(context.Context) error { return reconcile() })
	if err != nil {
		return err
	}
	return c.swipesBeside("an export", func(ctx context.Context) error {
		return c.punchcard(ctx, "export", filepath.Join(c.scratch, "export"), "--hq", "http://"+c.address, "--token", c.token)
	})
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
	go func() { worked <- repeat(ctx, work) }()
	beside, err := c.inTurn(swipes)
	stop()
	workErr := <-worked
	if err := errors.Join(err, workErr); err != nil {
		return err
	}
	c.redeemed += usual[0].done + beside[0].done
	ratio := beside[0].p99.Seconds() / usual[0].p99.Seconds()
	report("Redemptions during "+name, fmt.Sprintf("%s; %.1fx the usual p99", beside[0], ratio), "at most 3x", ratio <= 3)
	return nil
}

// repeat does some work again and again, until it fails or ctx ends.
func repeat(ctx context.Context, work func(context.Context) error) error {
	for ctx.Err() == nil {
		if err := work(ctx); err != nil {
			return err
		}
	}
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
		if err != nil {
			return err
		}
		took = append(took, ms(one))
	}
	measured := fmt.Sprintf("all %s; one branch %s; one card %s; only the reversed %s", took...)
	note(fmt.Sprintf("The first page of a day of %d rows", c.redeemed), measured)
	return nil
}
