package flow

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

func init() {
	register(api.Sales, operation[api.Sell, api.Sale]{
		describe: describeSale,
		slip:     memberGetsSlip,
		onCard:   saleOnCard,
		afterwards: func(d *kit.Desk, sold api.Sale) headline {
			if sold.Wallet == nil {
				return headline{}
			}
			return walletTotal(d, *sold.Wallet)
		},
		again: func(d *kit.Desk, sale api.Sell, r repeat) {
			sale.Again = append(sale.Again, r.earlier...)
			hasPIN := sale.Consent != ""
			Sell(d, sale, r.name, hasPIN)
		},
		complete: func(d *kit.Desk, sale api.Sell, c Completion) {
			sale.Who = c.who()
			sale.When = c.When
			sale.Review = c.Review
			sale.Again = append(sale.Again, c.Earlier...)
			Sell(d, sale, c.Card.Name, c.Card.HasPIN)
		},
		whyNotUndo: func(d *kit.Desk, entry outbox.Entry, sale api.Sell, sold api.Sale, lines []int) string {
			return kit.When(packUsedSince(d, entry, sale, sold, lines), d.T("undo.pack_used"))
		},
	})
}

// saleOf gives zero values, and so no lines or payments, for an entry that is not a sale.
func saleOf(entry outbox.Entry) (api.Sell, api.Sale) {
	sale, sold, _ := outbox.Read(entry, api.Sales)
	return sale, sold
}

func saleOnCard(u cardUpdate, sale api.Sell, sold api.Sale) {
	if sold.Duplicate {
		return
	}
	replaced, held := u.Outbox.Entry(sale.Replaces)
	if held && !replaced.Failed() && !u.undoing {
		// The sale is being paid another way. The first one gave the packs, so only the payment changes.
		first, _ := saleOf(replaced)
		u.opposite().pay(first.Pay)
	} else {
		u.buy(sale.Lines...)
	}
	u.pay(sale.Pay)
}

func describeSale(d *kit.Desk, sale api.Sell, sold api.Sale) []string {
	lines := describeSaleLines(d, sale.Lines)
	if sale.Replaces != "" { // otherwise a list would seem to hold two sales
		lines[0] = d.T("entry.paid_anew", "What", lines[0])
	}
	lines = append(lines, kit.When(sold.CouponOff > 0, d.T("entry.coupon_off", "Amount", d.Money(sold.CouponOff))))
	payments := sale.Pay
	if sold.Duplicate { // what was paid is what the first sale took
		payments = sold.Pay
	}
	confirmed := sold.ID != ""
	for _, payment := range payments {
		if payment.With.Outside() || confirmed {
			lines = append(lines, paid(d, payment))
		} else {
			lines = append(lines, d.T("entry.to_pay", "Amount", d.Money(payment.Amount), "Method", d.MethodName(payment.With)))
		}
	}
	if len(sold.Packs) == 1 {
		lines = append(lines, validUntil(d, sold.Packs[0].LastDay))
	}
	return append(lines,
		kit.When(sale.Replaces != "", d.T("entry.replaces")),
		kit.When(sold.Earned > 0, d.T("entry.earned", "N", sold.Earned)),
		kit.When(sale.Order != "", d.T("entry.order", "Order", sale.Order)),
		kit.When(sold.Duplicate, alreadyCharged(d, sold.At, sold.Branch)),
		seller(d, sale.Seller))
}

// describeSaleLines names a single line. Several are listed under their count and total.
func describeSaleLines(d *kit.Desk, lines []api.SaleLine) []string {
	if len(lines) == 1 {
		return []string{d.T("entry.sale", "Product", d.LineName(lines[0]), "N", lines[0].Units())}
	}
	var listed []string
	var total api.Money
	for _, line := range lines {
		var amount api.Money
		if line.Price != nil {
			amount = *line.Price * api.Money(line.Units())
		}
		listed = append(listed, soldLine(d, api.SoldLine{SaleLine: line, Total: amount}))
		total += amount
	}
	heading := d.T("entry.lines", "N", len(lines), "Amount", d.Money(total))
	return append([]string{heading}, listed...)
}

func soldLine(d *kit.Desk, line api.SoldLine) string {
	return kit.Join(d.T("entry.visits", "Service", d.LineName(line.SaleLine), "N", line.Units()), d.Money(line.Total))
}
