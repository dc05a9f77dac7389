// Package recovery is the time after a restore. An HQ that has gone back knows
// less than its desks, so it listens to them before it decides anything new.
// Package refill takes their work back; this one knows whom to wait for.
package recovery

import (
	"slices"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/running/access"
	"example.com/punchcard/hq-server/internal/running/refill"
	"example.com/punchcard/hq-server/internal/store"
)

// Begin awaits every desk, and suspends the integrations' tokens. If now is zero,
// the wait does not start until [Start] is called.
func Begin(tx *db.Tx, c *ledger.Catalogue, now api.Instant) error {
	state := ledger.Recovery{Open: true, Began: now}
	for _, token := range c.Tokens.All() {
		isDesk := token.Kind == api.DeskToken || token.Kind == api.EnrolmentToken
		if isDesk && !token.Revoked && !hasExpired(token, now) {
			state = state.Awaiting(api.AwaitedDesk{Name: token.Name, Branch: token.Branch})
		}
	}
	// The backup may be from the middle of an earlier recovery.
	forget := db.Statement(`DELETE FROM waiting_refills`)
	return tx.Run(append(access.SuspendIntegrations(c), refill.Progress, forget, store.SaveRecovery(state))...)
}

// Start starts the wait of a recovery that `punchcard restore` began. The time
// before HQ is served does not count, since no desk could report in it.
func Start(tx *db.Tx, c *ledger.Catalogue, now api.Instant) error {
	state := c.Recovery
	if !state.Unstarted() {
		return nil
	}
	state.Began = now
	state.Awaited = slices.DeleteFunc(slices.Clone(state.Awaited), func(desk api.AwaitedDesk) bool {
		return hasExpired(c.Tokens.Get(c.Tokens.ID(desk.Name)), now)
	})
	return tx.Run(save(c, state))
}

// hasExpired reports an enrolment code that has run out, and so is not waited for.
// Any other code that was unused at the backup may be a desk by now.
func hasExpired(token api.Token, now api.Instant) bool {
	return token.Kind == api.EnrolmentToken && token.ExpiresAt <= now
}

// showsNewRestore reports whether losing something that happened at this time means that HQ
// has been restored without knowing it. If it happened before the last recovery began, it
// was lost in that restore, and its desk is merely late.
func showsNewRestore(state ledger.Recovery, lost api.Instant) bool {
	return !state.Unstarted() && lost > state.Began
}

// desksRememberFor is how long an outbox keeps a verdict. After that no desk has anything to give back.
const desksRememberFor = 35 * 24 * time.Hour

// Of says what is left to do after a restore.
func Of(r store.Reading, _ api.Nothing) (api.Recovery, error) {
	left := api.Recovery{Recovering: r.Recovering(r.Now), Awaited: r.AwaitedIn(r.Recovery), Suspended: []api.TokenName{}}
	began := r.Recovery.Began
	if began != 0 && r.Now > began.Add(desksRememberFor) {
		left.Awaited = []api.AwaitedDesk{}
	}
	if left.Recovering {
		left.Until = r.Recovery.Until()
	}
	for _, token := range r.Tokens.All() {
		if token.Suspended && !token.Revoked {
			left.Suspended = append(left.Suspended, token.Name)
		}
	}
	// A refill whose desk has gone for good is never offered again, so its row stays. Old rows are not counted.
	_, err := r.Tx.Get([]any{&left.Waiting}, `SELECT COUNT(*) FROM `+refill.Waiting+` AND since > $1`, r.Now.Add(-api.RefillsWaitFor))
	return left, err
}

// Step carries out the owner's decisions: to go on without some desks, to confirm
// suspended tokens, or to give up on what has not come back.
func Step(e store.Edit, step api.RecoveryStep) (api.Saved, error) {
	for _, name := range step.Without {
		if !e.Recovery.Awaits(name) {
			return api.Saved{}, api.NewProblem(api.UnknownToken, "HQ does not wait for a desk called %q", name)
		}
	}
	// Integrations cannot send anything again until the recovery has ended.
	if step.GiveUp && e.Recovering(e.Op.Received) {
		return api.Saved{}, api.BadField("give_up", "must wait until HQ has heard its desks, or has gone on without them")
	}
	state := e.Recovery
	for _, desk := range e.AwaitedIn(e.Recovery) {
		if slices.Contains(step.Without, desk.Name) {
			desk.Skipped = true
			state = state.Awaiting(desk)
		}
		if step.GiveUp {
			state = state.Excusing(desk.Name)
		}
	}
	if err := e.Tokens.FindAll(step.Confirm); err != nil {
		return api.Saved{}, err
	}
	steps := access.ConfirmTokens(e.Catalogue, step.Confirm)
	if step.GiveUp {
		steps = append(steps, refill.GiveUp)
	}
	steps = append(steps, save(e.Catalogue, state), e.Audit(db.JSON{}, db.JSON{Of: step}))
	return e.Op.Saved(), e.Tx.Run(steps...)
}

// save stores a recovery, and ends it if no desk is left to wait for. Once it has
// ended, enrolling a new desk holds nothing up.
func save(c *ledger.Catalogue, state ledger.Recovery) db.Step {
	if state.Began != 0 && !slices.ContainsFunc(c.AwaitedIn(state), api.AwaitedDesk.HoldsUp) {
		state.Open = false
	}
	return store.SaveRecovery(state)
}
