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
	for first := range j.queue {
		requests := []*request{first}
		for len(requests) < maxBatch && len(j.queue) > 0 {
			requests = append(requests, <-j.queue)
		}
		j.settle(requests)
	}
}

// settle commits a batch. Running it again is safe even after a commit whose
// outcome is unknown, because each key then finds its verdict. A batch that keeps
// failing is halved, so that one command cannot take its neighbours down.
func (j *Journal) settle(requests []*request) {
	var b *batch
	var err error
	attempts := []bool{true, false, false} // whether each guesses
	if !j.mayGuess(requests) {
		attempts = attempts[1:]
	}
	for _, guessing := range attempts {
		asked := time.Now()
		b, err = j.commit(requests, guessing)
		j.view.End(err == nil)
		if err != nil {
			j.caution.raise()
			continue
		}
		j.head = b.head
		j.caution.relax()
		j.metrics.batchSize.Observe(float64(len(requests)))
		j.metrics.commitTime.Observe(time.Since(asked).Seconds())
		answer(requests)
		return
	}
	if began := b != nil; began && len(requests) > 1 {
		j.settle(requests[:len(requests)/2])
		j.settle(requests[len(requests)/2:])
		return
	}
	j.metrics.unanswered.WithLabelValues("database").Add(float64(len(requests)))
	for _, r := range requests {
		j.log.Error("no verdict", "id", r.Key, "kind", r.Kind, "error", err)
		r.answer = Answer{}
		r.fault = api.NewProblem(api.Unavailable, "HQ could not store this; send the same request again")
	}
	answer(requests)
}

func (j *Journal) commit(requests []*request, guessing bool) (b *batch, err error) {
	defer survive(&err)
	err = j.db.Write(context.Background(), func(tx *db.Tx) error {
		b, err = j.begin(tx, requests, guessing)
		if err != nil {
			return err
		}
		return b.run(requests)
	})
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
