package checkout

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/rules/wallet"
)

// pay shares each payment among the lines, in proportion to what they still owe.
func (t *till) pay() error {
	t.sale.Pay = append(t.sale.Pay, t.request.Pay...)
	if len(t.sale.Pay) == 0 && t.sale.Total > 0 {
		t.sale.Pay = []api.Payment{{With: api.Cash, Amount: t.sale.Total}}
	}
	var offered api.Money
	for _, payment := range t.sale.Pay {
		offered += payment.Amount
	}
	if offered != t.sale.Total {
		refusal := api.NewProblem(api.WrongPayment, "the payments come to %d, and the sale to %d", offered, t.sale.Total)
		refusal.Amount = t.sale.Total
		return refusal
	}
	owed := t.totals()
	for _, payment := range t.sale.Pay {
		shares := ledger.Split(payment.Amount, owed)
		if err := t.spend(payment, shares); err != nil {
			return err
		}
		for i, share := range shares {
			if share > 0 {
				t.collect(i, payment.With, share, owed[i] == t.lines[i].total)
				owed[i] -= share
			}
		}
	}
	for i, line := range t.lines {
		if line.total == 0 {
			t.collect(i, api.Cash, 0, true)
		}
	}
	if slices.ContainsFunc(t.sale.Pay, func(p api.Payment) bool { return p.With == api.WithWallet }) {
		t.sale.Wallet = new(wallet.Of(t.Draft, t.member.ID))
	}
	return nil
}

func (t *till) collect(i int, method api.Method, amount api.Money, first bool) {
	taking := ledger.Taking{For: t.lines[i].purpose, Method: method, Amount: amount, Seller: t.seller}
	t.Line = i
	if first {
		taking.Count = t.lines[i].Units()
	}
	t.Collect(taking)
}

// spend takes a payment from the wallet or the points, a share for each line.
func (t *till) spend(payment api.Payment, shares []api.Money) error {
	kind := ledger.Money
	quantity := ledger.Quantity(payment.Amount)
	switch worth := t.Settings.PointWorth; {
	case payment.With.Outside():
		for i, share := range shares {
			t.lines[i].paid += share
		}
		return nil
	case t.member.ID == 0:
		return t.needMember("paying with " + string(payment.With))
	case !t.Op.May(ledger.MaySpend):
		return api.NewProblem(api.Forbidden, "paying with %s takes the scope \"spend\"", payment.With)
	case payment.With == api.WithWallet:
	case worth == 0:
		return api.NewProblem(api.WrongPayment, "points cannot pay at this chain")
	case payment.Amount%worth != 0:
		return api.NewProblem(api.WrongPayment, "points pay in steps of %d", worth)
	default:
		kind = ledger.Points
		quantity = ledger.Quantity(payment.Amount / worth)
	}
	lots, err := t.Spendable(t.member, kind, quantity, t.request.Consent)
	for i, share := range ledger.Split(quantity, shares) {
		t.Line = i
		t.lines[i].paid += ledger.ValueOf(t.Draw(lots, ledger.Used, share))
	}
	return err
}
