package access

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/crypto/bcrypt"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// After freeTries wrong PINs in a row, there is one more try each lockFor.
const (
	freeTries = 5
	lockFor   = 15 * time.Minute
)

// PINCost is how much work a PIN's hash takes. Only tests lower it, since they sign in thousands of times.
var PINCost = bcrypt.DefaultCost

// setPIN sets a PIN in the table "staff" or "members". The empty PIN removes it.
func setPIN(tx *db.Tx, table string, id int64, pin api.PIN) (err error) {
	var hash []byte
	if pin != "" {
		hash, err = bcrypt.GenerateFromPassword([]byte(pin), PINCost)
		if err != nil {
			return fmt.Errorf("hashing a PIN: %w", err)
		}
	}
	return tx.Exec(`UPDATE `+table+` SET pin_hash = $2, failures = 0, locked_until = 0 WHERE id = $1`, id, string(hash))
}

// tryPIN counts a try as wrong before it is checked, so that guesses sent all at
// once, to any number of HQ processes, cannot outrun the lock-out.
func (g *Guard) tryPIN(ctx context.Context, table string, id int64, pin api.PIN, wrong error) error {
	var hash string
	err := g.DB.Write(ctx, func(tx *db.Tx) error {
		var failures int
		var lockedUntil api.Instant
		_, err := tx.Get([]any{&hash, &failures, &lockedUntil}, `SELECT pin_hash, failures, locked_until FROM `+table+` WHERE id = $1`, id)
		if err != nil {
			return err
		}
		now := api.InstantOf(g.Now())
		if now < lockedUntil {
			return api.NewProblem(api.LockedOut, "too many wrong PINs: wait 15 minutes, or have a new one set")
		}
		failures++
		if failures >= freeTries {
			lockedUntil = now.Add(lockFor)
		}
		return tx.Exec(`UPDATE `+table+` SET failures = $2, locked_until = $3 WHERE id = $1`, id, failures, lockedUntil)
	})
	if err != nil {
		return err
	}
	if bcrypt.CompareHashAndPassword([]byte(hash), []byte(pin)) != nil {
		return wrong
	}
	return g.DB.Write(ctx, func(tx *db.Tx) error {
		return tx.Exec(`UPDATE `+table+` SET failures = 0, locked_until = 0 WHERE id = $1`, id)
	})
}

// SetMemberPIN sets or removes the PIN that guards a member's money.
func SetMemberPIN(e store.Edit, request api.MemberPIN) (api.Saved, error) {
	member, err := store.HolderOf(e.Tx, request.Card)
	if err != nil {
		return api.Saved{}, err
	}
	switch {
	case member.ID == 0 || member.Blocked != 0:
		return api.Saved{}, api.NewProblem(api.UnknownCard, "no member has this card, or it is blocked")
	case member.HasPIN && !e.Op.May(ledger.MayAdjust):
		return api.Saved{}, api.NewProblem(api.NeedsManager, "only a manager can change or remove a member's PIN")
	}
	e.Tx.Finally(db.Statement(`UPDATE members SET version = $2 WHERE id = $1`, member.ID, e.Op.ID))
	return e.Op.Saved(), setPIN(e.Tx, "members", int64(member.ID), request.PIN)
}

// Consent trades a member's PIN for their consent to one operation. An unknown
// card gets the same answer as a wrong PIN.
func (g *Guard) Consent(ctx context.Context, _ Caller, request api.AskConsent) (api.Consented, error) {
	var current *ledger.Catalogue
	var member store.Holder
	err := g.DB.Read(ctx, func(tx *db.Tx) (err error) {
		current, err = g.Cache.Current(tx)
		if err != nil {
			return err
		}
		member, err = store.HolderOf(tx, request.Card)
		return err
	})
	if err != nil {
		return api.Consented{}, err
	}
	wrong := api.NewProblem(api.WrongPIN, "that is not the PIN of this card")
	if !member.HasPIN || member.Blocked != 0 {
		return api.Consented{}, wrong
	}
	if err := g.tryPIN(ctx, "members", int64(member.ID), request.PIN, wrong); err != nil {
		return api.Consented{}, err
	}
	return api.Consented{Consent: current.ConsentTo(request.Operation, request.Card)}, nil
}
