// Package hq is Punchcard's headquarters: the ledger and the server in front of it.
package hq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/audit"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/httpapi"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/records/catalogue"
	"example.com/punchcard/hq-server/internal/running/access"
	"example.com/punchcard/hq-server/internal/running/metrics"
	"example.com/punchcard/hq-server/internal/store"
)

// Init makes a chain in an empty database, which is a SQLite file's path or a
// postgres:// URL, and returns the owner's token.
func Init(ctx context.Context, database string, chain api.Chain) (owner api.Secret, err error) {
	if err := catalogue.CheckChain(chain); err != nil {
		return "", err
	}
	opened, err := db.Open(ctx, database, true)
	if err != nil {
		return "", err
	}
	defer opened.Close()
	err = opened.Write(ctx, func(tx *db.Tx) error {
		if err := catalogue.AddChain(tx, chain); err != nil {
			return err
		}
		owner, err = access.AddOwnerToken(tx)
		return err
	})
	return owner, err
}

// Options are what a test or a demo may replace.
type Options struct {
	Now func() time.Time
	Log *slog.Logger
	// PrivateWebhooks lets webhooks go to loopback and private addresses.
	PrivateWebhooks bool
	// NoCache keeps no member's rows in memory between batches. It is slower, and changes no answer.
	NoCache bool
}

// HQ is an open ledger. It is an [http.Handler].
type HQ struct {
	*httpapi.Server
	db      *db.DB
	journal *journal.Journal
	guard   *access.Guard
	auditor *audit.Auditor
	log     *slog.Logger
	options Options

	database string
	metrics  *prometheus.Registry
}

// Open opens a chain's database, migrating it if it is from an earlier release.
func Open(ctx context.Context, database string, options Options) (*HQ, error) {
	now := options.Now
	log := cmp.Or(options.Log, slog.Default())
	if now == nil {
		now = time.Now
	}
	opened, err := db.Open(ctx, database, false)
	if err != nil {
		return nil, hint(err)
	}
	cache := &store.Cache{}
	err = opened.Read(ctx, func(tx *db.Tx) error {
		_, err := cache.Current(tx)
		return err
	})
	if err != nil {
		opened.Close()
		return nil, hint(err)
	}
	options.Now = now
	h := &HQ{db: opened, log: log, options: options, database: database, metrics: prometheus.NewRegistry()}
	h.metrics.MustRegister(
		metrics.Stored{
			DB:    opened,
			Cache: cache,
		},
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	h.journal = journal.Start(opened, cache, journal.Options{Now: now, Log: log, Metrics: h.metrics, NoCache: options.NoCache})
	h.guard = &access.Guard{DB: opened, Cache: cache, Now: now}
	h.auditor = &audit.Auditor{DB: opened, Cache: cache, Journal: h.journal, Now: now}
	h.Server = httpapi.New(h.guard, h.journal, h.auditor, log)
	h.RouteMetrics(h.metrics)
	return h, nil
}

func hint(err error) error {
	if errors.Is(err, db.ErrMissing) || errors.Is(err, store.ErrNoChain) {
		return fmt.Errorf("%w; run `punchcard init` first, or give the right --db", err)
	}
	return err
}

// Close finishes the operations that are queued and closes the database.
func (h *HQ) Close() {
	h.journal.Close()
	h.db.Close()
}

// RoundTrip answers a request inside this process, with the owner's rights, so
// that whoever has the database can use the client without a server or a token.
func (h *HQ) RoundTrip(r *http.Request) (*http.Response, error) {
	answer := httptest.NewRecorder()
	h.ServeHTTP(answer, httpapi.AsOperator(r))
	return answer.Result(), nil
}
