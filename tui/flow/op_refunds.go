package flow

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

func init() {
	register(api.Refunds, operation[api.Refund, api.Refunded]{
		describe:       describeRefund,
		slip:           memberGetsSlip,
		noEffectOnCard: true,
		afterwards: func(d *kit.Desk, done api.Refunded) headline {
			return headline{sentence: givenBack(d, api.Payment{With: done.With, Amount: done.Amount})}
		},
	})
}

func describeRefund(d *kit.Desk, refund api.Refund, done api.Refunded) []string {
	amount := done.Amount
	if refund.Amount != nil {
		amount = *refund.Amount
	}
	id := "entry.refund_pack"
	if refund.Pack == "" {
		id = "entry.refund_wallet"
	}
	lines := []string{
		d.T(id, "Amount", d.Money(amount), "Method", d.MethodName(cmp.Or(refund.With, api.Cash))),
		d.T("cause." + string(refund.Cause)),
	}
	if done.Quote != nil {
		return append(lines, Arithmetic(d, *done.Quote)...)
	}
	if refund.Quoted != nil {
		lines = append(lines, d.T("quote.amount", "Amount", d.Money(*refund.Quoted)))
	}
	return lines
}

// Arithmetic sets a quote out so that a member can check it.
func Arithmetic(d *kit.Desk, quote api.Quote) []string {
	lines := []string{d.T("quote.paid", "Amount", d.Money(quote.Paid))}
	for _, less := range quote.Less {
		fields := []any{"Amount", d.Money(less.Amount), "Price", d.Money(less.Price)}
		if less.Basis == api.SpentShare || less.Basis == api.SpentInFull {
			fields = append(fields, "Used", d.Money(api.Money(less.Used)), "Of", d.Money(api.Money(less.Of)))
		} else {
			fields = append(fields, "Used", less.Used, "Of", less.Of)
		}
		lines = append(lines, d.T("basis."+string(less.Basis), fields...))
	}
	return append(lines, d.T("quote.amount", "Amount", d.Money(quote.Amount)))
}
