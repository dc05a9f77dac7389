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
	faultOperations = flag.Int("faults.operations", 8000, "how many operations the fault run makes, besides set-up and reviews")
	faultKills      = flag.Int("faults.kills", 8, "how many times it kills a desk, HQ or PostgreSQL")
	faultSeed       = flag.Uint64("faults.seed", 1, "decides the operations and the order of faults, but not their timing")
)

// TestFaults runs a chain of real processes through bad lines and kill -9, and
// then judges the ledger by what the desks and the mini-program were told.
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
		if stop(); err == nil {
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
	program  []*client.Client // the mini-program's ways to HQ
	kills    map[string]int

	mu   sync.Mutex
	told map[api.Key][]client.Verdict // to the mini-program
}

func newFaultRun(t *testing.T, database string, processes int, postgres *Cluster) *faultRun {
	r := &faultRun{
		deployment: deploy(t, database, processes), postgres: postgres, script: newScript(*faultSeed, *faultOperations),
		kills: map[string]int{}, told: map[api.Key][]client.Verdict{},
	}
	r.script.setUp(r.Chain)
	line := func() *badLine {
		r.lines = append(r.lines, newBadLine(t, r.ports[len(r.lines)%processes]))
		return r.lines[len(r.lines)-1]
	}
	for _, skew := range deskSkews {
		r.desks = append(r.desks, newFaultyDesk(newMachine(t), r.Chain, line(), skew))
	}
	token := Do(r.Chain, api.Tokens, api.NewToken{Name: "mini-program", Scopes: []api.Scope{"redeem", "sell", "spend", "reverse"}}).Secret
	for range 6 {
		r.program = append(r.program, client.New(api.Credentials{Address: api.Address{URL: line().url()}, Token: token}))
	}
	return r
}

func (r *faultRun) run() {
	defer debug.SetGCPercent(debug.SetGCPercent(300)) // the processors are for the chain
	began := time.Now()
	stormy, calm := context.WithCancel(r.Context())
	var storms sync.WaitGroup
	defer storms.Wait()
	defer calm()
	for i, line := range r.lines {
		storms.Go(func() { line.misbehave(stormy, rand.New(rand.NewPCG(*faultSeed, uint64(i)))) })
	}

	callers, ctx := errgroup.WithContext(r.Context())
	callbacks, killDue := make(chan job), make(chan struct{})
	for range 256 {
		callers.Go(func() error { return r.callBack(ctx, callbacks) })
	}
	for _, desk := range r.desks {
		callers.Go(func() error { return desk.work(ctx) })
	}
	go r.deal(ctx, callbacks, killDue)
	dice := rand.New(rand.NewPCG(*faultSeed, 100))
	for turn := 0; ; turn++ {
		if _, due := <-killDue; !due {
			break
		}
		r.kill(turn, dice)
	}
	for _, desk := range r.desks {
		close(desk.jobs)
	}
	calm()
	storms.Wait()
	Check(r, callers.Wait())

	took, faults := time.Since(began), 0
	for _, line := range r.lines {
		faults += line.faults
	}
	r.Logf(
		"seed %d: %d operations in %s; kills %v; %d line faults", *faultSeed, len(r.script.jobs), took.Round(time.Second), r.kills,
		faults,
	)
	r.judge(began)
}

// deal hands out the jobs, and waits for each kill's turn, so that all fall under load.
func (r *faultRun) deal(ctx context.Context, callbacks chan<- job, killDue chan<- struct{}) {
	defer close(killDue)
	defer close(callbacks)
	kills := 0
	for n, j := range r.script.jobs {
		for ; kills < n*(*faultKills+1)/len(r.script.jobs); kills++ {
			select {
			case killDue <- struct{}{}:
			case <-ctx.Done():
				return
			}
		}
		to := callbacks
		if j.desk != miniProgram {
			to = r.desks[j.desk].jobs
		}
		select {
		case to <- j:
		case <-ctx.Done():
			return
		}
	}
}

func (r *faultRun) kill(turn int, dice *rand.Rand) {
	switch {
	case turn%2 == 0:
		r.kills["desk"]++
		r.desks[dice.IntN(len(r.desks))].kill(turn%4 == 0)
	case turn%4 == 1 || r.postgres == nil:
		r.kills["HQ"]++
		r.killHQ(dice.IntN(len(r.servers)))
	default:
		r.kills["PostgreSQL"]++
		Check(r, r.postgres.Kill())
		Check(r, r.postgres.Start())
	}
}

// callBack is the mini-program. Some of its requests go twice at once.
func (r *faultRun) callBack(ctx context.Context, jobs <-chan job) error {
	for j := range jobs {
		var copies errgroup.Group
		for range j.copies {
			copies.Go(func() error {
				verdict, err := insist(ctx, j.operation(nil), func() *client.Client { return r.program[rand.IntN(len(r.program))] })
				r.mu.Lock()
				defer r.mu.Unlock()
				r.told[j.Key] = append(r.told[j.Key], verdict)
				return err
			})
		}
		if err := copies.Wait(); err != nil {
			return err
		}
	}
	return nil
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
