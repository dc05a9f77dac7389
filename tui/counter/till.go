package counter

import (
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// The till rings up one sale. It stays open under the sale's outcome, so that after a refusal the basket is still there.
type till struct {
	kit.Base
	basket
	buyer  member // without a card for a walk-in
	list   kit.List
	opened uint64 // the number of the outbox's last entry when the till was opened
}

// checkOut opens the till, unless an earlier payment is in doubt.
func (m member) checkOut() (t *till, opened bool) {
	if m.showPaymentInDoubt() {
		return nil, false
	}
	t = &till{Base: kit.Base{Desk: m.Desk}, buyer: m}
	if entries := m.Outbox.Entries(); len(entries) > 0 {
		t.opened = entries[len(entries)-1].Number
	}
	m.Open(t)
	return t, true
}

func (t *till) Start() { t.Refresh() }

// Refresh closes the till once its sale is in the outbox, so that it cannot be rung up twice.
func (t *till) Refresh() {
	t.goLive()
	if t.sold() {
		t.Back()
	}
}

func (t *till) sold() bool {
	return slices.ContainsFunc(t.Outbox.Entries(), func(e *outbox.Entry) bool {
		return e.Number > t.opened && e.Kind == api.Sales.Kind && !e.Failed()
	})
}

func (t *till) Input(key tea.KeyPressMsg) {
	t.list.Move(key, len(t.lines))
	chosen, isChosen := kit.Chosen(t.list, t.lines)
	if !isChosen {
		return
	}
	count := chosen.Units() + api.Count(kit.Sideways(key))
	if count == 0 {
		t.lines = slices.Delete(t.lines, t.list.At, t.list.At+1)
		t.list.At = max(0, t.list.At-1)
		return
	}
	t.lines[t.list.At].Count = min(count, chosen.maxCount())
}

func (t *till) put(thing line) {
	at := t.add(thing)
	if at < 0 {
		t.Notice = t.T("till.full")
		return
	}
	t.list.At = at
}

func (t *till) Actions() (actions []kit.Action) {
	if len(t.lines) > 0 {
		actions = append(actions, kit.Harmless("enter", t.T("till.pay"), t.pay), t.LeftRight(t.T("field.count")))
	}
	shelf := func(key, label string, things []line) {
		if len(things) > 0 {
			actions = append(actions, kit.Harmless(key, label, func() { t.buyer.pick(label, things, t.put) }))
		}
	}
	shelf("f3", t.T("field.service"), serviceLines(t.Desk))
	shelf("f4", t.T("field.goods"), goodsLines(t.Desk))
	if !t.buyer.walkIn() {
		shelf("f5", t.T("field.pack"), packLines(t.Desk))
	}
	if len(unusedCoupons(t.buyer.card)) > 0 {
		actions = append(actions, kit.Harmless("f6", t.T("field.coupon"), t.chooseCoupon))
	}
	if len(t.lines) > 0 {
		actions = append(actions, kit.Harmless("f7", t.T("till.price"), t.reprice))
	}
	return append(actions, kit.Harmless("esc", t.T("key.back"), t.abandon))
}

func (t *till) abandon() {
	if len(t.lines) == 0 {
		t.Back()
		return
	}
	t.Choose(t.T("till.abandon"), nil, kit.Answer(t.T("till.go_on"), nil), kit.Answer(t.T("till.drop"), t.Back))
}

func (t *till) chooseCoupon() {
	options := kit.Each(unusedCoupons(t.buyer.card), func(coupon api.Coupon) kit.Option {
		return kit.Option{Cells: couponCells(t.Desk, coupon), Do: func() { t.coupon = coupon }}
	})
	none := kit.Option{Cells: []string{t.T("coupon.none"), "", ""}, Do: func() { t.coupon = api.Coupon{} }}
	t.Browse(t.T("field.coupon"), t.buyer.heading(), append(options, none)...)
}

func (t *till) reprice() {
	changed := t.lines[t.list.At]
	changed.Count = changed.Units()
	lines := []string{kit.Join(t.LineName(changed.SaleLine), t.Money(changed.listed))}
	count := kit.CountField(t.Desk, t.T("field.count"), &changed.Count, 1, changed.maxCount())
	t.Fill(t.T("till.price"), lines, func() { t.lines[t.list.At] = changed }, t.buyer.priceField(&changed), count)
}

// goLive fetches the buyer's card once HQ is back, so that a checkout which began offline can use the wallet and points.
func (t *till) goLive() {
	if t.buyer.live || t.buyer.walkIn() || !t.Reachable() {
		return
	}
	kit.Ask(t.Desk, kit.Briefly, api.GetCard, api.CardQuery{Number: t.buyer.card.Number}, func(card api.Card, err error) {
		if err == nil && card.Member == t.buyer.card.Member && !card.Blocked {
			t.buyer.card = card
			t.buyer.live = true
		}
	})
}

func (t *till) pay() {
	_, couponProblem := t.couponOff(t.Desk)
	switch {
	case couponProblem != nil: // the till already shows why
		t.Bell()
	case t.sale().NeedsHQ() && !t.Reachable():
		t.Notice = t.T("till.needs_hq")
	default:
		t.buyer.takePayment(t.T("till.title"), &t.basket, t.T("till.due", "Amount", t.Money(t.due(t.Desk))), nil)
	}
}

func (t *till) Draw(p *kit.Page) {
	p.Text(kit.Strong, kit.Join(t.T("till.title"), flow.Holder(t.Desk, t.buyer.card)))
	if t.buyer.walkIn() {
		p.Text(kit.Quiet, t.T("till.swipe"))
	} else {
		p.Line(funds(t.Desk, t.buyer.card, !t.buyer.live))
	}
	p.Gap()
	p.Above(t.drawLines, func(foot *kit.Page) {
		foot.Gap()
		off, problem := t.couponOff(t.Desk)
		if problem != nil {
			foot.Warn(t.T("till.coupon_unfit", "Name", t.coupon.Name, "Why", t.Explain(problem)))
		} else if off > 0 {
			foot.Line(kit.Join(string(t.coupon.Name), "-"+t.Money(off)))
		}
		foot.Text(kit.Strong, t.T("till.due", "Amount", t.Money(t.due(t.Desk))))
	})
}

func (t *till) drawLines(p *kit.Page) {
	if len(t.lines) == 0 {
		p.Line(t.T("till.empty"))
		return
	}
	head := []string{t.T("field.what"), t.T("field.count"), kit.Right(t.T("field.each")), kit.Right(t.T("field.amount"))}
	kit.Table(p, t.list, p.Room(), head, t.lines, func(l line) []string {
		return []string{t.LineName(l.SaleLine), strconv.Itoa(int(l.Units())), kit.Right(t.Money(l.price)), kit.Right(t.Money(l.total()))}
	})
}
