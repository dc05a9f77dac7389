package tui_test

import (
	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func (t *tour) till() {
	t.enrol()
	t.signIn(0)
	t.openShop()
	Do(t.hq, api.Earnings, api.Earn{Who: zhang, Where: east, Points: 300})
	t.look("home", t.T("till.for_walk_in"))
	t.swipe("0012345\r")
	t.press(tea.KeyF5)
	t.say("88000\r")
	t.look("a doubtful amount", t.T("doubt.title"))
	t.press(enter)
	t.say("1000")
	t.look("top-up", "1100.00")
	t.press(enter)
	t.look("topped up", t.T("state.confirmed"))
	t.done()
	t.menu(t.T("coupon.issue"))
	t.look("batches", "New Year")
	t.press(down, enter)
	t.look("coupon", t.T("state.confirmed"))
	t.done()
	t.look("member", "1100.00")
	t.press(tea.KeyF2)
	t.look("member's menu", t.T("pack.title"))
	t.press(esc)
	t.answered()
	t.swipe(barcode + "\r")
	t.press(tea.KeyF6)
	t.look("coupons", "New Year")
	t.press(enter)
	t.look("under the minimum spend", "New Year")
	t.press(tea.KeyF3, enter)
	t.look("till", "200.00")
	t.peek("till.price")
	t.press(enter)
	t.say("100\r50")
	t.look("payment", "140.00")
	t.press(enter)
	t.look("sold", t.T("state.confirmed"))
	t.press(tea.KeyF3)
	t.look("receipt", t.T("receipt.save"))
	t.press(esc, tea.KeyF4, right, enter, space, space)
	t.look("lines to undo", "[x]")
	t.press(enter, enter, down, enter)
	t.look("line undone", t.T("state.confirmed"))
	t.done()
}

func (t *tour) rewards() {
	for _, id := range []string{"statement.title", "points.history", "points.give", "points.use", "coupon.list", "pin.title"} {
		t.peek(id)
	}
	t.menu(t.T("refund.wallet"))
	t.choose(1)
	t.look("wallet's refund", t.T("refund.method"))
	t.press(esc)
	t.answered()
}

func (t *tour) paymentInDoubt() {
	t.press(tea.KeyF4, tea.KeyF3, down, enter, enter, enter)
	t.Break(Cut)
	t.press(enter)
	t.cut()
	t.until("it waits", func() bool { return len(t.Top().Actions()) > 0 })
	t.look("unsettled", t.T("state.unsettled"))
	t.press(tea.KeyF3)
	t.look("paid another way", t.T("field.method"))
}

func (t *tour) packs() {
	t.enrol()
	t.signIn(0)
	Do(t.hq, api.Members, api.NewMember{Card: sister, Name: "李四"})
	t.hq.Sell(
		card,
		t.hq.Product(api.Product{ValidDays: 90, Items: []api.Item{Facials(5), {Services: []api.ServiceCode{"massage"}, Visits: 2}}}),
	)
	Do(t.hq, api.Redemptions, Swipe(card, "SO-1"))
	t.swipe("0012345\r")
	for _, id := range []string{"pack.pause", "pack.extend", "pack.adjust", "pack.share", "pack.transfer", "refund.title"} {
		t.menu(t.T("pack.title"))
		if id == "pack.pause" {
			t.look("which pack", "Special")
			t.choose(1)
			t.look("pack", t.T("pack.extend"))
		} else {
			t.choose(1)
		}
		t.pick(t.T(id))
		if id == "pack.share" || id == "pack.transfer" {
			t.say("777")
		}
		t.look(id, "Esc")
		if id != "refund.title" {
			t.press(esc)
			t.answered()
		}
	}
	t.choose(1)
	t.look("quote", t.T("refund.method"))
	t.say("\r\r搬家")
	t.look("approval of a refund", t.T("approve.title"))
	t.approve()
	t.look("refunded", t.T("state.confirmed"))
	t.done()
}

func (t *tour) cards() {
	for _, id := range []string{"statement.title", "cards.title", "member.edit", "member.erase", "member.merge"} {
		t.peek(id)
	}
	t.menu(t.T("cards.title"))
	t.choose(1)
	t.look("new card", t.T("cards.new"))
	t.say("888\r丢失")
	t.approve()
	t.done()
	t.look("blocked", t.T("code.card_blocked"))
}

func (t *tour) setUp() {
	t.enrol()
	t.signIn(0)
	t.openShop()
	t.switchToOwner()
	t.peek("stock.title")
	t.menu(t.T("owner.title"))
	t.look("set-up", t.T("about.staff"))
	for _, id := range []string{"owner.services", "owner.products", "owner.goods", "owner.batches", "owner.branches", "owner.desks", "owner.staff"} {
		t.pick(t.T(id))
		t.look(id, t.T("key.add"))
		t.press(tea.KeyF3)
		t.look(id+", new", "[")
		t.press(esc)
		if id == "owner.products" {
			t.press(enter)
			t.look("product", t.T("item.add"))
			t.press(tea.KeyF5)
			t.look("item", t.T("item.paid"))
			t.press(esc, esc)
		}
		t.press(esc)
	}
	for _, id := range []string{"owner.wallets", "owner.points", "owner.desk_rules"} {
		t.pick(t.T(id))
		t.look(id, "[")
		t.press(esc)
	}
}

func (t *tour) day() {
	t.enrol()
	t.signIn(1)
	t.aDayOfTrade()
	t.press(tea.KeyF6)
	t.look("day", t.T("checks.in_order"))
	t.peek("home.search")
	t.press(enter)
	t.look("entry", "SO-2")
	t.press(esc, tea.KeyF5)
	t.look("totals", t.T("totals.count"))
	t.press(tea.KeyPgDown, tea.KeyPgDown, tea.KeyPgDown)
	t.look("charts", t.T("totals.by_day"))
	t.press(esc, tea.KeyF7)
	t.say("990")
	t.look("close", "10.00")
	t.press(enter)
	t.look("closed", t.T("close.by", "Time", "10:42", "Name", "meg"))
	t.damage()
	t.until("this desk has compared its record", func() bool {
		return len(Ask(t.hq, api.GetSummary, api.SummaryQuery{Day: today}).Records) == 1
	})
	t.press(tea.KeyF6)
	t.look("checks", "!!")
	t.press(enter)
	t.look("difference", "+10")
	t.press(tea.KeyF4)
	t.look("repair", t.T("field.reason"))
	t.say("手误")
	t.see(t.T("repair.done"))
	t.press(esc, esc)
}

func (t *tour) reports() {
	t.menu(t.T("reports.title"))
	t.look("reports", t.T("report.watch"))
	t.press(esc)
	for i, name := range api.Reports {
		t.menu(t.T("reports.title"))
		t.choose(i)
		t.look(string(name), "2027-")
		t.press(esc)
	}
}
