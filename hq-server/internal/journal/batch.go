package journal

import (
	"cmp"
	"fmt"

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

// A head is where the ledger ends. The last operation's id is not enough to tell that nothing has
// changed: after a restore, the ledger may grow to the same length with other operations. So the head
// has that operation's key too.
type head struct {
	last    ledger.OperationID
	lastKey api.Key
	edition api.Edition
}

const theHead = `(
	SELECT edition, last, COALESCE((SELECT key FROM operations WHERE id = last), '') AS last_key
	FROM chain, (SELECT ` + store.LastOperationID + ` AS last) AS highest WHERE id = 1) AS head`

// begin starts a batch with the view that the last batch left. That view is right only if no other
// process has written since. A batch that guesses checks this when it commits; any other reads the
// head now, and drops the cached rows if it has moved.
func (j *Journal) begin(tx *db.Tx, requests []*request, guessing bool) (*batch, error) {
	b := &batch{tx: tx, cache: j.catalogue, view: j.view, head: j.head, now: api.InstantOf(j.options.Now())}
	b.view.Guessing = guessing
	if guessing {
		tx.Finally(movedHead.None([]head{b.head}))
		return b, nil
	}
	// Asking for each request's key now lets them be loaded in the same round trip as the head.
	for _, r := range requests {
		b.view.FirstAnswer(r.Key)
	}
	if err := tx.Run(append(loads(b.view), b.readHead())...); err != nil {
		return nil, fmt.Errorf("reading where the ledger ends: %w", err)
	}
	if b.head != j.head {
		b.view.Kept = ledger.Kept{}
		j.guesses.wentWrong()
	}
	var err error
	b.view.Catalogue, err = b.cache.At(tx, b.head.edition)
	return b, err
}

func (b *batch) readHead() db.Step {
	return db.Query(func(row db.Row) error {
		return row.Scan(&b.head.edition, &b.head.last, &b.head.lastKey, &b.view.LastLot, &b.view.LastMember)
	}, `SELECT head.*, (SELECT COALESCE(MAX(id), 0) FROM lots), (SELECT COALESCE(MAX(id), 0) FROM members) FROM `+theHead)
}

// run does the edits before the rules, so that no edit's SQL can change a row that a rule has read.
// Reordering is fair, since no request in the batch has been answered yet.
func (b *batch) run(requests []*request) error {
	var rules []*request
	for _, r := range requests {
		if r.Rule != nil {
			rules = append(rules, r)
			continue
		}
		if err := b.edit(r); err != nil {
			return fmt.Errorf("running %s: %w", r.Kind, err)
		}
	}
	if err := b.decide(rules); err != nil {
		return err
	}
	b.tx.Finally(proofs(b.view)...)
	b.tx.Finally(writes(b.view)...)
	b.tx.Finally(suspects(b.view.Pending.Records)...)
	return nil
}

// A decision is what a command came to, before it is recorded.
type decision struct {
	op      ledger.Operation
	result  Result
	effects ledger.Effects
	err     error // an [api.Problem], or else a failure that ends the batch
}

func (b *batch) edit(r *request) error {
	if b.replay(r) {
		return nil
	}
	if err := b.record(r, b.runEdit(r)); err != nil {
		return err
	}
	// The edit may have changed the catalogue, or any of the rows that were kept.
	b.view.Kept = ledger.Kept{}
	catalogue, err := b.cache.Current(b.tx)
	if err != nil {
		return err
	}
	b.view.Catalogue = catalogue
	b.head.edition = catalogue.Edition
	return nil
}

func (b *batch) runEdit(r *request) decision {
	op, err := b.operation(r)
	if err != nil {
		return decision{op: op, err: err}
	}
	var claims []ledger.Claim
	takeClaim := func(key ledger.ClaimKey) (bool, error) {
		claim, err := runLoaded(b.tx, b.view, op, func(d *ledger.Draft) (ledger.Claim, error) { return d.Claim(key), nil })
		if err != nil || claim.Turn > 0 {
			return false, err
		}
		claims = append(claims, claim.PassTo(op.ID, op.Key))
		return true, nil
	}
	result, err := r.Edit(store.Edit{Catalogue: b.view.Catalogue, Tx: b.tx, Op: op, Claim: takeClaim})
	if err != nil {
		return decision{op: op, err: err}
	}
	return decision{op: op, result: result, effects: ledger.Effects{Claims: claims}}
}

// decide runs each rule in turn. When one asks for rows that are not loaded,
// the rules after it are rehearsed to learn what they will ask for too, so a
// whole batch is loaded in two or three round trips.
func (b *batch) decide(requests []*request) error {
	for i, r := range requests {
		if err := b.decideOne(r, requests[i+1:]); err != nil {
			return fmt.Errorf("deciding %s: %w", r.Kind, err)
		}
	}
	return nil
}

func (b *batch) decideOne(r *request, later []*request) error {
	for !b.replay(r) {
		d := b.try(r)
		if !b.view.Missed {
			return b.record(r, d)
		}
		b.rehearse(later)
		if err := b.tx.Run(loads(b.view)...); err != nil {
			return err
		}
	}
	return nil
}

// rehearse runs rules only so that the view notes what they ask for.
func (b *batch) rehearse(requests []*request) {
	for _, r := range requests {
		_, decided := b.view.FirstAnswer(r.Key)
		if !decided {
			b.try(r)
		}
	}
}

// try runs a rule on a new draft. What it returns means nothing if the view missed a row.
func (b *batch) try(r *request) decision {
	op, err := b.operation(r)
	if err != nil {
		return decision{op: op, err: err}
	}
	draft := &ledger.Draft{View: b.view, Op: op}
	result, err := runRule(draft, r.Rule)
	r.member = draft.Effects.Member
	return decision{op: op, result: result, effects: draft.Outcome(err), err: err}
}

// operation dates a request and numbers it, and checks the caller's right to make it.
func (b *batch) operation(r *request) (ledger.Operation, error) {
	op := ledger.Operation{ID: b.head.last + 1, Key: r.Key, Kind: r.Kind, At: b.now, Received: b.now, Actor: r.Actor}
	if r.At != nil {
		op.At = *r.At
	}
	if r.NotBefore != 0 { // the desk guessed the time, so keep it within what is possible
		op.NotBefore = min(r.NotBefore, b.now)
		op.At = min(max(op.At, op.NotBefore), b.now)
	}
	op.Day = b.view.Calendar.Day(op.At)
	if r.Lost != nil {
		r.Lost.backdate(&op)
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
