package access

import (
	"context"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// auditedStaff is how the audit trail shows someone on the staff.
type auditedStaff struct {
	api.Staff
	NewPIN bool `json:"new_pin,omitempty"`
}

// AddStaff adds someone to the staff.
func AddStaff(e store.Edit, form api.StaffForm) (api.Saved, error) {
	if err := e.Staff.Free(form.Code); err != nil {
		return api.Saved{}, err
	}
	return saveStaff(e, ledger.StaffID(e.Op.ID), db.JSON{}, form)
}

// EditStaff changes someone's name, role, branches or PIN.
func EditStaff(e store.Edit, form api.StaffForm) (api.Saved, error) {
	id, err := e.Staff.Find(form.Code)
	if err != nil {
		return api.Saved{}, err
	}
	return saveStaff(e, id, db.JSON{Of: e.Staff.Get(id)}, form)
}

func saveStaff(e store.Edit, id ledger.StaffID, before db.JSON, form api.StaffForm) (api.Saved, error) {
	if err := e.Branches.FindAll(form.Branches); err != nil {
		return api.Saved{}, err
	}
	saved, err := e.Change(before, db.JSON{Of: auditedStaff{Staff: form.Staff, NewPIN: form.PIN != ""}},
		`INSERT INTO staff (id, code, fields) VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET fields = $3`,
		id, form.Code, db.JSON{Of: form.Staff})
	if err != nil {
		return api.Saved{}, err
	}
	if err := e.Tx.Run(stampStaff(int64(id), e.Staff.Get(id), form, e.Op.Received)...); err != nil {
		return api.Saved{}, err
	}
	if form.PIN == "" { // the PIN stays as it is
		return saved, nil
	}
	return saved, setPIN(e.Tx, "staff", int64(id), form.PIN)
}

// SignIn trades a PIN for a session, or for the approval of one request.
func (g *Guard) SignIn(ctx context.Context, desk Caller, request api.SignIn) (api.Session, error) {
	d, err := g.directory(ctx, time.Now())
	if err != nil {
		return api.Session{}, err
	}
	wrong := api.NewProblem(api.WrongPIN, "that is not the PIN of anyone of this name at this branch")
	id := d.Staff.ID(request.Staff)
	now := api.InstantOf(g.Now())
	if d.pins[id] == "" || !canSignIn(d.Staff.Get(id), desk.Token.Branch) {
		return api.Session{}, wrong
	}
	if err := g.tryPIN(ctx, "staff", int64(id), request.PIN, wrong); err != nil {
		return api.Session{}, err
	}
	session := d.session(id, now, desk.Token.Branch)
	if request.Approves != "" {
		session.Approval = session.Sign(request.Approves)
		session.Secret = ""
	}
	return session, nil
}
