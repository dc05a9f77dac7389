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
		if err == nil && (!caller.May(ledger.MayReadReports) || caller.Branches != nil) {
			err = errForbidden
		}
		if err != nil {
			s.fail(w, r, err)
			return
		}
		metrics.ServeHTTP(w, r)
	})
}

const (
	probeEvery = time.Second
	probeLimit = 3 * time.Second
)

// readiness tries a write, since a full disk, a demoted primary and a missing
// standby can all still be read. Anyone may ask, so callers share one probe.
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

func (r *readiness) current() *probe {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.last == nil || r.last.stale() {
		p := &probe{began: time.Now(), done: make(chan struct{})}
		r.last = p
		go func() {
			defer close(p.done)
			err := r.db.Write(context.Background(), func(tx *db.Tx) error {
				return tx.Exec(`INSERT INTO readiness VALUES (1, 1) ON CONFLICT (id) DO UPDATE SET probes = readiness.probes + 1`)
			})
			if err != nil {
				r.log.Error("not ready", "error", err)
				p.err = api.NewProblem(api.Unavailable, "the database does not take writes")
			}
		}()
	}
	return r.last
}

func (p *probe) stale() bool {
	select {
	case <-p.done:
		return time.Since(p.began) > probeEvery
	default:
		return false
	}
}
