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
func (m member) actions() []kit.Action {
	var actions kit.HarmlessActions
	unblocked := !m.card.Blocked
	hasNumber := m.card.Number != ""
	actions.AddIf(unblocked, "f3", m.T("sell.title"), m.sell)
	actions.AddIf(unblocked && hasTill(m.Desk, m.card), "f4", m.T("till.title"), func() { m.checkOut() })
	actions.AddIf(unblocked && m.Cache.Catalogue().Settings.Wallets, "f5", m.T("top_up.title"), m.topUp)
	actions.AddIf(hasNumber, "f6", m.T("statement.title"), func() { m.statement(allAccounts) })
	if m.erased() || !hasNumber {
		return actions
	}
	actions.AddIf(unblocked && len(m.card.Packs) > 0, "", m.T("pack.title"), m.online(m.choosePack))
	actions.AddIf(unblocked && m.card.Wallet.Total() > 0, "", m.T("refund.wallet"), m.online(func() { m.refund(api.Pack{}) }))
	actions.AddIf(unblocked && len(m.batches()) > 0, "", m.T("coupon.issue"), m.online(m.issueCoupon))
	actions.AddIf(len(m.card.Coupons) > 0, "", m.T("coupon.list"), m.listCoupons)
	actions.AddIf(hasPoints(m.Desk, m.card), "", m.T("points.history"), func() { m.statement(api.PointsAccount) })
	actions.AddIf(unblocked && hasPoints(m.Desk, m.card), "", m.T("points.give"), m.online(m.givePoints))
	actions.AddIf(unblocked && m.card.Points.Available > 0, "", m.T("points.use"), m.online(m.usePoints))
	actions.AddIf(unblocked && hasWallet(m.Desk, m.card), "", m.T("pin.title"), m.online(m.setPIN))
	actions.Add("", m.T("cards.title"), m.cards)
	actions.Add("", m.T("member.edit"), m.online(m.edit))
	actions.Add("", m.T("member.merge"), m.online(m.merge))
	actions.Add("", m.T("member.erase"), m.online(m.erase))
	return actions
}

// erased reports whether HQ gave the card without a name, as it does once the member is erased.
func (m member) erased() bool { return m.live && m.card.Name == "" }

// upToDate reports whether the card came from HQ, and HQ is still answering.
func (m member) upToDate() bool { return m.live && m.Reachable() }

// online wraps an action that needs the member's current state. Offline it shows a notice instead.
func (m member) online(do func()) func() {
	return func() {
		if m.upToDate() {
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
