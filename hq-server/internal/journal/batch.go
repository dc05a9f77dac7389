package journal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// A batch is one transaction under the ledger's lock. The lock is why it can
// number its own rows, and why what it has read stays true until it commits.
type batch struct {
	tx    *db.Tx
	cache *store.Cache
	view  *ledger.View
	now   api.Instant
	head  head
}

// A head is where the ledger ends. The key tells two histories of one length
// apart, as after a restore.
type head struct {
	last    ledger.OperationID
	lastKey api.Key
	edition api.Edition
}

const theHead = `(
	SELECT edition, last, COALESCE((SELECT key FROM operations WHERE id = last), '') AS last_key
	FROM chain, (SELECT COALESCE(MAX(id), 0) AS last FROM operations) AS highest WHERE id = 1) AS head`

// begin takes up the view that the last batch left. If the journal is not
// guessing, it asks whether another process has written since, and drops the view if so.
func (j *Journal) begin(tx *db.Tx, requests []*request, guessing bool) (*batch, error) {
	b := &batch{tx: tx, cache: j.catalogue, view: j.view, head: j.head, now: api.InstantOf(j.now())}
	b.view.Guessing = guessing
	if guessing {
		tx.Finally(movedHead.None([]head{b.head}))
		return b, nil
	}
	for _, r := range requests {
		b.view.FirstAnswer(r.Key)
	}
	b.view.Missed()
	err := tx.Run(append(loads(b.view), db.Query(func(row db.Row) error {
		return row.Scan(&b.head.edition, &b.head.last, &b.head.lastKey, &b.view.LastLot, &b.view.LastMember)
	}, `SELECT head.*, (SELECT COALESCE(MAX(id), 0) FROM lots), (SELECT COALESCE(MAX(id), 0) FROM members) FROM `+theHead))...)
	if err != nil {
		return nil, err
	}
	if b.head != j.head {
		b.view.Kept = ledger.Kept{}
		j.caution.raise()
	}
	b.view.Catalogue, err = b.cache.At(tx, b.head.edition)
	return b, err
}

// run does the edits before the rules. Nobody has had an answer yet, so any
// order is fair, and in this one no SQL changes a row that a rule has read.
func (b *batch) run(requests []*request) error {
	var rules []*request
	for _, r := range requests {
		if r.Rule != nil {
			rules = append(rules, r)
		} else if err := b.edit(r); err != nil {
			return err
		}
	}
	if err := b.decide(rules); err != nil {
		return err
	}
	b.tx.Finally(proofs(b.view)...)
	b.tx.Finally(stores(b.view)...)
	b.tx.Finally(suspects(b.view.Pending.Records)...)
	return nil
}

func (b *batch) edit(r *request) error {
	if b.replay(r) {
		return nil
	}
	op, err := b.operation(r)
	var result Result
	if err == nil {
		result, err = r.Edit(store.Edit{Catalogue: b.view.Catalogue, Tx: b.tx, Op: op})
	}
	if err := b.record(r, op, result, ledger.Effects{}, err); err != nil {
		return err
	}
	b.view.Kept = ledger.Kept{} // the edit may have changed those rows
	b.view.Catalogue, err = b.cache.Current(b.tx)
	if err == nil {
		b.head.edition = b.view.Edition
	}
	return err
}

// decide runs each rule in turn. When one asks for rows that are not loaded,
// the rules after it are rehearsed to learn what they will ask for too, so a
// whole batch is loaded in two or three round trips.
func (b *batch) decide(requests []*request) error {
	for len(requests) > 0 {
		r := requests[0]
		if b.replay(r) {
			requests = requests[1:]
			continue
		}
		op, result, effects, err := b.try(r)
		if !b.view.Missed() {
			if err := b.record(r, op, result, effects, err); err != nil {
				return err
			}
			requests = requests[1:]
			continue
		}
		b.rehearse(requests[1:])
		b.view.Missed()
		if err := b.tx.Run(loads(b.view)...); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) rehearse(requests []*request) {
	for _, r := range requests {
		if _, decided := b.view.FirstAnswer(r.Key); !decided {
			_, _, _, _ = b.try(r)
		}
	}
}

func (b *batch) try(r *request) (op ledger.Operation, result Result, effects ledger.Effects, err error) {
	op, err = b.operation(r)
	if err == nil {
		draft := &ledger.Draft{View: b.view, Op: op}
		result, err = r.Rule(draft)
		effects = draft.Outcome(err)
		r.member = draft.Effects.Member
	}
	return op, result, effects, err
}

func (b *batch) operation(r *request) (ledger.Operation, error) {
	op := ledger.Operation{ID: b.head.last + 1, Key: r.Key, Kind: r.Kind, At: *cmp.Or(r.At, &b.now), Received: b.now, Actor: r.Actor}
	if r.NotBefore != 0 {
		op.NotBefore = min(r.NotBefore, b.now)
		op.At = min(max(op.At, op.NotBefore), b.now)
	}
	op.Day = b.view.Calendar.Day(op.At)
	if r.Lost != nil {
		r.Lost.asItWas(&op)
	} else if !r.Anytime && b.view.Recovering(b.now) {
		return op, api.NewProblem(api.Recovering, "HQ was restored, and is listening to its desks first; send the same request again")
	}
	branch, err := b.view.Branches.Find(r.Branch)
	op.Branch = cmp.Or(branch, r.Actor.Home)
	if !op.May(r.Needs) {
		return op, api.NewProblem(api.NeedsManager, "nobody at this desk has the right to do this")
	}
	return op, err
}

// replay answers a key that has a verdict. A key sent twice at once finds it
// too, since the view holds the batch's own verdicts.
func (b *batch) replay(r *request) bool {
	first, decided := b.view.FirstAnswer(r.Key)
	r.answer = Answer{}
	r.fault = nil
	sameCaller := first.Token == r.Actor.Token && first.Staff == r.Actor.Staff // who may have lost a right since
	switch {
	case !decided:
	case len(first.Fingerprint) > 0 && !bytes.Equal(first.Fingerprint, r.Fingerprint):
		r.fault = api.NewProblem(api.KeyReused, "this key belongs to a different request")
	case !sameCaller && (!r.Actor.May(r.Needs) || !r.Actor.Reaches(first.Branch)):
		r.fault = api.NewProblem(api.Forbidden, "this caller could not have made that request")
	default:
		r.answer = Answer{first.Status, first.Body, true, first.At}
	}
	return decided
}

// record turns what a command decided into its verdict.
func (b *batch) record(r *request, op ledger.Operation, result Result, effects ledger.Effects, outcome error) (err error) {
	if problem, isProblem := errors.AsType[*api.Problem](outcome); isProblem && !problem.IsRefusal() {
		r.fault = problem
		return nil
	}
	r.answer, err = verdictOf(op.Key, result, outcome)
	if err == nil && r.Lost != nil {
		err = b.refill(r, op, &effects)
	}
	if err != nil || r.fault != nil {
		return err
	}
	r.answer.At = op.At
	op.Received = b.now
	stored := ledger.Record{Operation: op, Fingerprint: r.Fingerprint, Status: r.answer.Status, Body: r.answer.Body}
	if secret, hasSecret := result.(interface{ Forget() }); hasSecret && outcome == nil {
		secret.Forget()
		var body []byte
		body, err = json.Marshal(secret)
		stored.Body = string(body)
	}
	last := b.view.Apply(stored, effects)
	b.head.last = last.ID
	b.head.lastKey = last.Key
	return err
}

func verdictOf(key api.Key, result Result, outcome error) (Answer, error) {
	if refusal, refused := errors.AsType[*api.Problem](outcome); refused {
		refusal.ID = key
		body, err := json.Marshal(refusal)
		return Answer{Status: http.StatusConflict, Body: string(body)}, err
	}
	if outcome != nil {
		return Answer{}, outcome
	}
	status := http.StatusCreated
	if result.IsDuplicate() {
		status = http.StatusOK
	}
	body, err := json.Marshal(result)
	return Answer{Status: status, Body: string(body)}, err
}
