package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

var (
	faultOperations = flag.Int("faults.operations", 8000, "about how many operations the fault run makes, besides set-up and reviews")
	faultKills      = flag.Int("faults.kills", 8, "how many times it kills a desk, HQ or PostgreSQL")
	faultRestores   = flag.Int(
		"faults.restores",
		2,
		"how many times HQ goes back to a backup, by hand and by a restore in turn; at least 2",
	)
	faultClocks = flag.Int("faults.clocks", 3, "how many times a desk's clock is set while it is cut off; at least 3")
	faultSeed   = flag.Uint64("faults.seed", 1, "decides the operations and the order of faults, but not their timing")
)

// TestFaults runs a chain of real processes through bad lines, kill -9, restores and wrong
// clocks, and then judges the ledger by what the desks and the mini-program were told.
func TestFaults(t *testing.T) {
	t.Run("sqlite", func(t *testing.T) { newFaultRun(t, SQLite(t), 1, nil).run() })
	t.Run("postgres", func(t *testing.T) {
		server := OwnPostgres(t)
		newFaultRun(t, server.URL(), 2, server).run()
	})
}

// A deployment is a chain served by real processes.
type deployment struct {
	*Chain
	office  machine
	ports   []int
	servers []server
}

func deploy(t *testing.T, database string, processes int) *deployment {
	token, err := hq.Init(t.Context(), database, Shanghai)
	Check(t, err)
	d := &deployment{Chain: &Chain{TB: t, Database: database}, office: newMachine(t, "PUNCHCARD_DB="+database)}
	for i := range processes {
		d.ports = append(d.ports, freePort(t))
		d.servers = append(d.servers, d.office.startHQ(d.ports[i]))
	}
	d.Credentials.Address = d.servers[0].Address
	d.Use(token)
	Do(d.Chain, api.Branches, api.Branch{Code: "east", Name: "East"})
	return d
}

func (d *deployment) killHQ(i int) {
	d.servers[i].kill()
	d.servers[i] = d.office.startHQ(d.ports[i])
}

// insist sends an operation until it has a verdict, as an integration should.
func insist(ctx context.Context, op client.Operation, through func() *client.Client) (verdict client.Verdict, err error) {
	for giveUp := time.Now().Add(2 * time.Minute); ctx.Err() == nil && time.Now().Before(giveUp); {
		attempt, stop := context.WithTimeout(ctx, 10*time.Second)
		verdict, err = through().Send(attempt, op)
		stop()
		if err == nil {
			return verdict, nil
		}
		time.Sleep(rand.N(100 * time.Millisecond))
	}
	return verdict, fmt.Errorf("%s never had a verdict: %w", op.Key, err)
}

type faultRun struct {
	*deployment
	postgres *Cluster
	script   *script
	desks    []*faultyDesk
	lines    []*badLine
	program  *faultyProgram
	boss     *watchfulOwner
	setbacks []*setback
	resends  errgroup.Group
	suffered map[string]int // how often each mishap has happened
}

func newFaultRun(t *testing.T, database string, processes int, postgres *Cluster) *faultRun {
	size := plan{operations: *faultOperations, kills: *faultKills, restores: *faultRestores, clockFaults: *faultClocks}
	r := &faultRun{
		deployment: deploy(t, database, processes), postgres: postgres, script: newScript(*faultSeed, size), suffered: map[string]int{},
	}
	r.script.setUp(r.Chain)
	r.boss = &watchfulOwner{hq: client.New(r.Credentials)}
	const programLines = 6
	for n := range len(deskSkews) + programLines {
		r.lines = append(r.lines, newBadLine(t, r.ports[n%processes]))
	}
	for n, skew := range deskSkews {
		r.desks = append(r.desks, newFaultyDesk(newMachine(t), r.Chain, r.lines[n], skew))
	}
	token := Do(r.Chain, api.Tokens, api.NewToken{Name: programName, Scopes: programScopes}).Secret
	r.program = newFaultyProgram(token, r.lines[len(deskSkews):])
	return r
}

func (r *faultRun) run() {
	defer debug.SetGCPercent(debug.SetGCPercent(300)) // the processors are for the chain
	began := time.Now()
	r.play()
	for _, line := range r.lines {
		r.suffered["line fault"] += line.faults
	}
	r.Logf("seed %d: %d operations in %s; suffered %v", *faultSeed, len(r.script.jobs), time.Since(began).Round(time.Second), r.suffered)
	r.judge(began)
}

// play returns when every job has its verdict, and the desks have nothing left to send.
func (r *faultRun) play() {
	var background sync.WaitGroup
	defer background.Wait()
	running, stop := context.WithCancel(r.Context())
	defer stop()
	stormy, calm := context.WithCancel(running)
	defer calm()
	for i, line := range r.lines {
		background.Go(func() { line.misbehave(stormy, rand.New(rand.NewPCG(*faultSeed, uint64(i)))) })
	}
	background.Go(func() { r.boss.watch(running) })

	callers, ctx := errgroup.WithContext(running)
	for range 256 {
		callers.Go(func() error { return r.program.work(ctx) })
	}
	for _, desk := range r.desks {
		callers.Go(func() error { return desk.work(ctx) })
	}
	due := make(chan func())
	go r.deal(ctx, due)
	for happen := range due {
		happen()
	}
	calm()
	for _, desk := range r.desks {
		close(desk.jobs)
	}
	Check(r, callers.Wait())
}

// deal hands out the jobs, and each mishap in its turn.
func (r *faultRun) deal(ctx context.Context, due chan<- func()) {
	defer close(due)
	defer close(r.program.jobs)
	mishaps := r.script.mishaps
	for n, j := range r.script.jobs {
		for len(mishaps) > 0 && mishaps[0].before == n {
			r.bringAbout(ctx, mishaps[0], due)
			mishaps = mishaps[1:]
		}
		to := r.program.jobs
		if j.atDesk() {
			to = r.desks[j.desk].jobs
			r.desks[j.desk].dealt.Add(1)
		}
		select {
		case to <- j:
		case <-ctx.Done():
			return
		}
	}
}

// bringAbout passes a mishap to the test's own goroutine, which alone may end the test.
func (r *faultRun) bringAbout(ctx context.Context, m mishap, due chan<- func()) {
	over := make(chan struct{})
	happen := func() {
		m.happen(r)
		close(over)
	}
	select {
	case due <- happen:
	case <-ctx.Done():
	}
	if m.underLoad {
		return
	}
	select {
	case <-over:
	case <-ctx.Done():
	}
}

func (r *faultRun) kill(turn, victim int) {
	switch {
	case turn%2 == 0:
		r.suffered["desk kill"]++
		r.desks[victim%len(r.desks)].kill(turn%4 == 0)
	case turn%4 == 1 || r.postgres == nil:
		r.suffered["HQ kill"]++
		r.killHQ(victim % len(r.servers))
	default:
		r.suffered["PostgreSQL kill"]++
		Check(r, r.postgres.Kill())
		Check(r, r.postgres.Start())
	}
}

// eachEvent reads a ledger from after a position to its end.
func (r *faultRun) eachEvent(reader *client.Client, after int64, read func(api.Event)) {
	query := api.After{After: api.Cursor(fmt.Sprint(after))}
	for query.After != "" {
		page, err := client.Ask(r.Context(), reader, api.GetEvents, query)
		Check(r, err)
		for _, event := range page.Items {
			read(event)
		}
		query.After = page.Next
	}
}

func outcomeOf(verdict client.Verdict) string {
	switch verdict.Status {
	case http.StatusCreated:
		return "accepted"
	case http.StatusOK:
		return "duplicate"
	default:
		return string(verdict.Refusal().Code)
	}
}
