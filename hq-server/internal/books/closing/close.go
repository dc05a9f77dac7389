package closing

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/totals"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// Close stores a day's figures as its verdict, which nothing can change. The
// day stays open to late swipes: they show as additions.
func Close(e store.Edit, request api.CloseDay) (api.DayClose, error) {
	result := api.DayClose{Verdict: e.Op.Verdict(), CloseDay: request, At: e.Op.At, By: e.Staff.Get(cmp.Or(e.Op.Approver, e.Op.Staff)).Code}
	if request.Day > e.Op.Day {
		return result, api.NewProblem(api.DayNotBegun, "%s has not begun: today is %s", request.Day, e.Op.Day)
	}
	claim := ledger.CloseClaim(request.Day, e.Op.Branch)
	closed, err := e.Tx.Exists(
		`SELECT 1 FROM claims WHERE kind = $1 AND ref = $2 AND member_id = 0 AND part = $3`, claim.Kind, claim.Ref, claim.Part,
	)
	if closed || err != nil {
		return result, cmp.Or[error](err, api.NewProblem(api.DayClosed, "%s has closed %s already", request.Branch, request.Day))
	}
	// Summing many would hold the ledger's lock for seconds.
	if through, head, err := totals.Progress(e.Tx); err != nil || head-through > 200_000 {
		return result, cmp.Or[error](err, api.NewProblem(api.Unavailable, "the daily totals are being worked out; try again in a minute"))
	}
	d := open(e.Reading(), request.Day, e.Op.Branch)
	result.Figures = d.figures()
	result.Over = request.Counted - result.Cash()
	result.Loose, err = d.loose()
	return result, cmp.Or(
		d.Err, err,
		e.Tx.Exec(`INSERT INTO claims VALUES ($1, $2, 0, $3, 1, $4, FALSE)`, claim.Kind, claim.Ref, claim.Part, e.Op.ID),
	)
}

// Closes lists the closes of some days.
func Closes(tx *db.Tx, span totals.Span) ([]api.DayClose, error) {
	return db.All(tx, func(c *api.DayClose) []any { return []any{&db.JSON{Of: c}} }, `
		SELECT verdict FROM claims c CROSS JOIN operations o
		WHERE c.kind = 'close' AND ref BETWEEN $1 AND $2 AND (part = $3 OR $3 = 0) AND o.id = c.operation_id ORDER BY ref, part`,
		span.From, span.To, span.Branch)
}
