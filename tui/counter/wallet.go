package counter

import (
	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// topUp sends the bonus that was shown, since the tiers may change before it arrives.
func (m member) topUp() {
	settings := m.Cache.Catalogue().Settings
	bonus := api.Money(0)
	request := api.TopUp{Who: flow.WhoIs(m.card), Where: m.Here(), Bonus: &bonus}
	tier := func() api.Money { return settings.BonusFor(request.Cash) }
	cash := m.MoneyField(m.T("field.amount"), &request.Cash, 1, api.MaxMoney)
	form := m.NewForm(m.T("top_up.title"), m.T("top_up.verb"),
		cash,
		m.MoneyField(m.T("field.bonus"), &bonus, 0, api.MaxMoney).Follow(func() string { return m.Money(tier()) }).Aside(),
		m.ReasonField(&request.Reason).If(func() bool { return bonus > tier() }),
		flow.MethodField(m.Desk, &request.With),
		flow.SellerField(m.Desk, &request.Seller))
	form.Lines = m.heading(funds(m.Desk, m.card, !m.live), kit.Join(kit.Each(settings.BonusTiers, func(t api.Tier) string {
		return m.T("top_up.tier", "From", m.Money(t.From), "Bonus", m.Money(t.Bonus))
	})...))
	form.Note = func() string { return m.T("top_up.after", "Amount", m.Money(m.card.Wallet.Total()+request.Cash+bonus)) }
	form.Submit = func() {
		// Offline, HQ could only tell a manager once the money was in the till.
		if room := settings.WalletCap - m.card.Wallet.Cash - m.card.Wallet.Held; settings.WalletCap > 0 && request.Cash > room {
			form.Reject(cash, m.Explain(&api.Problem{Code: api.WalletFull, Amount: max(room, 0)}))
			return
		}
		m.Back()
		m.recordTopUp(request)
	}
	m.Open(form)
}

func (m member) recordTopUp(request api.TopUp) {
	identical := func(entry outbox.Entry, earlier api.TopUp) bool {
		return entry.About(request.Who) && earlier.Cash == request.Cash
	}
	confirmIfRepeated(m, api.TopUps, m.T("top_up.again"), identical, func() {
		request.When = m.Now()
		request.Offline = !m.Reachable()
		if request.Reason != "" && !request.Offline {
			flow.SubmitAsManager(m.Desk, draft(m, api.TopUps, request))
		} else {
			flow.Submit(m.Desk, draft(m, api.TopUps, request))
		}
	})
}

// setPIN goes straight to HQ, so that the PIN is never on this desk's disk.
func (m member) setPIN() {
	request := api.MemberPIN{Card: m.card.Number}
	repeated := api.PIN("")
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
		switch op := client.Prepare(api.MemberPINs, request); {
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
