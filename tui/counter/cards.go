package counter

import (
	"slices"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// cards offers what can be done to each of the member's cards. Only blocking works offline.
func (m member) cards() {
	all := slices.Insert(slices.Clone(m.card.Others), 0, api.OtherCard{Number: m.card.Number, Blocked: m.card.Blocked})
	var options []kit.Option
	for _, card := range all {
		one := m
		one.card.Number = card.Number
		if card.Blocked {
			options = append(options, kit.Answer(m.T("cards.unblock", "Card", card.Number), m.online(one.unblock)))
		} else {
			options = append(options, kit.Answer(m.T("cards.block", "Card", card.Number), one.block))
		}
		options = append(options, kit.Answer(m.T("cards.replace", "Card", card.Number), m.online(func() { one.addCard(true) })))
	}
	m.Browse(m.T("cards.title"), m.heading(), append(options, kit.Answer(m.T("cards.add"), m.online(func() { m.addCard(false) })))...)
}

func (m member) block() {
	flow.AskReason(m.Desk, m.T("cards.block", "Card", m.card.Number), m.heading(m.T("cards.safe")), func(reason api.Name) {
		flow.Submit(m.Desk, draft(m, api.Blocks, api.OnCard{Card: m.card.Number, Reason: reason}))
	})
}

func (m member) unblock() {
	flow.AskReason(m.Desk, m.T("cards.unblock", "Card", m.card.Number), m.heading(), func(reason api.Name) {
		flow.SubmitAsManager(m.Desk, draft(m, api.Unblocks, api.OnCard{Card: m.card.Number, Reason: reason}))
	})
}

func (m member) addCard(replace bool) {
	request := api.NewCard{OnCard: api.OnCard{Card: m.card.Number}, Replace: replace}
	title := m.T("cards.add")
	if replace {
		title = m.T("cards.replace", "Card", m.card.Number)
	}
	m.Fill(title, m.heading(m.T("cards.how")), func() { flow.SubmitAsManager(m.Desk, draft(m, api.Cards, request)) },
		m.CardField(m.T("cards.new"), &request.Number).Optional(), m.ReasonField(&request.Reason))
}

// edit sends a phone number only if it is changed, since a cashier sees it masked.
func (m member) edit() {
	request := api.EditMember{Card: m.card.Number, Name: m.card.Name}
	var phone api.Phone
	change := m.Switch(m.T("field.phone"), false, kit.Join(m.T("member.keep"), string(m.card.Phone)), m.T("member.change"),
		m.PhoneField(&phone).Optional())
	m.Fill(m.T("member.edit"), m.heading(), func() {
		if change.Chosen > 0 {
			request.Phone = &phone
		}
		flow.Submit(m.Desk, draft(m, api.MemberEdits, request))
	}, m.NameField(m.T("field.name"), &request.Name), change)
}

// askOther asks for the card of a second member, who must not be this one or have been erased.
func (m member) askOther(title string, lines []string, then func(api.Card)) {
	flow.AskCard(m.Desk, title, lines, "", func(other api.Card) {
		switch {
		case other.Member == m.card.Member:
			m.Complain(m.T("code.same_member"))
		case other.Name == "":
			m.Complain(m.T("code.member_erased"))
		default:
			then(other)
		}
	})
}

func (m member) merge() {
	m.askOther(m.T("member.merge"), m.heading(m.T("member.merge_how")), func(into api.Card) {
		goes := m.T("member.goes", "Member", kit.Join(flow.Holder(m.Desk, m.card), string(m.card.Phone)))
		stays := m.T("member.stays", "Member", kit.Join(flow.Holder(m.Desk, into), string(into.Phone)))
		m.confirmIrreversible(m.T("member.merge"), []string{goes, stays}, func(on api.OnCard) {
			flow.SubmitAsManager(m.Desk, draft(m, api.Merges, api.Merge{OnCard: on, Into: into.Number}), stays)
		})
	})
}

// erase gives the draft no name, so that the erased member's name is not written to the outbox.
func (m member) erase() {
	m.confirmIrreversible(m.T("member.erase"), m.heading(m.T("member.erase_how")), func(on api.OnCard) {
		flow.SubmitAsManager(m.Desk, flow.Draft(m.Desk, api.Erasures, on, flow.WhoIs(m.card), ""), string(m.card.Name))
	})
}

// confirmIrreversible asks for a reason, and then asks once more whether to go on.
func (m member) confirmIrreversible(title string, lines []string, then func(api.OnCard)) {
	flow.AskReason(m.Desk, title, lines, func(reason api.Name) {
		do := func() { then(api.OnCard{Card: m.card.Number, Reason: reason}) }
		m.Choose(m.T("member.final"), lines, kit.Answer(m.T("member.leave"), nil), kit.Answer(title, do))
	})
}

// setPIN goes straight to HQ, so that the PIN is never on this desk's disk.
func (m member) setPIN() {
	request := api.MemberPIN{Card: m.card.Number}
	var repeated api.PIN
	pin := m.PINField(m.T("pin.new"), &request.PIN)
	again := m.PINField(m.T("pin.again"), &repeated)
	fields := []*kit.Field{pin, again}
	if m.card.HasPIN {
		fields = []*kit.Field{m.Switch(m.T("field.pin"), true, m.T("pin.remove"), m.T("pin.change"), fields...)}
	}
	form := m.NewForm(m.T("pin.title"), m.T("key.confirm"), fields...)
	form.Lines = m.heading(m.T("pin.how"))
	send := func(op client.Operation) {
		flow.Direct(m.Desk, op, flow.Await(form, func(api.Saved) { m.Notice = m.T("pin.saved") }))
	}
	form.Submit = func() {
		op := client.Prepare(api.MemberPINs, request)
		switch {
		case request.PIN != repeated:
			again.Suggest("")
			form.Reject(pin.Suggest(""), m.T("pin.differ"))
		case m.card.HasPIN && !m.IsManager():
			flow.Approve(m.Desk, op, m.heading(m.T("pin.title")), send)
		default:
			send(op)
		}
	}
	m.Open(form)
}
