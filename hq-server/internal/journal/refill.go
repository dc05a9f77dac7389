package journal

import (
	"encoding/json"
	"net/http"
	"reflect"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/running/refill"
)

// A Lost verdict is one that HQ gave before it was restored.
type Lost struct {
	Status int
	Body   string
}

// An outcome is the parts of any verdict that a refill should come to again.
// Running balances are left out: they depend on the order of arrival.
type outcome struct {
	promise
	Code      api.Code
	Pack      json.RawMessage // an id, or a whole pack
	Cancelled bool
	Was       api.Count
}

// A promise is what the member paid and was given. A refill never records another.
type promise struct {
	Total, Amount, Cash, Bonus api.Money
	Card                       api.CardNumber
	Coupon                     api.CouponCode
	Packs                      []api.Pack
	Given                      api.Pack
	GiveBack                   []api.Payment `json:"give_back"`
}

func outcomeOf(verdict string) (o outcome) {
	_ = json.Unmarshal([]byte(verdict), &o) // a field that means something else in this kind of verdict stays zero
	for i := range o.Packs {
		o.Packs[i].Name = ""
	}
	return o
}

// asItWas has an operation decided as of its own time.
func (l *Lost) asItWas(op *ledger.Operation) {
	op.Received = op.At
	if l.Status == http.StatusCreated {
		op.Refill = &ledger.Refill{}
		_ = json.Unmarshal(outcomeOf(l.Body).Pack, &op.Refill.Pack) // only a redemption has an id there
	}
}

// refill weighs what a command has just decided against its lost verdict. It
// changes the answer and the effects to those to store, or gives the request a fault.
func (b *batch) refill(r *request, op ledger.Operation, effects *ledger.Effects) error {
	lost := r.Lost
	now := r.answer
	was := outcomeOf(lost.Body)
	is := outcomeOf(now.Body)
	asBefore := func() {
		r.answer.Status = lost.Status
		r.answer.Body = lost.Body
	}
	switch {
	case lost.Status == http.StatusConflict:
		asBefore()
		if is.Code != was.Code {
			*effects = ledger.Effects{}
		}
		return nil
	case now.Status == lost.Status && (now.Status == http.StatusOK || reflect.DeepEqual(is, was)):
		asBefore()
		return b.tx.Run(refill.Progress)
	// Its order has been charged again since the restore. Or it is an edit, whose SQL has run.
	case now.Status == http.StatusOK, now.Status == http.StatusCreated && r.Edit != nil:
		return b.tx.Run(refill.Progress)
	}
	mismatch := refill.Mismatch{Key: r.Key, At: op.At, Member: r.member, Refusal: is.Code, WasDuplicate: lost.Status == http.StatusOK}
	wait, err := refill.MustWait(b.tx, b.view.Catalogue, mismatch, b.now)
	switch {
	case wait || err != nil:
		r.answer = Answer{}
		r.fault = api.NewProblem(api.AwaitingDesks, "this depends on something that has not come back yet")
	// An undo whose operation cannot come back cancels it, which leaves the member as the two did.
	case is.Cancelled:
	case now.Status == http.StatusCreated && !reflect.DeepEqual(is.promise, was.promise):
		refusal := api.NewProblem(api.NotRefilled, "this was accepted before HQ was restored, and would not come to the same now")
		r.answer, err = verdictOf(r.Key, nil, refusal)
		*effects = ledger.Effects{}
	}
	return err
}
