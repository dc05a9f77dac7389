package counter

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

func (m member) walkIn() bool { return flow.WhoIs(m.card) == api.Who{} }

// sell is the short way to sell one pack.
func (m member) sell() {
	if m.showPaymentInDoubt() {
		return
	}
	if len(packLines(m.Desk)) == 0 {
		m.Notice = m.T("sell.nothing")
		return
	}
	m.pick(m.T("sell.title"), packLines(m.Desk), func(pack line) {
		b := &basket{lines: []line{pack}}
		m.takePayment(m.T("sell.title"), b, kit.Join(m.LineName(pack.SaleLine), m.Money(pack.listed)), m.priceField(&b.lines[0]))
	})
}

func (m member) pick(title string, things []line, then func(line)) {
	m.Browse(title, m.heading(), kit.Each(things, func(thing line) kit.Option {
		return kit.Option{Cells: []string{m.LineName(thing.SaleLine), kit.Right(m.Money(thing.price))}, Do: func() { then(thing) }}
	})...)
}

// priceField takes no more than the list price, since a higher one is nearly always a typing mistake.
func (m member) priceField(l *line) *kit.Field {
	return m.MoneyField(m.T("field.price"), &l.price, 0, l.listed).Suggest(m.Money(l.price))
}

// showPaymentInDoubt opens the member's payment that is in doubt, and reports whether there is one.
// The caller must then stop, so that no second payment is taken while the first may have been made.
func (m member) showPaymentInDoubt() bool {
	entry, found := m.paymentInDoubt()
	if found {
		flow.Show(m.Desk, entry)
		m.Bell()
	}
	return found
}

func (m member) paymentInDoubt() (outbox.Entry, bool) {
	for _, entry := range flow.EntriesAbout(m.Desk, m.card) {
		if flow.PaymentInDoubt(m.Desk, entry) {
			return entry, true
		}
	}
	return outbox.Entry{}, false
}

// record submits a sale, after asking whether a repeat is meant and why there is a discount.
func (m member) record(sale api.Sell, discounted bool) {
	submit := func(reason api.Name) {
		sale.Reason = reason
		flow.Sell(m.Desk, sale, m.card.Name, m.card.HasPIN)
	}
	identical := func(entry outbox.Entry, earlier api.Sell) bool {
		sameBuyer := entry.About(sale.Who) || earlier.Who == sale.Who // the second is for two walk-ins
		return sameBuyer && sameLines(sale.Lines, earlier.Lines)
	}
	confirmIfRepeated(m, api.Sales, m.T("sell.again_question"), identical, func() {
		if discounted {
			flow.AskReason(m.Desk, m.T("sell.discount"), []string{m.T("sell.discount_why")}, submit)
		} else {
			submit("")
		}
	})
}

// sameLines reports whether two sales are of the same things, in any order.
func sameLines(lines, others []api.SaleLine) bool {
	if len(lines) != len(others) {
		return false
	}
	for _, l := range lines {
		matches := func(other api.SaleLine) bool { return sameThing(l, other) && l.Units() == other.Units() }
		if !slices.ContainsFunc(others, matches) {
			return false
		}
	}
	return true
}
