package counter

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// topUp sends the bonus that was shown, since the tiers may change before it arrives.
func (m member) topUp() {
	settings := m.Cache.Catalogue().Settings
	var bonus api.Money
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
		// The desk checks the cap itself. If it is offline, HQ will see the top-up only after the money is in the till.
		room := settings.WalletCap - m.card.Wallet.Cash - m.card.Wallet.Held
		if settings.WalletCap > 0 && request.Cash > room {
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
		extraBonus := request.Reason != "" // the form asks for a reason only then
		if extraBonus && !request.Offline {
			flow.SubmitAsManager(m.Desk, draft(m, api.TopUps, request))
		} else {
			flow.Submit(m.Desk, draft(m, api.TopUps, request))
		}
	})
}
