package counter

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// A member is the card on the screen, for what can be done to it.
type member struct {
	*kit.Desk
	card api.Card
	live bool // it came from HQ just now
}

// actions has a key for what is done daily. The rest is in the menu.
// All are harmless, because each only opens another screen.
func (m member) actions() (actions []kit.Action) {
	add := func(offered bool, key, label string, do func()) {
		if offered {
			actions = append(actions, kit.Harmless(key, label, do))
		}
	}
	served := !m.card.Blocked
	issued := m.card.Number != ""
	add(served, "f3", m.T("sell.title"), m.sell)
	add(served && hasTill(m.Desk, m.card), "f4", m.T("till.title"), func() { m.checkOut() })
	add(served && m.Cache.Catalogue().Settings.Wallets, "f5", m.T("top_up.title"), m.topUp)
	add(issued, "f6", m.T("statement.title"), func() { m.statement(allAccounts) })
	if m.erased() || !issued {
		return actions
	}
	add(served && len(m.card.Packs) > 0, "", m.T("pack.title"), m.online(m.choosePack))
	add(served && m.card.Wallet.Total() > 0, "", m.T("refund.wallet"), m.online(func() { m.refund(api.Pack{}) }))
	add(served && len(m.batches()) > 0, "", m.T("coupon.issue"), m.online(m.issueCoupon))
	add(len(m.card.Coupons) > 0, "", m.T("coupon.list"), m.listCoupons)
	add(hasPoints(m.Desk, m.card), "", m.T("points.history"), func() { m.statement(api.PointsAccount) })
	add(served && hasPoints(m.Desk, m.card), "", m.T("points.give"), m.online(m.givePoints))
	add(served && m.card.Points.Available > 0, "", m.T("points.use"), m.online(m.usePoints))
	add(served && hasWallet(m.Desk, m.card), "", m.T("pin.title"), m.online(m.setPIN))
	add(true, "", m.T("cards.title"), m.cards)
	add(true, "", m.T("member.edit"), m.online(m.edit))
	add(true, "", m.T("member.merge"), m.online(m.merge))
	add(true, "", m.T("member.erase"), m.online(m.erase))
	return actions
}

func (m member) erased() bool { return m.live && m.card.Name == "" }

func (m member) vouched() bool { return m.live && m.Reachable() }

// online is for what must start from the member's true state.
func (m member) online(do func()) func() {
	return func() {
		if m.vouched() {
			do()
		} else {
			m.Notice = m.T("member.needs_hq")
		}
	}
}

// heading is the member's name, and more lines under it.
func (m member) heading(lines ...string) []string {
	return slices.Insert(slices.Clone(lines), 0, flow.Holder(m.Desk, m.card))
}

func draft[Request, Result any](m member, route api.Route[Request, Result], request Request) outbox.Entry {
	return flow.Draft(m.Desk, route, request, flow.WhoIs(m.card), m.card.Name)
}
