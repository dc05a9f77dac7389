// Package wallet holds the rules for stored money.
package wallet

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// TopUp stores cash, and a bonus with it.
func TopUp(d *ledger.Draft, request api.TopUp) (api.ToppedUp, error) {
	tier := d.Settings.BonusFor(request.Cash)
	result := api.ToppedUp{
		Verdict: d.Op.Verdict(), Cash: request.Cash, Bonus: *cmp.Or(request.Bonus, &tier), BusinessDay: d.Op.Day, Reason: request.Reason,
	}
	member, noMember := d.Serve(request.Who)
	seller, noSeller := d.Seller(request.Seller)
	if err := cmp.Or(noMember, noSeller); err != nil {
		return result, err
	}
	d.BringUpToDate(member.ID)
	doubt := doubtOf(d, member.ID, request, result.Bonus-tier)
	if doubt != nil && !d.Completing {
		if !request.Offline || d.Op.Source != api.FromDesk {
			return result, doubt
		}
		// The money is in the till already.
		if doubt.Code == api.NeedsManager {
			doubt.Code = api.UnapprovedBonus
		}
		d.Effects.Review = ledger.Flag(d, request, member.Card, doubt)
	}
	d.Open(
		ledger.Lot{Kind: ledger.Money, Member: member.ID, Ref: ledger.Ref(d.Op.Key), Branch: d.Op.Branch, Seller: seller, SoldOn: d.Op.Day},
		ledger.Sold, ledger.Quantity(result.Cash+result.Bonus), result.Cash,
	)
	d.Collect(ledger.Taking{For: ledger.ForTopUp, Count: 1, Method: cmp.Or(request.With, api.Cash), Amount: request.Cash, Seller: seller})
	result.Wallet = Of(d, member.ID)
	return result, nil
}

func doubtOf(d *ledger.Draft, member ledger.MemberID, request api.TopUp, extraBonus api.Money) (doubt *api.Problem) {
	// Without a cap of its own, a wallet still stays far from overflowing.
	room := cmp.Or(d.Settings.WalletCap, 1000*api.MaxMoney)
	for _, lot := range d.LotsOf(member, ledger.Money, ledger.HeldMoney) {
		room -= lot.Value
	}
	switch {
	case extraBonus > 0 && !d.Op.MayGive(request.Reason):
		doubt = api.NewProblem(api.NeedsManager, "a bonus above the chain's tier needs a reason and a manager")
		doubt.Amount = extraBonus
	case request.Cash > room:
		doubt = api.NewProblem(api.WalletFull, "the wallet has room for %d more", max(room, 0))
		doubt.Amount = max(room, 0)
	}
	return doubt
}

// Of is a member's wallet.
func Of(d *ledger.Draft, member ledger.MemberID) (wallet api.Wallet) {
	for _, lot := range d.LotsOf(member, ledger.Money, ledger.HeldMoney) {
		if lot.Kind == ledger.HeldMoney {
			wallet.Held += api.Money(lot.Remaining)
		} else {
			wallet.Cash += lot.Value
			wallet.Bonus = wallet.Bonus + api.Money(lot.Remaining) - lot.Value
		}
	}
	return wallet
}
