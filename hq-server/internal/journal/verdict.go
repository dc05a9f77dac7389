package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// replay answers a request whose key has a verdict, and reports whether it has.
// A key sent twice at once finds one too, since the view holds the batch's own verdicts.
func (b *batch) replay(r *request) bool {
	// These may be left from a run of the batch that was rolled back.
	r.answer = Answer{}
	r.fault = nil
	first, decided := b.view.FirstAnswer(r.Key)
	if !decided {
		return false
	}
	otherRequest := len(first.Fingerprint) > 0 && !bytes.Equal(first.Fingerprint, r.Fingerprint)
	// Whoever made the request may have its verdict again, even after losing the right to make it.
	sameCaller := first.Token == r.Actor.Token && first.Staff == r.Actor.Staff
	couldHaveMadeIt := r.Actor.May(r.Needs) && r.Actor.Reaches(first.Branch)
	switch {
	case otherRequest:
		r.fault = api.NewProblem(api.KeyReused, "this key belongs to a different request")
	case !sameCaller && !couldHaveMadeIt:
		r.fault = api.NewProblem(api.Forbidden, "this caller could not have made that request")
	default:
		r.answer = Answer{Status: first.Status, Body: first.Body, Replayed: true, At: first.At}
	}
	return true
}

// record turns a decision into the request's verdict, and applies it to the view.
// A problem that is not a refusal, such as a bad field, is answered and not stored.
func (b *batch) record(r *request, d decision) error {
	problem, isProblem := errors.AsType[*api.Problem](d.err)
	if isProblem && !problem.IsRefusal() {
		r.fault = problem
		return nil
	}
	answer, err := verdictOf(d)
	if err != nil {
		return err
	}
	if r.Lost != nil {
		answer, err = b.weighRefill(r, &d, answer)
		if errors.Is(err, errAwaitingDesks) {
			r.fault = err
			return nil
		}
		if err != nil {
			return fmt.Errorf("weighing a refill: %w", err)
		}
	}
	answer.At = d.op.At
	r.answer = answer

	stored := ledger.Record{Operation: d.op, Fingerprint: r.Fingerprint, Status: answer.Status, Body: answer.Body}
	stored.Received = b.now // a refill was decided as if it had arrived at its own time
	secretive, hasSecret := d.result.(secretResult)
	if hasSecret && d.err == nil {
		secretive.Forget()
		withoutSecret, err := verdictOf(d)
		if err != nil {
			return err
		}
		stored.Body = withoutSecret.Body
	}
	last := b.view.Apply(stored, d.effects)
	b.head.last = last.ID
	b.head.lastKey = last.Key
	return nil
}

// A secretResult holds something that only the first answer may have, such as a new token.
type secretResult interface{ Forget() }

func verdictOf(d decision) (Answer, error) {
	refusal, refused := errors.AsType[*api.Problem](d.err)
	switch {
	case refused:
		refusal.ID = d.op.Key
		return answerOf(http.StatusConflict, refusal)
	case d.err != nil:
		return Answer{}, d.err
	case d.result.IsDuplicate():
		return answerOf(http.StatusOK, d.result)
	default:
		return answerOf(http.StatusCreated, d.result)
	}
}

func answerOf[Verdict any](status int, verdict Verdict) (Answer, error) {
	body, err := json.Marshal(verdict)
	if err != nil {
		return Answer{}, fmt.Errorf("writing a verdict: %w", err)
	}
	return Answer{Status: status, Body: string(body)}, nil
}

// refusalCode is empty for a verdict that accepts.
func refusalCode(status int, body string) api.Code {
	if status != http.StatusConflict {
		return ""
	}
	var refusal struct{ Code api.Code }
	_ = json.Unmarshal([]byte(body), &refusal) // HQ wrote it
	return refusal.Code
}
