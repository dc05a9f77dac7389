package counter

import (
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/reader"
)

// newMember ends on the new member's page, where their first pack is sold.
func newMember(d *kit.Desk, number api.CardNumber) {
	name := kit.Text(d.T("field.name"), api.MaxName/2)
	phone := kit.Text(d.T("field.phone"), 24).Numeric()
	card := kit.Text(d.T("field.card"), api.MaxNumber)
	card.Suggest(string(number))
	card.TakesCard = true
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
			joinUnlessCardIsTaken(form, card, member)
		}
	}
	d.Open(form)
}

// joinUnlessCardIsTaken checks the desk's own records. If the desk is offline, HQ's refusal
// would come only after the member had paid for a pack.
func joinUnlessCardIsTaken(form *kit.Form, card *kit.Field, member api.NewMember) {
	d := form.Desk
	form.Wait()
	kit.Lookup(d, func() bool { return d.KnowsCard(member.Card) }, func(known bool) {
		_, queued := queuedCard(d, member.Card)
		if known || queued {
			form.Reject(card, d.T("code.card_taken"))
		} else if d.Top() == form {
			d.Back()
			join(d, member)
		}
	})
}

func join(d *kit.Desk, member api.NewMember) {
	draft := flow.Draft(d, api.Members, member, api.Who{Card: member.Card}, member.Name)
	draft.Member = draft.Key
	page := openMember(d, api.Card{Member: draft.Key, Number: member.Card, Name: member.Name, Phone: member.Phone.Masked()})
	page.arrivals = 1 // the outcome covers the page, so its first showing counts as a return to it
	flow.Submit(d, draft)
}

// queuedMembers finds the new members whom HQ has not had yet, by card, name or phone.
func queuedMembers(d *kit.Desk, text string) (found []api.Card) {
	for _, entry := range d.Outbox.Entries() {
		if entry.State != outbox.Queued {
			continue
		}
		member, _, isNewMember := outbox.Read(*entry, api.Members)
		if !isNewMember {
			continue
		}
		sameCard := entry.About(api.Who{Card: api.CardNumber(text)})
		nameAndPhone := strings.ToLower(string(member.Name)) + " " + member.Phone.Digits()
		if sameCard || strings.Contains(nameAndPhone, strings.ToLower(text)) {
			found = append(found, api.Card{Member: entry.Key, Number: member.Card, Name: member.Name, Phone: member.Phone.Masked()})
		}
	}
	return found
}

func queuedCard(d *kit.Desk, number api.CardNumber) (api.Card, bool) {
	for _, card := range queuedMembers(d, string(number)) {
		if number != "" && card.Number.Folded() == number.Folded() {
			return card, true
		}
	}
	return api.Card{}, false
}
