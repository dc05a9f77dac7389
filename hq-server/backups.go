package hq

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/running/backup"
)

type (
	// Contents is what a copy of the ledger was found to hold.
	Contents = backup.Contents
	// Restored is what a restore leaves to be done.
	Restored = backup.Restored
	// Schedule says how often the ledger is backed up, and how many backups stay.
	Schedule = backup.Schedule
)

// Backup writes a checked snapshot of a ledger, which may be serving, to a new file.
func Backup(ctx context.Context, database, file string) (Contents, error) {
	contents, err := backup.Make(ctx, database, file)
	return contents, hint(err)
}

// Restore makes a database of a backup, which listens to its desks before it decides
// anything new. It never overwrites a ledger: if replace is set, a SQLite database
// that is in the way is renamed.
func Restore(ctx context.Context, database, file string, replace bool) (Contents, error) {
	return backup.Restore(ctx, database, file, replace)
}

// Move copies a stopped SQLite ledger to an empty PostgreSQL database, checks
// the copy, and renames the file.
func Move(ctx context.Context, database, url string) (Contents, error) {
	contents, err := backup.Move(ctx, database, url)
	return contents, hint(err)
}

// KeepBackups backs a SQLite ledger up until ctx ends. PostgreSQL has its own tools for that.
func (h *HQ) KeepBackups(ctx context.Context, schedule Schedule) {
	if schedule.Every == 0 || db.IsPostgres(h.database) {
		return
	}
	latest := prometheus.NewGaugeFunc(
		prometheus.GaugeOpts{Name: "punchcard_last_backup_timestamp_seconds", Help: "When the newest checked backup was begun, or 0."},
		func() float64 { return float64(max(schedule.Latest().Unix(), 0)) },
	)
	h.metrics.MustRegister(latest)
	defer h.metrics.Unregister(latest)
	schedule.Run(ctx, h.database, h.log)
}
