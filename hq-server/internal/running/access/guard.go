package access

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// trustFor bounds how long another process's revocation can go unnoticed.
const trustFor = time.Second

// A Guard identifies callers, nearly always from memory.
type Guard struct {
	DB    *db.DB
	Cache *store.Cache
	Now   func() time.Time

	known      atomic.Pointer[directory]
	refreshing sync.Mutex
	edits      atomic.Int64
}

// Edited tells the guard that this process may have changed a token or a PIN. The next
// request then reads them again, without waiting for [trustFor] to pass.
func (g *Guard) Edited() { g.edits.Add(1) }

// A directory is one edition of the catalogue, with its secrets.
type directory struct {
	*ledger.Catalogue
	checked  time.Time
	edits    int64                     // the guard's count of edits, just before it was checked
	tokens   map[string]ledger.TokenID // by hash
	pins     map[ledger.StaffID]string // their hashes
	sessions api.Secret                // from which each session's secret is derived
}

// directory returns the one in memory if it was checked against the database after
// since. Otherwise it checks now.
func (g *Guard) directory(ctx context.Context, since time.Time) (*directory, error) {
	fresh := func(d *directory) bool {
		return d != nil && d.checked.After(since) && d.edits == g.edits.Load()
	}
	last := g.known.Load()
	if fresh(last) {
		return last, nil
	}
	g.refreshing.Lock()
	defer g.refreshing.Unlock()
	last = g.known.Load() // another request may have refreshed it while this one waited
	if fresh(last) {
		return last, nil
	}
	next := &directory{checked: time.Now(), edits: g.edits.Load()}
	err := g.DB.Read(ctx, func(tx *db.Tx) (err error) {
		next.Catalogue, err = g.Cache.Current(tx)
		if err != nil {
			return err
		}
		if last != nil && last.Edition == next.Edition {
			next.tokens = last.tokens
			next.pins = last.pins
			next.sessions = last.sessions
			return nil
		}
		next.tokens = map[string]ledger.TokenID{}
		next.pins = map[ledger.StaffID]string{}
		return tx.Run(
			readMap(next.tokens, `SELECT hash, id FROM tokens`),
			readMap(next.pins, `SELECT id, pin_hash FROM staff`),
			db.Query(func(row db.Row) error { return row.Scan(&next.sessions) }, `SELECT sessions FROM secrets`),
		)
	})
	if err != nil {
		return nil, fmt.Errorf("reading the tokens and the staff: %w", err)
	}
	g.known.Store(next)
	return next, nil
}

// readMap is a step that fills a map from a query of two columns.
func readMap[Key comparable, Value any](into map[Key]Value, sql string) db.Step {
	return db.Query(func(row db.Row) error {
		var key Key
		var value Value
		if err := row.Scan(&key, &value); err != nil {
			return err
		}
		into[key] = value
		return nil
	}, sql)
}

// A Caller is the holder of a valid token.
type Caller struct {
	ledger.Actor
	Token api.Token
	known *directory
}

// Catalogue is the edition in which the caller's token was found.
func (c Caller) Catalogue() *ledger.Catalogue { return c.known.Catalogue }

// Operator is whoever runs a command on the database itself. They could change
// any row by hand, so they need no token.
func Operator() Caller {
	return Caller{Actor: ledger.Actor{Source: api.FromIntegration, Rights: RightsOf(api.Owner)}}
}

// Authenticate finds the holder of a bearer token. If insist is set, a token
// that this process does not know is looked for in the database.
func (g *Guard) Authenticate(ctx context.Context, secret api.Secret, insist bool) (Caller, error) {
	asked := time.Now()
	hash := hashOf(secret)
	d, err := g.directory(ctx, asked.Add(-trustFor))
	if err != nil {
		return Caller{}, err
	}
	if d.tokens[hash] == 0 && insist {
		d, err = g.directory(ctx, asked)
		if err != nil {
			return Caller{}, err
		}
	}
	id := d.tokens[hash]
	token := d.Tokens.Get(id)
	if id == 0 || token.Revoked || (token.ExpiresAt != 0 && token.ExpiresAt < api.InstantOf(g.Now())) {
		return Caller{}, api.NewProblem(api.Unauthorized, "this needs a valid token, as Authorization: Bearer TOKEN")
	}
	if token.Suspended {
		return Caller{}, api.NewProblem(
			api.Suspended,
			"HQ was restored, and the owner has yet to confirm this token; send the same request again",
		)
	}
	actor := ledger.Actor{Source: api.FromIntegration, Token: id, Rights: rightsOfToken(token), Home: d.Branches.ID(token.Branch)}
	if actor.Home != 0 {
		actor.Branches = []ledger.BranchID{actor.Home}
	}
	if token.Kind == api.DeskToken {
		actor.Source = api.FromDesk
		actor.Unverified = true
	}
	return Caller{Actor: actor, Token: token, known: d}, nil
}

func hashOf(secret api.Secret) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Signed is a request from a desk and the signatures that came with it.
type Signed struct {
	Request         api.Digest
	At              api.Instant
	Staff, Approver api.Signature
}

// AtDesk adds the rights of whoever signed a desk's request. A signature that
// does not hold is no fault: it leaves a cashier's rights, so that what the
// desk accepted still goes through after a PIN has changed or someone has left.
func (g *Guard) AtDesk(ctx context.Context, desk Caller, signed Signed) (ledger.Actor, error) {
	actor := desk.Actor
	d := desk.known
	verify := func(signature api.Signature) (ledger.StaffID, bool) {
		return d.verify(signature, signed, desk.Token.Branch)
	}
	doubted := func(signature api.Signature) bool {
		_, since := signature.Claims()
		_, holds := verify(signature)
		return since != 0 && !holds
	}
	// A signature that fails may be from a PIN that another process has just set.
	if doubted(signed.Staff) || doubted(signed.Approver) {
		var err error
		d, err = g.directory(ctx, time.Now())
		if err != nil {
			return actor, err
		}
	}
	staff, verified := verify(signed.Staff)
	actor.Staff = staff
	actor.Unverified = !verified
	if verified {
		d.addRightsOf(&actor, staff)
	}
	approver, approved := verify(signed.Approver)
	if approved {
		actor.Approver = approver
		d.addRightsOf(&actor, approver)
	}
	return actor, nil
}

// verify says whose a signature claims to be, and whether it holds for this request at this branch.
func (d *directory) verify(signature api.Signature, signed Signed, branch api.BranchCode) (ledger.StaffID, bool) {
	code, since := signature.Claims()
	id := d.Staff.ID(code)
	if d.pins[id] == "" || !canSignIn(d.Staff.Get(id), branch) || signed.At > since.Add(api.SessionFor) {
		return id, false
	}
	expected := d.session(id, since, branch).Sign(signed.Request)
	return id, subtle.ConstantTimeCompare([]byte(expected), []byte(signature)) == 1
}

// session needs no row: any HQ process can derive its secret again, until the
// PIN changes. It holds at any desk of the branch, so it survives enrolling again.
func (d *directory) session(id ledger.StaffID, since api.Instant, branch api.BranchCode) api.Session {
	secret := d.sessions.Derive(fmt.Sprintln(id, since, branch, d.pins[id]))
	return api.Session{Staff: d.Staff.Get(id), Since: since, Secret: secret}
}

func canSignIn(person api.Staff, branch api.BranchCode) bool {
	return person.WorksAt(branch) && person.Role.AtLeast(api.Cashier)
}

// addRightsOf gives an actor the rights and the branches of someone on the staff.
func (d *directory) addRightsOf(actor *ledger.Actor, id ledger.StaffID) {
	person := d.Staff.Get(id)
	actor.Rights |= RightsOf(person.Role)
	switch {
	case person.Role == api.Owner:
		actor.Branches = nil
	case person.Role == api.Manager && actor.Branches != nil:
		for _, branch := range person.Branches {
			actor.Branches = append(actor.Branches, d.Branches.ID(branch))
		}
	}
}

// Pulse answers from memory, so desks can ask often.
func (g *Guard) Pulse(_ context.Context, desk Caller, _ api.Nothing) (api.Pulse, error) {
	now := api.InstantOf(g.Now())
	chain := desk.Catalogue()
	today := chain.Calendar.Day(now)
	return api.Pulse{
		Now: now, Today: today, DayEnds: chain.Calendar.End(today),
		Edition: chain.Edition, Chain: chain.ID(), Recovering: chain.Recovering(now),
	}, nil
}
