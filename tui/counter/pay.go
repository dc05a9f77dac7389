package counter

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// A tender is how a basket is paid: with points, from the wallet, by a second method if
// the payment is split, and the rest by the main method.
type tender struct {
	member
	basket *basket
	points api.Points
	wallet api.Money
	second api.Payment
	main   api.Method
}

func (t *tender) inPoints() api.Money {
	return api.Money(t.points) * t.Cache.Catalogue().Settings.PointWorth
}

// outside is what the wallet and the points leave to pay.
func (t *tender) outside() api.Money { return t.basket.due(t.Desk) - t.inPoints() - t.wallet }

// payments leaves out what comes to nothing, so a free sale has none.
func (t *tender) payments() []api.Payment {
	all := []api.Payment{
		{With: api.WithPoints, Amount: t.inPoints()},
		{With: api.WithWallet, Amount: t.wallet},
		{With: t.main, Amount: t.outside() - t.second.Amount},
		t.second,
	}
	return kit.Where(all, func(p api.Payment) bool { return p.Amount > 0 })
}

func (t *tender) problem() string {
	over := t.second.Amount - t.outside()
	return kit.When(over > 0, t.T("pay.too_much", "Amount", t.Money(over)))
}

// summary is what the cashier must take in hand.
func (t *tender) summary() string {
	if t.problem() != "" {
		return ""
	}
	var parts []string
	for _, payment := range t.payments() {
		if payment.With.Outside() {
			parts = append(parts, t.T("pay.take", "Amount", t.Money(payment.Amount), "Method", t.MethodName(payment.With)))
		}
	}
	if len(parts) == 0 {
		return t.T("pay.nothing")
	}
	return kit.Join(parts...)
}

// fields offers the wallet and the points only while their balances are up to date.
// With walletFirst, it suggests paying as much as possible from the wallet.
func (t *tender) fields(walletFirst bool) []*kit.Field {
	worth := t.Cache.Catalogue().Settings.PointWorth
	spendable := t.upToDate()
	available := min(t.card.Points.Available, api.Points(api.MaxMoney/max(worth, 1)))
	points := kit.CountField(t.Desk, t.T("pay.use_points", "N", available), &t.points, 0, available).Suggest("0")
	wallet := t.MoneyField(t.T("pay.from_wallet"), &t.wallet, 0, t.card.Wallet.Total()).Follow(func() string {
		if !walletFirst {
			return t.Money(0)
		}
		return t.Money(max(0, min(t.card.Wallet.Total(), t.basket.due(t.Desk)-t.inPoints())))
	})
	owing := func() bool { return t.outside() > 0 }
	split := t.Switch(t.T("pay.split"), false, t.T("choice.no"), t.T("choice.yes"),
		flow.MethodField(t.Desk, &t.second.With), t.MoneyField(t.T("field.amount"), &t.second.Amount, 1, api.MaxMoney))
	return []*kit.Field{
		points.Only(spendable && worth > 0 && available > 0),
		wallet.Only(spendable && t.card.Wallet.Total() > 0),
		flow.MethodField(t.Desk, &t.main).If(owing),
		split.Aside().If(owing),
	}
}

// takePayment is the last step of any sale. The price field is for a pack that is sold
// by itself. It is nil at the till, where the prices have been set already.
func (m member) takePayment(title string, b *basket, what string, price *kit.Field) {
	t := &tender{member: m, basket: b}
	sale := api.Sell{Who: flow.WhoIs(m.card), Where: m.Here()}
	fields := append(t.fields(price == nil), flow.SellerField(m.Desk, &sale.Seller))
	if price != nil {
		fields = append([]*kit.Field{price}, fields...)
	}
	order := kit.Text(m.T("field.order"), api.MaxNumber).Aside().Only(price == nil)
	form := m.NewForm(title, m.T("sell.verb"), append(fields, order)...)
	form.Lines = m.heading(what)
	form.Note = t.summary
	if m.card.Wallet.Total() > 0 && !m.upToDate() {
		form.Lines = append(form.Lines, m.T("pay.offline"))
	}
	form.Submit = func() {
		if t.problem() != "" {
			form.Reject(nil, t.problem())
			return
		}
		m.Back()
		priced := b.sale()
		sale.Lines = priced.Lines
		sale.Coupon = priced.Coupon
		sale.Pay = t.payments()
		sale.Order = api.Order(order.Value())
		m.record(sale, b.discounted())
	}
	m.Open(form)
}
