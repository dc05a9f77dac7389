package flow

import (
	"slices"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

// SubmitAsManager submits a draft that only a manager may make. Unless one is signed in, it
// asks for a manager's approval, and shows them the lines beside the draft's description.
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
		form.Fields.Focus = 1 // there is nobody to choose, so start at the PIN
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
