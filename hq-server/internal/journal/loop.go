package journal

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// run takes whatever is queued as one batch, and never waits for more.
func (j *Journal) run() {
	defer close(j.stopped)
	for first := range j.queue {
		requests := []*request{first}
		for len(requests) < maxBatch && len(j.queue) > 0 {
			requests = append(requests, <-j.queue)
		}
		j.commitOrSplit(requests)
	}
}

// commitOrSplit answers every request of a batch. A batch that cannot be committed
// is halved, so that one bad command cannot take its neighbours down.
func (j *Journal) commitOrSplit(requests []*request) {
	began, err := j.commitPatiently(requests)
	switch {
	case err == nil:
		answer(requests)
	case began && len(requests) > 1:
		half := len(requests) / 2
		j.commitOrSplit(requests[:half])
		j.commitOrSplit(requests[half:])
	default:
		j.giveUp(requests, err)
	}
}

// commitPatiently tries a batch with guesses if it may, and then twice without.
// Running it again is safe even after a commit whose outcome is unknown, because
// each key then finds its verdict.
func (j *Journal) commitPatiently(requests []*request) (began bool, err error) {
	guessingOnEachTry := []bool{false, false}
	if j.mayGuess(requests) {
		guessingOnEachTry = []bool{true, false, false}
	}
	for _, guessing := range guessingOnEachTry {
		began, err = j.commit(requests, guessing)
		if err == nil {
			break
		}
	}
	return began, err
}

// commit runs a batch in one transaction. If that never began, the fault is the
// database's and not any request's.
func (j *Journal) commit(requests []*request, guessing bool) (began bool, err error) {
	asked := time.Now()
	b, err := j.transact(requests, guessing)
	j.view.End(err == nil)
	if j.options.NoCache {
		j.view.Kept = ledger.Kept{}
	}
	if err != nil {
		j.guesses.wentWrong()
		return b != nil, err
	}
	j.head = b.head
	j.guesses.committed()
	j.metrics.batchSize.Observe(float64(len(requests)))
	j.metrics.commitTime.Observe(time.Since(asked).Seconds())
	return true, nil
}

func (j *Journal) transact(requests []*request, guessing bool) (b *batch, err error) {
	defer survive(&err)
	err = j.db.Write(context.Background(), func(tx *db.Tx) (err error) {
		b, err = j.begin(tx, requests, guessing)
		if err != nil {
			return err
		}
		return b.run(requests)
	})
	return b, err
}

func (j *Journal) giveUp(requests []*request, cause error) {
	j.metrics.unanswered.WithLabelValues("database").Add(float64(len(requests)))
	for _, r := range requests {
		j.options.Log.Error("no verdict", "id", r.Key, "kind", r.Kind, "error", cause)
		r.answer = Answer{}
		r.fault = api.NewProblem(api.Unavailable, "HQ could not store this; send the same request again")
	}
	answer(requests)
}

func answer(requests []*request) {
	for _, r := range requests {
		close(r.done)
	}
}

// survive turns a panic into an error, so that it fails one command and not the whole of HQ.
func survive(err *error) {
	if panicked := recover(); panicked != nil {
		*err = fmt.Errorf("panic: %v\n%s", panicked, debug.Stack())
	}
}
