package counter

import (
	"slices"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// twiceWithin is how soon the same sale or top-up is taken for a mistake.
const twiceWithin = 10 * time.Minute

func (m member) walkIn() bool { return whoIs(m.card) == api.Who{} }

// sell is the short way to sell one pack.
func (m member) sell() {
	if m.showUnsettled() {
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

// priceField stops at the list price: more is nearly always a slip of the finger.
func (m member) priceField(l *line) *kit.Field {
	return m.MoneyField(m.T("field.price"), &l.price, 0, l.listed).Suggest(m.Money(l.price))
}

// showUnsettled keeps the desk from taking a second payment while the first may have been made.
func (m member) showUnsettled() bool {
	entry, found := m.unsettled()
	if found {
		flow.Show(m.Desk, entry)
		m.Bell()
	}
	return found
}

func (m member) unsettled() (outbox.Entry, bool) {
	for _, entry := range about(m.Desk, m.card) {
		if flow.Unsettled(m.Desk, entry) {
			return entry, true
		}
	}
	return outbox.Entry{}, false
}

// record asks what is left to ask about a sale, and submits it.
func (m member) record(sale api.Sell, discounted bool) {
	submit := func(reason api.Name) {
		sale.Reason = reason
		flow.Sell(m.Desk, sale, m.card.Name, m.card.HasPIN)
	}
	identical := func(entry outbox.Entry) bool {
		earlier, _, is := outbox.Read(entry, api.Sales)
		sameBuyer := entry.About(sale.Who) || earlier.Who == sale.Who
		return is && sameBuyer && len(earlier.Lines) == len(sale.Lines) && !slices.ContainsFunc(sale.Lines, func(l api.SaleLine) bool {
			return !slices.ContainsFunc(earlier.Lines, func(e api.SaleLine) bool { return sameThing(l, e) && l.Units() == e.Units() })
		})
	}
	m.unlessTwice(m.T("sell.again_question"), identical, func() {
		if discounted {
			flow.AskReason(m.Desk, m.T("sell.discount"), []string{m.T("sell.discount_why")}, submit)
		} else {
			submit("")
		}
	})
}

// unlessTwice asks first if this desk has just done the same.
func (m member) unlessTwice(question string, identical func(outbox.Entry) bool, do func()) {
	for _, entry := range slices.Backward(m.Outbox.Entries()) {
		if entry.At.Apart(m.Outbox.Now()) <= twiceWithin && identical(*entry) && flow.Undoable(m.Desk, *entry) {
			earlier := kit.Join(m.Words.Clock(entry.At), flow.StateOf(m.Desk, *entry), flow.Describe(m.Desk, *entry)[0])
			m.Choose(question, m.heading(earlier), kit.Answer(m.T("sell.again_no"), nil), kit.Answer(m.T("sell.again_yes"), do))
			return
		}
	}
	do()
}
