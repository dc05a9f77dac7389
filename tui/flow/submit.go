// Package flow is the life of an operation on screen, which the counter and the
// manager share: signing, saving, its verdict, its receipt, and corrections.
package flow

import (
	"context"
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
	d.Pause()
	kit.Background(d, func(context.Context) (struct{}, error) { return struct{}{}, d.Outbox.Add(draft) }, func(_ struct{}, err error) {
		if err != nil {
			// Even if the cashier has moved on, they must learn that this did not happen.
			if s.phase = notSaved; !d.IsOpen(s) {
				d.Open(s)
			}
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
// approve it unless one is signed in.
func SubmitAsManager(d *kit.Desk, draft outbox.Entry) {
	if d.IsManager() {
		Submit(d, draft)
	} else {
		approve(d, draft)
	}
}

func approve(d *kit.Desk, draft outbox.Entry) {
	managers := d.Staff(api.Manager)
	if len(managers) == 0 {
		d.Notice = d.T("approve.nobody")
		return
	}
	who, pin := &kit.Field{Label: d.T("role.manager")}, kit.Secret(d.T("field.pin"), 12)
	for _, manager := range managers {
		who.Choices = append(who.Choices, string(manager.Name))
	}
	form := d.NewForm(d.T("approve.title"), d.T("approve.verb"), who, pin)
	form.Lines = append([]string{kit.Join(string(draft.Name), string(draft.Card))}, Describe(d, draft)...)
	if len(managers) == 1 {
		form.Fields.Focus = 1
	}
	form.Submit = func() {
		CheckPIN(form, pin, api.SignIn{Staff: managers[who.Chosen].Code, Approves: draft.Digest()}, func(session api.Session) {
			draft.Approver = session.Approval
			Submit(d, draft)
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
	form.Wait()
	kit.Ask(form.Desk, kit.Patiently, api.SignIns, request, func(session api.Session, err error) {
		if err != nil {
			form.Reject(pin, form.Explain(err))
		} else if form.Top() == form {
			form.Back()
			then(session)
		}
	})
}

// AskReason asks why, and will not take nothing for an answer.
func AskReason(d *kit.Desk, title string, lines []string, then func(api.Name)) {
	reason := kit.Text(d.T("field.reason"), api.MaxName/2)
	form := d.NewForm(title, d.T("key.confirm"), reason)
	form.Lines = lines
	form.Submit = func() {
		if reason.Value() == "" {
			form.Reject(reason, d.T("error.reason"))
			return
		}
		d.Back()
		then(api.Name(reason.Value()))
	}
	d.Open(form)
}

// MethodField chooses among [api.Methods].
func MethodField(d *kit.Desk) *kit.Field {
	field := &kit.Field{Label: d.T("field.method")}
	for _, method := range api.Methods {
		field.Choices = append(field.Choices, d.T("pay."+string(method)))
	}
	return field
}
