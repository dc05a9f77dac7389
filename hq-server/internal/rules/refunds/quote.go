// Package refunds pays a pack or a wallet back. Its quotes follow the Supreme
// People's Court's interpretation on prepaid consumption, 法释〔2025〕4号.
package refunds

import (
	"cmp"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/ledger/calendar"
)

const coolingOffDays = 7

// quote is what was paid, less what was used. Used visits count at the price paid, and spent money by
// its share of cash. If the member is the cause, visits count at list price, and all that was spent is
// deducted, even the part that was bonus.
func quote(d *ledger.Draft, lots []ledger.Lot, cause api.Cause) (api.Quote, error) {
	q := api.Quote{Cause: cause, Less: []api.Deduction{}}
	if cause == api.CoolingOff && !coolingOff(d, lots) {
		return q, api.NewProblem(api.NoCoolingOff, "this is not the member's first purchase, or it is over %d days old", coolingOffDays)
	}
	for _, lot := range lots {
		if lot.Unknowns != 0 {
			return q, api.NewProblem(api.PriceUnknown, "the old system did not say what was paid, or for how much")
		}
		less := deduction(d, lot, cause)
		q.Paid += lot.Paid
		q.Amount += lot.Paid - less.Amount
		if less.Amount > 0 {
			q.Less = append(q.Less, less)
		}
	}
	q.Amount = max(q.Amount, 0)
	return q, nil
}

// deduction is what a quote takes off for the used part of one lot.
func deduction(d *ledger.Draft, lot ledger.Lot, cause api.Cause) api.Deduction {
	less := api.Deduction{Basis: api.AtPricePaid, Used: int64(lot.Used()), Of: int64(lot.Issued), Price: lot.Paid}
	if lot.Kind != ledger.Pass { // this does not go by the lot's value, which reversals can leave a cent out
		less.Amount = lot.Paid - ledger.Portion(lot.Paid, lot.Remaining, lot.Issued)
	}
	switch {
	case lot.Kind == ledger.Pass && lot.LastDay != "" && (cause != api.CoolingOff || lot.Used() > 0):
		return byDays(d, lot)
	case lot.Kind == ledger.Money && cause == api.MembersCause:
		less.Basis = api.SpentInFull
		less.Amount = min(api.Money(lot.Used()), lot.Paid)
	case lot.Kind == ledger.Money:
		less.Basis = api.SpentShare
	case cause == api.MembersCause:
		// Never less than at the price paid, and never enough to overflow.
		used := min(api.Money(lot.Used()), api.MaxMoney/max(lot.ListPrice, 1)+1)
		listed := min(lot.ListPrice*used, api.MaxMoney)
		if listed >= less.Amount {
			less.Basis = api.AtListPrice
			less.Price = lot.ListPrice
			less.Amount = listed
		}
	}
	return less
}

// byDays refunds a pass by the days left after today, of the days that were bought.
func byDays(d *ledger.Draft, lot ledger.Lot) api.Deduction {
	first := cmp.Or(lot.FirstDay, lot.SoldOn, d.Op.Day)
	today := d.Op.Day
	_, last := calendar.Validity(d.Products.Get(lot.Terms), first)
	if lot.Paused != 0 {
		today = d.Calendar.Day(lot.Paused)
	}
	bought := int64(max(cmp.Or(last, lot.LastDay).Since(first), 0) + 1)
	left := min(bought, int64(max(lot.LastDay.Since(today), 0)))
	amount := lot.Paid - ledger.Portion(lot.Paid, left, bought)
	return api.Deduction{Basis: api.ByDays, Used: bought - left, Of: bought, Price: lot.Paid, Amount: amount}
}

// coolingOff reports whether all the lots come from the member's first purchase, and that was within
// the last 7 days. It ignores free visits that were added since.
func coolingOff(d *ledger.Draft, lots []ledger.Lot) bool {
	first := d.FirstPurchase(lots[0].Member)
	return !slices.ContainsFunc(lots, func(lot ledger.Lot) bool {
		added := lot.Free && lot.ID != lots[0].ID
		return !added && (lot.Operation != first || d.Op.Day > lot.SoldOn.Plus(coolingOffDays))
	})
}

// OfPack quotes the refund of a pack, or of one top-up.
func OfPack(d *ledger.Draft, query api.PackQuoteQuery) (api.Quote, error) {
	lots, err := packLots(d, query.Pack)
	if err != nil {
		return api.Quote{}, err
	}
	return quote(d, lots, query.Cause)
}

// OfWallet quotes the refund of a whole wallet.
func OfWallet(d *ledger.Draft, query api.WalletQuoteQuery) (api.Quote, error) {
	lots, err := walletLots(d, api.Who{Card: query.Number})
	if err != nil {
		return api.Quote{}, err
	}
	return quote(d, lots, query.Cause)
}
