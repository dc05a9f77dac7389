package access

import (
	"context"
	"time"

	"golang.org/x/crypto/bcrypt"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/catalogue"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// After freeTries wrong PINs in a row, there is one more try each lockFor.
const (
	freeTries = 5
	lockFor   = 15 * time.Minute
)

// staffChange is how the audit trail shows someone on the staff.
type staffChange struct {
	api.Staff
	NewPIN bool `json:"new_pin,omitempty"`
}

// AddStaff adds someone to the staff.
func AddStaff(e catalogue.Edit, form api.StaffForm) (api.Saved, error) {
	if err := e.Staff.Free(form.Code); err != nil {
		return api.Saved{}, err
	}
	return saveStaff(e, ledger.StaffID(e.Op.ID), db.JSON{}, form)
}

// EditStaff changes someone's name, role, branches or PIN.
func EditStaff(e catalogue.Edit, form api.StaffForm) (api.Saved, error) {
	id, err := e.Staff.Find(form.Code)
	if err != nil {
		return api.Saved{}, err
	}
	return saveStaff(e, id, db.JSON{Of: e.Staff.Get(id)}, form)
}

func saveStaff(e catalogue.Edit, id ledger.StaffID, before db.JSON, form api.StaffForm) (api.Saved, error) {
	for _, branch := range form.Branches {
		if _, err := e.Branches.Find(branch); err != nil {
			return api.Saved{}, err
		}
	}
	saved, err := e.Change(before, db.JSON{Of: staffChange{form.Staff, form.PIN != ""}},
		`INSERT INTO staff (id, code, fields) VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET fields = $3`,
		id, form.Code, db.JSON{Of: form.Staff})
	if err != nil || form.PIN == "" {
		return saved, err
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(form.PIN), bcrypt.DefaultCost)
	if err != nil {
		return saved, err
	}
	return saved, e.Tx.Exec(`UPDATE staff SET pin_hash = $2, failures = 0, locked_until = 0 WHERE id = $1`, id, string(hash))
}

// SignIn trades a PIN for a session, or for the approval of one request.
func (g *Guard) SignIn(ctx context.Context, desk Caller, request api.SignIn) (api.Session, error) {
	d, err := g.directory(ctx, time.Now())
	if err != nil {
		return api.Session{}, err
	}
	wrong := api.NewProblem(api.WrongPIN, "that is not the PIN of anyone of this name at this branch")
	id, now := d.Staff.ID(request.Staff), api.InstantOf(g.Now())
	if d.pins[id] == "" || !canSignIn(d.Staff.Get(id), desk.Token.Branch) {
		return api.Session{}, wrong
	}
	if err := g.DB.Write(ctx, func(tx *db.Tx) error { return countTry(tx, id, now) }); err != nil {
		return api.Session{}, err
	}
	if bcrypt.CompareHashAndPassword([]byte(d.pins[id]), []byte(request.PIN)) != nil {
		return api.Session{}, wrong
	}
	session := d.session(id, now, desk.Token.Branch)
	if request.Approves != "" {
		session.Approval, session.Secret = session.Sign(request.Approves), ""
	}
	return session, g.DB.Write(ctx, func(tx *db.Tx) error {
		return tx.Exec(`UPDATE staff SET failures = 0, locked_until = 0 WHERE id = $1`, id)
	})
}

// countTry counts a try as wrong before it is checked, so that guesses sent all
// at once, to any number of HQ processes, cannot outrun the lock-out.
func countTry(tx *db.Tx, id ledger.StaffID, now api.Instant) error {
	var failures int
	var lockedUntil api.Instant
	if _, err := tx.Get([]any{&failures, &lockedUntil}, `SELECT failures, locked_until FROM staff WHERE id = $1`, id); err != nil {
		return err
	}
	if now < lockedUntil {
		return api.NewProblem(api.LockedOut, "too many wrong PINs: wait 15 minutes, or ask the owner for a new one")
	}
	if failures++; failures >= freeTries {
		lockedUntil = now.Add(lockFor)
	}
	return tx.Exec(`UPDATE staff SET failures = $2, locked_until = $3 WHERE id = $1`, id, failures, lockedUntil)
}
