package hq

import (
	"context"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/reconcile"
	"example.com/punchcard/hq-server/internal/books/totals"
	"example.com/punchcard/hq-server/internal/store"
)

// AddUpTotals adds the latest operations to the daily totals. Reports are exact
// without it, and only slower.
func (h *HQ) AddUpTotals(ctx context.Context) error { return totals.AddUp(ctx, h.db) }

// CheckBooks reconciles once after each cutoff, keeps the result for the managers,
// and opens a review of each double charge since the last time.
func (h *HQ) CheckBooks(ctx context.Context) error {
	check, err := reconcile.Nightly(ctx, h.db, &store.Cache{}, api.InstantOf(h.options.Now()))
	if check != nil && len(check.Differences) > 0 {
		h.log.Error("the books do not agree: run `punchcard reconcile`", "day", check.Day, "differences", len(check.Differences))
	}
	if check == nil || err != nil {
		return err
	}
	return h.auditor.CatchUp(ctx)
}
