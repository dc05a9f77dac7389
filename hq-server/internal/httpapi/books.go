package httpapi

import (
	"context"
	"crypto/rand"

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

// report hands over no page of an export until that is in the audit trail.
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
	_, err = s.journal.Submit(ctx, journal.Command{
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
	return table, err
}

// reconcile checks the books, and then the promise. A double charge is no fault in
// the books, which add up all the same, so it opens a review and is not a difference.
func (s *Server) reconcile(ctx context.Context, caller access.Caller, _ api.Nothing) (api.Reconciliation, error) {
	books, err := onSnapshot(s, reconcile.Run)(ctx, caller, api.Nothing{})
	if err != nil {
		return books, err
	}
	books.Reviews, err = s.auditor.All(ctx)
	return books, err
}

func (s *Server) deskRecord(ctx context.Context, desk access.Caller, record api.DeskRecord) (api.DeskDay, error) {
	return reconcile.Compare(
		ctx, s.guard.DB, desk.Actor.Token, api.DeskDay{Desk: desk.Token.Name, At: api.InstantOf(s.guard.Now())}, record,
	)
}
