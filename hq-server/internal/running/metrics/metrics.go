// Package metrics gives Prometheus the figures that are kept in the database,
// and so are the same from every HQ process.
package metrics

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/running/access"
	"example.com/punchcard/hq-server/internal/running/refill"
	"example.com/punchcard/hq-server/internal/store"
)

var (
	deskQueued  = gauge("desk_queued", "Operations in a desk's queue at its last check-in.", "desk", "branch")
	deskContact = gauge("desk_last_contact_timestamp_seconds", "A desk's last check-in.", "desk", "branch")
	waiting     = gauge("refills_waiting", "Operations lost in a restore that wait for other desks.")
	differences = gauge("differences_found", "Differences in the books at the last nightly check.")
	checked     = gauge("last_check_timestamp_seconds", "When that check was made.")
)

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("punchcard_"+name, help, labels, nil)
}

// Stored reads the database at each scrape.
type Stored struct {
	DB    *db.DB
	Cache *store.Cache
}

// Describe implements [prometheus.Collector]. It names nothing, as which series exist depends on the rows.
func (Stored) Describe(chan<- *prometheus.Desc) {}

// Collect implements [prometheus.Collector].
func (s Stored) Collect(metrics chan<- prometheus.Metric) {
	ctx, stop := context.WithTimeout(context.Background(), 2*time.Second)
	defer stop()
	set := func(desc *prometheus.Desc, value int64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	err := s.DB.Read(ctx, func(tx *db.Tx) error { return s.read(tx, set) })
	if err != nil {
		metrics <- prometheus.NewInvalidMetric(differences, errors.New("the database could not be read")) // fails the scrape
	}
}

func (s Stored) read(tx *db.Tx, set func(*prometheus.Desc, int64, ...string)) error {
	current, err := s.Cache.Current(tx)
	if err != nil {
		return err
	}
	desks, err := access.Desks(store.Reading{Catalogue: current, Tx: tx}, api.Nothing{})
	if err != nil {
		return err
	}
	for _, desk := range desks.Items {
		if desk.Kind == api.DeskToken && !desk.Revoked {
			set(deskQueued, int64(desk.Queued), string(desk.Name), string(desk.Branch))
			set(deskContact, desk.LastContact.Time().Unix(), string(desk.Name), string(desk.Branch))
		}
	}
	figure := func(desc *prometheus.Desc, sql string) db.Step {
		return db.Query(func(row db.Row) error {
			var value int64
			if err := row.Scan(&value); err != nil {
				return err
			}
			set(desc, value)
			return nil
		}, sql)
	}
	return tx.Run(
		figure(waiting, `SELECT COUNT(*) FROM `+refill.Waiting),
		figure(differences, `SELECT differences FROM checks ORDER BY day DESC LIMIT 1`),
		figure(checked, `SELECT at / 1000 FROM checks ORDER BY day DESC LIMIT 1`),
	)
}
