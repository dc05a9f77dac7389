package access

import (
	"context"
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

// setPIN is for the staff and the members tables. The empty PIN is none.
func setPIN(tx *db.Tx, table string, id int64, pin api.PIN) (err error) {
	var hash []byte
	if pin != "" {
		hash, err = bcrypt.GenerateFromPassword([]byte(pin), PINCost)
		if err != nil {
			return err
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
		if _, err := tx.Get(
			[]any{&hash, &failures, &lockedUntil}, `SELECT pin_hash, failures, locked_until FROM `+table+` WHERE id = $1`, id,
		); err != nil {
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

func holderOf(tx *db.Tx, card api.CardNumber) (member ledger.Member, err error) {
	_, err = tx.Get([]any{&member.ID, &member.HasPIN},
		`SELECT id, pin_hash <> '' FROM cards JOIN members ON id = member_id WHERE folded = $1 AND blocked = 0`, card.Folded())
	return member, err
}

// SetMemberPIN sets or removes the PIN that guards a member's money.
func SetMemberPIN(e store.Edit, request api.MemberPIN) (api.Saved, error) {
	member, err := holderOf(e.Tx, request.Card)
	switch {
	case err != nil:
		return api.Saved{}, err
	case member.ID == 0:
		return api.Saved{}, api.NewProblem(api.UnknownCard, "no member has this card, or it is blocked")
	case member.HasPIN && !e.Op.May(ledger.MayAdjust):
		return api.Saved{}, api.NewProblem(api.NeedsManager, "only a manager can change or remove a member's PIN")
	}
	e.Tx.Finally(db.Statement(`UPDATE members SET version = $2 WHERE id = $1`, member.ID, e.Op.ID))
	return e.Op.Saved(), setPIN(e.Tx, "members", int64(member.ID), request.PIN)
}

// Consent trades a member's PIN for their consent to one operation. An unknown
// card gets the same answer as a wrong PIN.
func (g *Guard) Consent(ctx context.Context, _ Caller, request api.AskConsent) (result api.Consented, err error) {
	var member ledger.Member
	wrong := api.NewProblem(api.WrongPIN, "that is not the PIN of this card")
	err = g.DB.Read(ctx, func(tx *db.Tx) error {
		current, err := g.Cache.Current(tx)
		if err != nil {
			return err
		}
		result.Consent = current.ConsentTo(request.Operation, request.Card)
		member, err = holderOf(tx, request.Card)
		if err == nil && !member.HasPIN {
			return wrong
		}
		return err
	})
	if err == nil {
		err = g.tryPIN(ctx, "members", int64(member.ID), request.PIN, wrong)
	}
	if err != nil {
		return api.Consented{}, err
	}
	return result, nil
}
