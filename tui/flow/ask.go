package flow

import (
	"cmp"
	"context"
	"encoding/json"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

// Await keeps a form from being submitted again, and returns the function to give HQ's
// answer to. That shows the problem in the form, or else closes the form and calls then.
func Await[Result any](form *kit.Form, then func(Result)) func(Result, error) {
	form.Wait()
	return func(result Result, err error) {
		switch {
		case err != nil:
			form.Reject(nil, form.Explain(err))
		case form.Top() != form: // a menu was opened over it, so it only stops waiting
			form.Reject(nil, "")
		default:
			form.Back()
			then(result)
		}
	}
}

// Direct sends an operation straight to HQ, once, without queueing it. It is for an operation
// that moves no value, and that must not be stored on the disk (a PIN) or be delivered
// later (a change to the catalogue).
func Direct[Result any](d *kit.Desk, op client.Operation, then func(Result, error)) {
	op.Staff = d.Session.Sign(op.Digest())
	hq := d.Outbox.Client()
	kit.Background(d, func(ctx context.Context) (result Result, err error) {
		ctx, stop := context.WithTimeout(ctx, kit.Patiently)
		defer stop()
		verdict, err := hq.Send(ctx, op)
		if refusal := verdict.Refusal(); refusal != nil {
			return result, refusal
		}
		if err != nil {
			return result, err
		}
		if handlers[op.Kind].keepCopy {
			_ = d.Outbox.Keep(op, verdict) // HQ has accepted it, even if this copy cannot be stored
		}
		err = json.Unmarshal(verdict.Body, &result)
		return result, err
	}, then)
}

// AskReason opens a form with one field, for a reason.
func AskReason(d *kit.Desk, title string, lines []string, then func(api.Name)) {
	var reason api.Name
	d.Fill(title, lines, func() { then(reason) }, d.ReasonField(&reason))
}

// AskCard looks a card up at HQ, so that its holder's name is seen before anything is done.
func AskCard(d *kit.Desk, title string, lines []string, number api.CardNumber, then func(api.Card)) {
	form := d.NewForm(title, d.T("key.next"), d.CardField(d.T("field.card"), &number))
	form.Lines = lines
	form.Submit = func() { kit.Ask(d, kit.Patiently, api.GetCard, api.CardQuery{Number: number}, Await(form, then)) }
	d.Open(form)
}

// MethodField chooses among [api.Methods].
func MethodField(d *kit.Desk, into *api.Method) *kit.Field {
	return kit.ChoiceField(d.T("field.method"), into, api.Methods, d.MethodName)
}

// SellerField chooses who is credited with a sale, if it is not the cashier.
func SellerField(d *kit.Desk, into *api.StaffCode) *kit.Field {
	others := kit.Where(kit.Codes(d.Staff(api.Performer)), func(code api.StaffCode) bool { return code != d.Session.Staff.Code })
	return kit.ChoiceField(d.T("field.seller"), into, append([]api.StaffCode{""}, others...), func(code api.StaffCode) string {
		return cmp.Or(d.StaffName(code), string(d.Session.Staff.Name), "-")
	}).Aside().Only(len(others) > 0)
}

// Holder is a member's name and card on one line, or the word for a walk-in.
func Holder(d *kit.Desk, card api.Card) string {
	return cmp.Or(kit.Join(string(card.Name), string(card.Number)), d.T("till.walk_in"))
}
