package journal

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
)

// run takes whatever is queued as one batch, and never waits for more.
func (j *Journal) run() {
	defer close(j.stopped)
	var last *batch
	for first := range j.queue {
		requests := []*request{first}
		for len(requests) < maxBatch && len(j.queue) > 0 {
			requests = append(requests, <-j.queue)
		}
		last = j.settle(last, requests)
	}
}

// settle commits a batch, and returns it if it was stored whole.
// Running it again is safe even after a commit whose outcome is unknown,
// because each key then finds its verdict. A batch that keeps failing is
// halved, so that one command cannot take its neighbours down.
func (j *Journal) settle(previous *batch, requests []*request) *batch {
	b, err := j.commit(previous, requests)
	if err != nil {
		b, err = j.commit(nil, requests)
	}
	if err == nil {
		answer(requests)
		return b
	}
	if began := b != nil; began && len(requests) > 1 {
		j.settle(nil, requests[:len(requests)/2])
		j.settle(nil, requests[len(requests)/2:])
		return nil
	}
	j.metrics.unanswered.WithLabelValues("database").Add(float64(len(requests)))
	for _, r := range requests {
		j.log.Error("no verdict", "id", r.Key, "kind", r.Kind, "error", err)
		r.answer, r.fault = Answer{}, api.NewProblem(api.Unavailable, "HQ could not store this; send the same request again")
	}
	answer(requests)
	return nil
}

func (j *Journal) commit(previous *batch, requests []*request) (b *batch, err error) {
	defer survive(&err)
	began := time.Now()
	err = j.db.Write(context.Background(), func(tx *db.Tx) error {
		if b, err = j.begin(tx, previous, requests); err != nil {
			return err
		}
		return b.run(requests)
	})
	if err == nil {
		j.metrics.batchSize.Observe(float64(len(requests)))
		j.metrics.commitTime.Observe(time.Since(began).Seconds())
	}
	return b, err
}

func answer(requests []*request) {
	for _, r := range requests {
		close(r.done)
	}
}

// survive makes a rule's panic that command's failure, and not the whole chain's.
func survive(err *error) {
	if panicked := recover(); panicked != nil {
		*err = fmt.Errorf("panic: %v\n%s", panicked, debug.Stack())
	}
}
