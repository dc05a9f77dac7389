package closing

import (
	"cmp"
	"fmt"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/totals"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// mostToSum is how many operations a close will sum that are not in the stored totals
// yet. More would hold the ledger's lock for seconds.
const mostToSum = 200_000

// Close stores a day's figures as its verdict, which nothing can change. The
// day stays open to late swipes: they show as additions.
func Close(e store.Edit, request api.CloseDay) (api.DayClose, error) {
	result := api.DayClose{Verdict: e.Op.Verdict(), CloseDay: request, At: e.Op.At, By: e.Staff.Get(cmp.Or(e.Op.Approver, e.Op.Staff)).Code}
	if request.Day > e.Op.Day {
		return result, api.NewProblem(api.DayNotBegun, "%s has not begun: today is %s", request.Day, e.Op.Day)
	}
	first, err := e.Claim(ledger.CloseClaim(request.Day, e.Op.Branch))
	if err != nil {
		return result, err
	}
	if !first {
		return result, api.NewProblem(api.DayClosed, "%s has closed %s already", request.Branch, request.Day)
	}
	through, head, err := totals.Progress(e.Tx)
	if err != nil {
		return result, err
	}
	if head-through > mostToSum {
		return result, api.NewProblem(api.Unavailable, "the daily totals are being worked out; try again in a minute")
	}
	d := open(e.Reading(), request.Day, e.Op.Branch)
	result.Figures = d.figures()
	if d.Err != nil {
		return result, fmt.Errorf("reading the day's totals: %w", d.Err)
	}
	result.Over = request.Counted - result.Cash()
	result.Loose, err = d.loose()
	return result, err
}

// Closes lists the closes of some days.
func Closes(tx *db.Tx, span totals.Span) ([]api.DayClose, error) {
	return db.All(tx, func(c *api.DayClose) []any { return []any{&db.JSON{Of: c}} }, `
		SELECT verdict FROM claims c CROSS JOIN operations o
		WHERE c.kind = `+store.Quoted(ledger.OnClose)+` AND ref BETWEEN $1 AND $2 AND (part = $3 OR $3 = 0) AND o.id = c.operation_id ORDER BY ref, part`,
		span.From, span.To, span.Branch)
}
