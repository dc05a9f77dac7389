package journal

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"example.com/punchcard/hq-server/api"
)

type metrics struct {
	verdicts, duplicates, unanswered *prometheus.CounterVec
	batchSize, commitTime            prometheus.Histogram
}

func (j *Journal) measure(registry prometheus.Registerer) {
	add := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, buckets []float64) prometheus.Histogram {
		return add.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets})
	}
	m := &j.metrics
	m.verdicts = counter("punchcard_verdicts_total", "New verdicts: accepted, duplicate or a refusal's code.", "kind", "outcome")
	m.duplicates = counter("punchcard_duplicates_stopped_total", "Second charges not made, by the guard that stopped them.", "guard")
	m.unanswered = counter("punchcard_no_verdict_total", "Operations that were told to come again.", "cause")
	m.batchSize = histogram("punchcard_batch_size", "Operations in a committed batch.", prometheus.ExponentialBuckets(1, 2, 10))
	seconds := prometheus.ExponentialBuckets(0.00025, 2.5, 12)
	m.commitTime = histogram("punchcard_commit_seconds", "From asking for the ledger's lock to being on disk.", seconds)
	depth := prometheus.GaugeOpts{Name: "punchcard_queue_depth", Help: "Operations that wait for a batch."}
	add.NewGaugeFunc(depth, func() float64 { return float64(len(j.queue)) })
	// Export each series at 0 from the start. If it first appeared at 1, an alert would see no
	// increase.
	for _, guard := range []string{"key", "order", "repeat"} {
		j.metrics.duplicates.WithLabelValues(guard)
	}
	for _, cause := range []string{"queue_full", "database"} {
		j.metrics.unanswered.WithLabelValues(cause)
	}
}

// observe counts and logs a verdict. It runs in the caller's goroutine, because
// the one that writes batches sets the ledger's speed.
func (j *Journal) observe(r *request) {
	if r.fault != nil {
		return
	}
	outcome, guard := outcomeOf(r.answer)
	if !r.answer.Replayed {
		j.metrics.verdicts.WithLabelValues(string(r.Kind), outcome).Inc()
	}
	if guard != "" {
		j.metrics.duplicates.WithLabelValues(guard).Inc()
	}
	log := j.options.Log
	if log.Enabled(context.Background(), slog.LevelDebug) {
		log.Debug("verdict", "id", r.Key, "kind", r.Kind, "outcome", outcome, "branch", r.Branch, "source", r.Actor.Source)
	}
}

// outcomeOf labels a verdict, and names the guard that stopped a second charge, if one did.
func outcomeOf(answer Answer) (outcome, guard string) {
	if answer.Replayed {
		return "replayed", "key"
	}
	if answer.Status == http.StatusOK {
		return "duplicate", "order"
	}
	code := refusalCode(answer.Status, answer.Body)
	switch code {
	case "":
		return "accepted", ""
	case api.PossibleRepeat:
		return string(code), "repeat"
	default:
		return string(code), ""
	}
}
