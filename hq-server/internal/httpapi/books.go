package httpapi

import (
	"context"
	"crypto/rand"
	"fmt"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/reconcile"
	"example.com/punchcard/hq-server/internal/books/reports"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/running/access"
	"example.com/punchcard/hq-server/internal/store"
)

const exportKind api.Kind = "exports"

// report gives a page of a report. If it is an export, the page is given only
// once the audit trail says who took it.
func (s *Server) report(ctx context.Context, caller access.Caller, query api.ReportQuery) (api.Table, error) {
	fill := reports.Read
	if query.Name == api.StatementReport {
		fill = throttled(s, fill)
		if !caller.May(ledger.MayLookUp) {
			return api.Table{}, errForbidden
		}
	}
	table, err := onSnapshot(s, fill)(ctx, caller, query)
	if err != nil || !reports.IsExport(query) {
		return table, err
	}
	if err := s.auditExport(ctx, caller, query); err != nil {
		return api.Table{}, fmt.Errorf("adding an export to the audit trail: %w", err)
	}
	return table, nil
}

func (s *Server) auditExport(ctx context.Context, caller access.Caller, query api.ReportQuery) error {
	_, err := s.journal.Submit(ctx, journal.Command{
		Key:         api.Key("export:" + rand.Text()),
		Kind:        exportKind,
		Fingerprint: []byte(exportKind),
		Actor:       caller.Actor,
		Needs:       ledger.MayReadReports,
		Anytime:     true,
		Edit: func(e store.Edit) (journal.Result, error) {
			return e.Op.Saved(), e.Tx.Run(e.Audit(db.JSON{}, db.JSON{Of: query}))
		},
	})
	return err
}

// reconcile checks that the books add up, and then searches for double charges. The books
// add up even with a double charge, so that opens a review and is not listed as a difference.
func (s *Server) reconcile(ctx context.Context, caller access.Caller, _ api.Nothing) (api.Reconciliation, error) {
	books, err := onSnapshot(s, reconcile.Run)(ctx, caller, api.Nothing{})
	if err != nil {
		return books, err
	}
	books.Reviews, err = s.auditor.All(ctx)
	return books, err
}

func (s *Server) deskRecord(ctx context.Context, desk access.Caller, record api.DeskRecord) (api.DeskDay, error) {
	day := api.DeskDay{Desk: desk.Token.Name, At: api.InstantOf(s.guard.Now())}
	return reconcile.Compare(ctx, s.guard.DB, desk.Actor.Token, day, record)
}
