package main

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

const programName api.TokenName = "mini-program"

var programScopes = []api.Scope{"redeem", "sell", "spend", "reverse", "give", "stock"}

// A faultyProgram is the mini-program: an integration with many callers, and several lines to HQ.
type faultyProgram struct {
	clients []*client.Client
	jobs    chan job

	mu       sync.Mutex
	sent     []job
	told     map[api.Key][]client.Verdict
	lastTold map[api.Key]time.Time
}

func newFaultyProgram(token api.Secret, lines []*badLine) *faultyProgram {
	p := &faultyProgram{jobs: make(chan job), told: map[api.Key][]client.Verdict{}, lastTold: map[api.Key]time.Time{}}
	for _, line := range lines {
		p.clients = append(p.clients, client.New(api.Credentials{Address: api.Address{URL: line.url()}, Token: token}))
	}
	return p
}

// work is one caller. Some of its requests go twice at once.
func (p *faultyProgram) work(ctx context.Context) error {
	for j := range p.jobs {
		p.mu.Lock()
		p.sent = append(p.sent, j)
		p.mu.Unlock()
		var copies errgroup.Group
		for range j.copies {
			copies.Go(func() error { return p.send(ctx, j) })
		}
		if err := copies.Wait(); err != nil {
			return err
		}
	}
	return nil
}

func (p *faultyProgram) send(ctx context.Context, j job) error {
	verdict, err := insist(ctx, j.operation(nil), func() *client.Client { return p.clients[rand.IntN(len(p.clients))] })
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.told[j.Key] = append(p.told[j.Key], verdict)
	p.lastTold[j.Key] = time.Now()
	return nil
}

// unsureSince lists the jobs that a backup from some time may lack. A job with no
// verdict yet is among them, since the old HQ's answer may still be on the line.
func (p *faultyProgram) unsureSince(backup time.Time) (jobs []job) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, j := range p.sent {
		told, answered := p.lastTold[j.Key]
		if !answered || told.After(backup) {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// resend sends jobs again under their keys, as the manual says to after a restore.
func (p *faultyProgram) resend(ctx context.Context, jobs []job) error {
	var all errgroup.Group
	all.SetLimit(64)
	for _, j := range jobs {
		all.Go(func() error { return p.send(ctx, j) })
	}
	return all.Wait()
}
