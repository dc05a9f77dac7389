package flow

import (
	"cmp"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

// describeMoney describes what touches a wallet, points, coupons or stock.
func describeMoney(d *kit.Desk, entry outbox.Entry) []string {
	if sale, sold, is := outbox.Read(entry, api.Sales); is {
		return describeSale(d, sale, sold)
	}
	if topUp, done, is := outbox.Read(entry, api.TopUps); is {
		bonus := *cmp.Or(topUp.Bonus, &done.Bonus)
		return []string{
			d.T("entry.top_up", "Amount", d.Money(topUp.Cash)), kit.When(bonus > 0, d.T("entry.bonus", "Amount", d.Money(bonus))),
			paid(d, api.Payment{With: cmp.Or(topUp.With, api.Cash), Amount: topUp.Cash}), seller(d, topUp.Seller),
		}
	}
	if earn, _, is := outbox.Read(entry, api.Earnings); is {
		return []string{d.T("entry.points_given", "N", earn.Points), validUntil(d, earn.ExpiresOn)}
	}
	if spend, _, is := outbox.Read(entry, api.Spendings); is {
		return []string{d.T("entry.points_used", "N", spend.Points)}
	}
	if claim, coupon, is := outbox.Read(entry, api.Coupons); is {
		return []string{d.T("entry.coupon", "Name", d.BatchName(claim.Batch)), string(coupon.Code), validUntil(d, coupon.EndsOn)}
	}
	if receipt, _, is := outbox.Read(entry, api.StockReceipts); is {
		return []string{d.T("entry.received", "Goods", d.GoodsName(receipt.Goods), "N", receipt.Count)}
	}
	if count, _, is := outbox.Read(entry, api.StockCounts); is {
		return []string{d.T("entry.counted", "Goods", d.GoodsName(count.Goods), "N", count.Count)}
	}
	if entry.Kind == api.Captures.Kind {
		return []string{d.T("entry.capture")}
	}
	return nil
}

func describeSale(d *kit.Desk, sale api.Sell, sold api.Sale) (lines []string) {
	var total api.Money
	for _, line := range sale.Lines {
		amount := *cmp.Or(line.Price, new(api.Money)) * api.Money(line.Units())
		lines = append(lines, soldLine(d, api.SoldLine{SaleLine: line, Total: amount}))
		total += amount
	}
	if len(sale.Lines) == 1 {
		lines[0] = d.T("entry.sale", "Product", d.LineName(sale.Lines[0]), "N", sale.Lines[0].Units())
	} else {
		lines = slices.Insert(lines, 0, d.T("entry.lines", "N", len(sale.Lines), "Amount", d.Money(total)))
	}
	if sale.Replaces != "" { // or a list would seem to hold two sales
		lines[0] = d.T("entry.paid_anew", "What", lines[0])
	}
	lines = append(lines, kit.When(sold.CouponOff > 0, d.T("entry.coupon_off", "Amount", d.Money(sold.CouponOff))))
	if sold.Duplicate { // what was paid is what the first sale took
		sale.Pay = sold.Pay
	}
	for _, payment := range sale.Pay {
		if payment.With.Outside() || sold.ID != "" {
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
		kit.When(sold.Duplicate, charged(d, sold.At, sold.Branch)),
		seller(d, sale.Seller))
}

func soldLine(d *kit.Desk, line api.SoldLine) string {
	return kit.Join(d.T("entry.visits", "Service", d.LineName(line.SaleLine), "N", line.Units()), d.Money(line.Total))
}

func paid(d *kit.Desk, payment api.Payment) string {
	return d.T("entry.paid", "Amount", d.Money(payment.Amount), "Method", d.MethodName(payment.With))
}

func seller(d *kit.Desk, code api.StaffCode) string {
	return kit.When(code != "", d.T("entry.seller", "Name", d.StaffName(code)))
}

func validUntil(d *kit.Desk, day api.Day) string {
	return kit.When(day != "", d.T("entry.valid", "Day", day))
}

// givenBack tells the cashier what to hand over, and what went back by itself.
func givenBack(d *kit.Desk, payment api.Payment) string {
	if payment.With.Outside() {
		return d.T("entry.hand_back", "Amount", d.Money(payment.Amount), "Method", d.MethodName(payment.With))
	}
	return d.T("entry.went_back", "Amount", d.Money(payment.Amount), "Method", d.MethodName(payment.With))
}

// moneyLeft is the balance that a confirmed entry left, or what it has the cashier hand over.
func moneyLeft(d *kit.Desk, entry outbox.Entry) string {
	if entry.State != outbox.Confirmed {
		return ""
	}
	if _, sold, _ := outbox.Read(entry, api.Sales); sold.Wallet != nil {
		return d.T("wallet.total", "Amount", d.Money(sold.Wallet.Total()))
	}
	if _, done, is := outbox.Read(entry, api.TopUps); is {
		return d.T("wallet.total", "Amount", d.Money(done.Wallet.Total()))
	}
	if _, refunded, is := outbox.Read(entry, api.Refunds); is {
		return givenBack(d, api.Payment{With: refunded.With, Amount: refunded.Amount})
	}
	if _, reversal, is := outbox.Read(entry, api.Reversals); is {
		outside := kit.Where(reversal.GiveBack, func(p api.Payment) bool { return p.With.Outside() })
		return kit.Join(kit.Each(outside, func(p api.Payment) string { return givenBack(d, p) })...)
	}
	switch entry.Kind {
	case api.Earnings.Kind, api.Spendings.Kind:
		return d.T("points.total", "N", resultOf[api.PointsMoved](entry).Balance.Available)
	case api.StockReceipts.Kind, api.StockCounts.Kind:
		level := resultOf[api.StockLevel](entry)
		return d.T("stock.level", "N", level.Stock, "Was", level.Was)
	default:
		return ""
	}
}
