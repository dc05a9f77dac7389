package hq

import (
	"context"
	"sync"
)

// RunJobs does HQ's background work until ctx ends. Any number of processes may
// run it on one database.
func (h *HQ) RunJobs(ctx context.Context) {
	var jobs sync.WaitGroup
	for _, job := range []func(context.Context){h.deliverWebhooks} {
		jobs.Go(func() { job(ctx) })
	}
	jobs.Wait()
}
