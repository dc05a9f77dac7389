package hq

import (
	"context"
	"sync"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/running/sweeper"
	"example.com/punchcard/hq-server/internal/running/webhooks"
)

// RunJobs does HQ's background work until ctx ends. Any number of processes may
// run it on one database.
func (h *HQ) RunJobs(ctx context.Context) {
	var jobs sync.WaitGroup
	for _, job := range []func(context.Context){
		h.deliverWebhooks, h.every(time.Second, "sweep", h.Sweep), h.every(5*time.Second, "totals", h.AddUpTotals),
		h.every(time.Minute, "reconciliation", h.CheckBooks), h.every(time.Second, "audit", h.auditor.Watch),
	} {
		jobs.Go(func() { job(ctx) })
	}
	jobs.Wait()
}

// every makes a job of some work, which goes on after a failure.
func (h *HQ) every(period time.Duration, name string, work func(context.Context) error) func(context.Context) {
	return func(ctx context.Context) {
		for ticks := time.Tick(period); ; {
			if err := work(ctx); err != nil && ctx.Err() == nil {
				h.log.Error("a background job failed", "job", name, "error", err)
			}
			select {
			case <-ticks:
			case <-ctx.Done():
				return
			}
		}
	}
}

// Sweep writes the entries of holds that have timed out and points that have expired.
func (h *HQ) Sweep(ctx context.Context) error {
	return sweeper.Sweep(ctx, h.db, h.journal, api.InstantOf(h.options.Now()))
}

func (h *HQ) deliverWebhooks(ctx context.Context) {
	courier := webhooks.Courier{DB: h.db, Now: h.options.Now, Log: h.log, AllowPrivate: h.options.PrivateWebhooks}
	courier.Run(ctx)
}
