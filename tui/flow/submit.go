// Package flow is the life of an operation on screen, which the counter and the
// manager share: signing, saving, its verdict, its receipt, and corrections.
package flow

import (
	"context"
	"slices"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

// Draft makes an operation's key. Nothing is saved until it is submitted.
func Draft[Request, Result any](d *kit.Desk, route api.Route[Request, Result], request Request, who api.Who, name api.Name) outbox.Entry {
	return outbox.Entry{Operation: client.Prepare(route, request), Who: who, Name: name, At: d.Outbox.Now()}
}

// patience is how long the cashier waits for a verdict before being told "queued".
const patience = 1500 * time.Millisecond

// Submit signs a draft, saves it in the outbox, and shows what becomes of it.
func Submit(d *kit.Desk, draft outbox.Entry) {
	draft.Staff = d.Session.Sign(draft.Digest())
	s := &Outcome{Base: kit.Base{Desk: d}, entry: draft, name: draft.Name, phase: saving}
	d.Open(s)
	save := func(context.Context) (struct{}, error) { return struct{}{}, d.Outbox.Add(draft) }
	kit.Background(d, save, func(_ struct{}, err error) {
		if err != nil {
			// Even if the cashier has moved on, they must learn that this did not happen.
			s.phase = notSaved
			d.Insist(s)
			d.Bell()
			return
		}
		s.phase = sending
		s.Refresh()
		if !d.Reachable() || !d.IsOpen(s) {
			s.stopWaiting()
		}
		d.After(patience, s.stopWaiting)
	})
}

// SubmitAsManager submits a draft that takes a manager's right, asking one to
// approve it unless one is signed in. The lines add to what that one is shown.
func SubmitAsManager(d *kit.Desk, draft outbox.Entry, lines ...string) {
	if d.IsManager() {
		Submit(d, draft)
	} else {
		approveDraft(d, draft, lines)
	}
}

func approveDraft(d *kit.Desk, draft outbox.Entry, lines []string) {
	lines = slices.Concat([]string{kit.Join(string(draft.Name), string(draft.Card))}, lines, Describe(d, draft))
	Approve(d, draft.Operation, lines, func(approved client.Operation) {
		draft.Operation = approved
		Submit(d, draft)
	})
}

// Approve has a manager type their PIN for one operation.
func Approve(d *kit.Desk, op client.Operation, lines []string, then func(client.Operation)) {
	managers := kit.Codes(d.Staff(api.Manager))
	if len(managers) == 0 {
		d.Notice = d.T("approve.nobody")
		return
	}
	request := api.SignIn{Approves: op.Digest()}
	pin := kit.Secret(d.T("field.pin"), 12)
	who := kit.ChoiceField(d.T("role.manager"), &request.Staff, managers, d.StaffName)
	form := d.NewForm(d.T("approve.title"), d.T("approve.verb"), who, pin)
	form.Lines = lines
	if len(managers) == 1 {
		form.Fields.Focus = 1
	}
	form.Submit = func() {
		CheckPIN(form, pin, request, func(session api.Session) {
			op.Approver = session.Approval
			then(op)
		})
	}
	d.Open(form)
}

// CheckPIN asks HQ, and closes the form if the PIN is right. The PIN is wiped either way.
func CheckPIN(form *kit.Form, pin *kit.Field, request api.SignIn, then func(api.Session)) {
	request.PIN = api.PIN(pin.Value())
	pin.Suggest("")
	if !request.PIN.Valid() {
		form.Reject(pin, form.T("error.pin"))
		return
	}
	kit.Ask(form.Desk, kit.Patiently, api.SignIns, request, Await(form, then))
}
