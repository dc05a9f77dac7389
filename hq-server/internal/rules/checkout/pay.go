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

// collect notes a taking. Only a line's first one has its count, so that no unit is counted twice.
func (t *till) collect(i int, method api.Method, amount api.Money, first bool) {
	taking := ledger.Taking{For: t.lines[i].purpose, Method: method, Amount: amount, Seller: t.seller}
	t.Line = i
	if first {
		taking.Count = t.lines[i].Units()
	}
	t.Collect(taking)
}

// spend takes one payment, a share for each line, and notes how much of it is real money.
func (t *till) spend(payment api.Payment, shares []api.Money) error {
	if payment.With.Outside() {
		for i, share := range shares {
			t.lines[i].paid += share
		}
		return nil
	}
	if err := t.needMember("paying with " + string(payment.With)); err != nil {
		return err
	}
	if !t.Op.May(ledger.MaySpend) {
		return api.NewProblem(api.Forbidden, "paying with %s takes the scope \"spend\"", payment.With)
	}
	kind, quantity, err := t.costOf(payment)
	if err != nil {
		return err
	}
	lots, err := t.Spendable(t.member, kind, quantity, t.request.Consent)
	if err != nil {
		return err
	}
	for i, share := range ledger.Split(quantity, shares) {
		t.Line = i
		drawn := t.Draw(lots, ledger.Used, share)
		t.lines[i].paid += ledger.ValueOf(drawn)
	}
	return nil
}

// costOf is what a payment from the wallet or with points takes from the member.
func (t *till) costOf(payment api.Payment) (ledger.LotKind, ledger.Quantity, error) {
	worth := t.Settings.PointWorth
	switch {
	case payment.With == api.WithWallet:
		return ledger.Money, ledger.Quantity(payment.Amount), nil
	case worth == 0:
		return "", 0, api.NewProblem(api.WrongPayment, "points cannot pay at this chain")
	case payment.Amount%worth != 0:
		return "", 0, api.NewProblem(api.WrongPayment, "points pay in steps of %d", worth)
	default:
		return ledger.Points, ledger.Quantity(payment.Amount / worth), nil
	}
}
