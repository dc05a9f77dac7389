// Package journal is the write path. It gathers requests into batches, decides each in memory and
// commits them together. It knows how to load and store each kind of row, but nothing of any one kind
// of operation.
package journal

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

const (
	maxQueue = 4096
	maxBatch = 512
)

// A Result is an accepted operation's verdict.
type Result interface{ IsDuplicate() bool }

// A Command is a request that is ready to run. It has a Rule or an Edit. Either
// refuses by returning an [api.Problem].
type Command struct {
	Key         api.Key
	Kind        api.Kind
	Fingerprint []byte
	At          *api.Instant
	Branch      api.BranchCode
	Actor       ledger.Actor
	Needs       ledger.Rights
	Lost        *Lost // set for a refill
	// NotBefore is set if the desk could not know the time: see [ledger.Operation].
	NotBefore api.Instant
	// Anytime lets the command run while HQ recovers. It must not touch members or their value.
	Anytime bool

	// Rule decides the command on a draft. It is pure, and may be run many times.
	Rule func(*ledger.Draft) (Result, error)
	// Edit is plain SQL. It must refuse before it writes, since a refusal rolls nothing back.
	Edit func(store.Edit) (Result, error)
}

// An Answer is a verdict.
type Answer struct {
	Status   int
	Body     string
	Replayed bool
	At       api.Instant // the operation's
}

// Options are what a journal needs beside its database.
type Options struct {
	Now     func() time.Time
	Log     *slog.Logger
	Metrics prometheus.Registerer
	// NoCache has each batch load all that it needs, and guess nothing. Every answer
	// must be the same that way, and tests use it to check that.
	NoCache bool
}

// A Journal runs commands, one batch at a time.
type Journal struct {
	db        *db.DB
	catalogue *store.Cache
	options   Options
	metrics   metrics

	// What one batch leaves to the next.
	view    *ledger.View
	head    head
	guesses guessPause

	mu      sync.RWMutex // keeps Submit from sending on a closed queue
	closed  bool
	queue   chan *request
	stopped chan struct{}
}

type request struct {
	Command
	member ledger.MemberID // whom its rule found it to be about, even if that refused
	answer Answer
	fault  error
	done   chan struct{}
}

// Start begins taking commands.
func Start(database *db.DB, cache *store.Cache, options Options) *Journal {
	j := &Journal{
		db: database, catalogue: cache, options: options, view: &ledger.View{},
		queue: make(chan *request, maxQueue), stopped: make(chan struct{}),
	}
	j.measure(options.Metrics)
	go j.run()
	return j
}

// Close answers the commands that are queued, and takes no more.
func (j *Journal) Close() {
	j.mu.Lock()
	j.closed = true
	close(j.queue)
	j.mu.Unlock()
	<-j.stopped
}

// Submit returns a command's verdict once it is on disk. An error means that there is no verdict to
// give. If the context ends first, Submit returns its error, but the command still runs.
func (j *Journal) Submit(ctx context.Context, command Command) (Answer, error) {
	r := &request{Command: command, done: make(chan struct{})}
	if !j.enqueue(r) {
		j.metrics.unanswered.WithLabelValues("queue_full").Inc()
		return Answer{}, api.NewProblem(api.Unavailable, "HQ is too busy; send the same request again")
	}
	select {
	case <-r.done:
		j.observe(r)
		return r.answer, r.fault
	case <-ctx.Done():
		go func() {
			<-r.done
			j.observe(r)
		}()
		return Answer{}, ctx.Err()
	}
}

func (j *Journal) enqueue(r *request) bool {
	j.mu.RLock()
	defer j.mu.RUnlock()
	if j.closed {
		return false
	}
	select {
	case j.queue <- r:
		return true
	default:
		return false
	}
}
