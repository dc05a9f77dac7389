package counter

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/reader"
)

// newMember ends on the new member's page, where their first pack is sold.
func newMember(d *kit.Desk, number api.CardNumber) {
	name, phone, card := kit.Text(d.T("field.name"), api.MaxName/2), kit.Text(d.T("field.phone"), 24), kit.Text(d.T("field.card"), api.MaxNumber)
	card.Suggest(string(number)).TakesCard = true
	form := d.NewForm(d.T("member.new"), d.T("member.add"), name, phone, card)
	form.Lines = []string{d.T("member.how")}
	form.Submit = func() {
		typed := reader.Decode(card.Value())
		member := api.NewMember{Card: typed.Card, Name: api.Name(name.Value()), Phone: api.Phone(phone.Value())}
		switch {
		case member.Name == "":
			form.Reject(name, d.T("error.name"))
		case !member.Phone.Valid():
			form.Reject(phone, d.T("error.phone"))
		case card.Value() != "" && typed.Fault != "":
			form.Reject(card.Suggest(""), d.T("error.card"))
		default:
			draft := flow.Draft(d, api.Members, member, api.Who{Card: member.Card}, member.Name)
			draft.Member = draft.Key
			d.Back()
			openMember(d, api.Card{Member: draft.Key, Number: member.Card, Name: member.Name, Phone: member.Phone.Masked()})
			flow.Submit(d, draft)
		}
	}
	d.Open(form)
}
