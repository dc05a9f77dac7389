package journal

import (
	"net/http"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/running/refill"
)

// A Lost verdict is one that HQ gave before it was restored. A desk that kept it
// sends the operation again, which is called a refill.
type Lost struct {
	Status int
	Body   string
}

// backdate makes the rules treat a refill as if it had reached HQ at the time when it happened.
func (l *Lost) backdate(op *ledger.Operation) {
	op.Received = op.At
	if l.Status == http.StatusCreated {
		op.Refill = &ledger.Refill{Verdict: l.Body}
	}
}

var errAwaitingDesks = api.NewProblem(api.AwaitingDesks, "this depends on something that has not come back yet")

// weighRefill compares what a refill has come to now with its lost verdict. It returns
// the verdict to store, and drops the decision's effects if they do not go with that.
// It returns errAwaitingDesks if another desk's refills may yet change the outcome.
func (b *batch) weighRefill(r *request, d *decision, now Answer) (Answer, error) {
	lost := Answer{Status: r.Lost.Status, Body: r.Lost.Body}
	refusal := refusalCode(now.Status, now.Body)
	// What was refused stays refused. If it is refused again for the same reason, it
	// keeps that refusal's effects, such as the tie of its order.
	if lost.Status == http.StatusConflict {
		if refusal != refusalCode(lost.Status, lost.Body) {
			d.effects = ledger.Effects{}
		}
		return lost, nil
	}
	accepted := now.Status == http.StatusCreated
	duplicate := now.Status == http.StatusOK
	var match api.Match
	if accepted {
		match = r.Kind.Match(now.Body, lost.Body)
	}
	switch {
	case now.Status == lost.Status && (duplicate || match == api.SameAsLost):
		return lost, b.tx.Run(refill.Progress)
	case duplicate: // its order has been charged again since the restore
		return now, b.tx.Run(refill.Progress)
	case accepted && r.Edit != nil: // its SQL has run, and cannot be dropped
		return now, b.tx.Run(refill.Progress)
	}

	mismatch := refill.Mismatch{Key: r.Key, At: d.op.At, Member: r.member, Refusal: refusal, WasDuplicate: lost.Status == http.StatusOK}
	wait, err := refill.MustWait(b.tx, b.view.Catalogue, mismatch, b.now)
	switch {
	case err != nil:
		return Answer{}, err
	case wait:
		return Answer{}, errAwaitingDesks
	case accepted && match == api.BreaksPromise:
		d.effects = ledger.Effects{}
		d.err = api.NewProblem(api.NotRefilled, "this was accepted before HQ was restored, and would not come to the same now")
		return verdictOf(*d)
	default:
		return now, nil
	}
}
