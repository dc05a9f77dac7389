package httpapi

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

func (s *Server) routeHealth() {
	ready := &readiness{db: s.guard.DB, log: s.log}
	s.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { write(w, http.StatusOK, `{}`) })
	s.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := ready.check(); err != nil {
			s.fail(w, r, err)
			return
		}
		write(w, http.StatusOK, `{}`)
	})
}

// RouteMetrics serves figures about the whole chain, to a token that may read every branch's lists.
func (s *Server) RouteMetrics(registry prometheus.Gatherer) {
	metrics := promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	s.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		caller, err := s.authenticate(r)
		if err != nil {
			s.fail(w, r, err)
			return
		}
		if !caller.May(ledger.MayReadReports) || caller.Branches != nil {
			s.fail(w, r, errForbidden)
			return
		}
		metrics.ServeHTTP(w, r)
	})
}

const (
	probeEvery = time.Second
	probeLimit = 3 * time.Second
)

// readiness tries a write, since a database can still be read when its disk is full, when it
// is no longer the primary, or when its standby is missing.
// Anyone may ask, so callers share one probe.
type readiness struct {
	db   *db.DB
	log  *slog.Logger
	mu   sync.Mutex
	last *probe
}

type probe struct {
	began time.Time
	done  chan struct{}
	err   error
}

func (r *readiness) check() error {
	if r.db.Full() {
		return api.NewProblem(api.Unavailable, "the database's disk is full")
	}
	p := r.current()
	select {
	case <-p.done:
		return p.err
	case <-time.After(probeLimit):
		return api.NewProblem(api.Unavailable, "the database has not finished a write for %s", time.Since(p.began).Round(time.Second))
	}
}

// current is the probe that is running or has just ended, or else a new one.
func (r *readiness) current() *probe {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.last == nil || r.last.stale() {
		r.last = &probe{began: time.Now(), done: make(chan struct{})}
		go r.run(r.last)
	}
	return r.last
}

func (r *readiness) run(p *probe) {
	defer close(p.done)
	err := r.db.Write(context.Background(), func(tx *db.Tx) error {
		return tx.Exec(`INSERT INTO readiness VALUES (1, 1) ON CONFLICT (id) DO UPDATE SET probes = readiness.probes + 1`)
	})
	if err != nil {
		r.log.Error("not ready", "error", err)
		p.err = api.NewProblem(api.Unavailable, "the database does not take writes")
	}
}

func (p *probe) stale() bool {
	select {
	case <-p.done:
		return time.Since(p.began) > probeEvery
	default:
		return false
	}
}
