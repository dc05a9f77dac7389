package access

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// Announce records the address that enrolment codes carry.
func Announce(tx *db.Tx, address api.Address) error {
	return tx.Exec(`UPDATE secrets SET address = $1`, db.JSON{Of: address})
}

// AddEnrolment makes a one-time code that tells a desk all it needs.
func AddEnrolment(e store.Edit, request api.NewEnrolment) (api.Issued, error) {
	var address api.Address
	if _, err := e.Tx.Get([]any{&db.JSON{Of: &address}}, `SELECT address FROM secrets WHERE id = 1`); err != nil {
		return api.Issued{}, err
	}
	if address.URL == "" {
		return api.Issued{}, api.NewProblem(api.Invalid, "start `punchcard serve` first: the code carries its address")
	}
	name := request.Name
	if name == "" {
		name = freeDeskName(e.Catalogue, request.Branch)
	}
	enrolsAgain := isDesk(e.Tokens.Get(e.Tokens.ID(name)))
	if !enrolsAgain {
		if err := e.Tokens.Free(name); err != nil {
			return api.Issued{}, err
		}
	}
	expiry := e.Op.Received.Add(time.Duration(cmp.Or(request.Hours, 24)) * time.Hour)
	issued, err := issue(e, api.Token{Name: name, Kind: api.EnrolmentToken, Branch: request.Branch, ExpiresAt: expiry})
	if err != nil {
		return api.Issued{}, err
	}
	issued.Secret = api.Credentials{Address: address, Token: issued.Secret}.Code()
	return issued, awaitEnrolled(e, api.AwaitedDesk{Name: name, Branch: request.Branch})
}

// freeDeskName is the first of east-1, east-2 and so on that no desk has.
func freeDeskName(c *ledger.Catalogue, branch api.BranchCode) api.TokenName {
	for n := 1; ; n++ {
		name := api.TokenName(fmt.Sprintf("%.58s-%d", branch, n))
		// After a restore, an awaited name is that of a desk which the ledger has lost.
		if c.Tokens.ID(name) == 0 && !c.Recovery.Awaits(name) {
			return name
		}
	}
}

// Enrol turns the caller's enrolment code into a desk's token.
func Enrol(e store.Edit, request api.Enrol) (api.Issued, error) {
	// The guard's answer may be a second old. This one is under the ledger's lock.
	code := e.Tokens.Get(e.Op.Token)
	if code.Kind != api.EnrolmentToken || code.Revoked {
		return api.Issued{}, api.NewProblem(api.Unauthorized, "this enrolment code has been used")
	}
	if err := refuseOtherChain(e, request); err != nil {
		return api.Issued{}, err
	}
	if request.QueuedAt != "" && request.QueuedAt != code.Branch {
		return api.Issued{}, api.NewProblem(
			api.WrongBranch, "this desk still holds operations of %q, and the code is for %q", request.QueuedAt,
			code.Branch,
		)
	}
	if err := e.Tx.Exec(`DELETE FROM desks WHERE token_id = $1`, e.Op.Token); err != nil {
		return api.Issued{}, err
	}
	if err := awaitReturning(e, request.Was, api.AwaitedDesk{Name: code.Name, Branch: code.Branch}); err != nil {
		return api.Issued{}, err
	}
	return issue(e, api.Token{Name: code.Name, Kind: api.DeskToken, Branch: code.Branch})
}

// refuseOtherChain keeps one chain's operations from being sent to another.
func refuseOtherChain(e store.Edit, request api.Enrol) error {
	ours, err := isOfThisChain(e, request)
	if err != nil {
		return err
	}
	if !ours {
		return api.NewProblem(api.WrongChain, "this desk holds operations of another chain")
	}
	return nil
}

// isOfThisChain reports whether a desk's outbox belongs to this chain. One that was never told
// its chain does if HQ has heard of that outbox, or has an operation that it sent. After
// a restore HQ may have lost both, and must trust the desk.
func isOfThisChain(e store.Edit, request api.Enrol) (bool, error) {
	if request.Chain != "" {
		return request.Chain == e.ID(), nil
	}
	restored := e.Recovery.Open || e.Recovery.Began != 0
	if request.Outbox == "" || restored {
		return true, nil
	}
	return e.Tx.Exists(`SELECT 1 FROM desks WHERE check_in LIKE $1 UNION ALL SELECT 1 FROM operations WHERE key = $2`,
		"%"+request.Outbox+"%", request.Decided)
}

// A contact is a desk's last check-in.
type contact struct {
	token ledger.TokenID
	api.CheckIn
	at    api.Instant
	alarm api.Alarm
}

const contacts = `SELECT token_id, check_in, last_contact, alarm FROM desks`

func (c *contact) fields() []any { return []any{&c.token, &db.JSON{Of: &c.CheckIn}, &c.at, &c.alarm} }

func (c *contact) describe(token api.Token) api.Desk {
	return api.Desk{
		Token: token, LastContact: c.at, Queued: c.Queued, Version: c.Version, ClockOffset: int64(c.Clock - c.at),
		Alarm: c.alarm,
	}
}

// CheckIn records a desk's state, and notices an outbox that is not the one it had.
func (g *Guard) CheckIn(ctx context.Context, desk Caller, report api.CheckIn) (api.Desk, error) {
	now := contact{token: desk.Actor.Token, CheckIn: report, at: api.InstantOf(g.Now())}
	err := g.DB.Write(ctx, func(tx *db.Tx) error {
		last := contact{CheckIn: report} // a desk's first check-in is compared with itself
		if _, err := tx.Get(last.fields(), contacts+` WHERE token_id = $1`, now.token); err != nil {
			return err
		}
		now.alarm = cmp.Or(last.alarm, alarmOf(last.CheckIn, report))
		return tx.Exec(`INSERT INTO desks VALUES ($1, $2, $3, $4)
			ON CONFLICT (token_id) DO UPDATE SET check_in = $2, last_contact = $3, alarm = $4`,
			now.token, db.JSON{Of: report}, now.at, now.alarm)
	})
	if err != nil {
		return api.Desk{}, fmt.Errorf("storing a check-in: %w", err)
	}
	return now.describe(desk.Token), nil
}

// alarmOf compares a desk's check-in with its last. An outbox counts how often it has been
// opened, so a lower count means that an old file was put back, and the same count
// with another run's id means that two copies are in use.
func alarmOf(last, now api.CheckIn) api.Alarm {
	switch {
	case now.Damaged:
		return api.OutboxDamaged
	case now.Outbox != last.Outbox:
		return api.OutboxReset
	case now.Run < last.Run, now.Run == last.Run && now.RunID != last.RunID:
		return api.OutboxCopied
	default:
		return ""
	}
}

// Desks lists the desks of the branches within the reader's reach.
func Desks(r store.Reading, _ api.Nothing) (api.Page[api.Desk], error) {
	all, err := db.All(r.Tx, (*contact).fields, contacts)
	if err != nil {
		return api.Page[api.Desk]{}, err
	}
	last := map[ledger.TokenID]contact{}
	for _, c := range all {
		last[c.token] = c
	}
	page := api.Page[api.Desk]{Items: []api.Desk{}}
	for _, token := range r.Tokens.All() {
		if isDesk(token) && r.Actor.Reaches(r.Branches.ID(token.Branch)) {
			c := last[r.Tokens.ID(token.Name)]
			page.Items = append(page.Items, c.describe(token))
		}
	}
	return page, nil
}
