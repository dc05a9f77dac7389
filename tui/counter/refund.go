package counter

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// refund pays a pack back, or with the zero pack the whole wallet.
func (m member) refund(pack api.Pack) {
	what := cmp.Or(string(pack.Name), m.T("wallet.total", "Amount", m.Money(m.card.Wallet.Total())))
	m.Browse(m.T("refund.why"), m.heading(what), kit.Each(api.Causes, func(cause api.Cause) kit.Option {
		return kit.Answer(m.T("cause."+string(cause)), func() {
			m.quote(api.Refund{Who: flow.WhoIs(m.card), Where: m.Here(), Pack: pack.ID, Cause: cause}, what)
		})
	})...)
}

func (m member) quote(request api.Refund, what string) {
	waiting := &askingScreen{kit.Base{Desk: m.Desk}}
	m.Open(waiting)
	show := func(quote api.Quote, err error) {
		if m.Top() != waiting {
			return
		}
		m.Back()
		switch {
		case err == nil:
			m.confirmRefund(request, what, &quote)
		case api.HasCode(err, api.PriceUnknown):
			m.confirmRefund(request, what, nil)
		default:
			m.Complain(m.Explain(err))
		}
	}
	if request.Pack == "" {
		kit.Ask(m.Desk, kit.Patiently, api.GetWalletQuote, api.WalletQuoteQuery{Number: m.card.Number, Cause: request.Cause}, show)
	} else {
		kit.Ask(m.Desk, kit.Patiently, api.GetPackQuote, api.PackQuoteQuery{Pack: request.Pack, Cause: request.Cause}, show)
	}
}

// confirmRefund sends the quote with the amount, so that HQ refuses it if the quote has changed.
func (m member) confirmRefund(request api.Refund, what string, quote *api.Quote) {
	request.Amount = new(api.Money)
	lines := []string{m.T("code.price_unknown")}
	amount := m.MoneyField(m.T("refund.amount"), request.Amount, 0, api.MaxMoney)
	// An imported pack may have no price, and then no quote limits the amount, so the form asks to confirm it.
	amount.Doubt(func() string { return m.T("doubt.refund", "Amount", m.Money(*request.Amount)) })
	if quote != nil {
		request.Quoted = &quote.Amount
		lines = flow.Arithmetic(m.Desk, *quote)
		amount = m.MoneyField(amount.Label, request.Amount, 0, quote.Paid).Suggest(m.Money(quote.Amount))
	}
	title := kit.Join(m.T("refund.title"), flow.Holder(m.Desk, m.card), what)
	form := m.Fill(title, lines, func() {
		request.When = m.Now()
		flow.SubmitAsManager(m.Desk, draft(m, api.Refunds, request), what)
	}, amount, kit.ChoiceField(m.T("refund.method"), &request.With, api.Methods, m.MethodName), m.ReasonField(&request.Reason))
	form.Verb = m.T("refund.verb")
}
