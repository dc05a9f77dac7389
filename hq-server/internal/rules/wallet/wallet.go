// Package wallet holds the rules for stored money.
package wallet

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// TopUp stores cash, and a bonus with it.
func TopUp(d *ledger.Draft, request api.TopUp) (api.ToppedUp, error) {
	member, err := d.Identify(request.Who)
	if err != nil {
		return api.ToppedUp{}, err
	}
	seller, err := d.Seller(request.Seller)
	if err != nil {
		return api.ToppedUp{}, err
	}
	d.BringUpToDate(member.ID)
	tier := d.Settings.BonusFor(request.Cash)
	bonus := tier
	if request.Bonus != nil {
		bonus = *request.Bonus
	}
	objection := objectionTo(d, member.ID, request, bonus-tier)
	if objection != nil && !d.Completing {
		takenOffline := request.Offline && d.Op.Source == api.FromDesk
		if !takenOffline {
			return api.ToppedUp{}, objection
		}
		// The money is in the till already, so the top-up is posted and a manager reviews it.
		if objection.Code == api.NeedsManager {
			objection.Code = api.UnapprovedBonus
		}
		ledger.Flag(d, request, member.Card, objection)
	}
	lot := ledger.Lot{
		Kind:   ledger.Money,
		Member: member.ID,
		Ref:    ledger.Ref(d.Op.Key),
		Branch: d.Op.Branch,
		Seller: seller,
		SoldOn: d.Op.Day,
	}
	d.Open(lot, ledger.Sold, ledger.Quantity(request.Cash+bonus), request.Cash)
	d.Collect(ledger.Taking{For: ledger.ForTopUp, Count: 1, Method: cmp.Or(request.With, api.Cash), Amount: request.Cash, Seller: seller})
	return api.ToppedUp{
		Verdict: d.Op.Verdict(), Cash: request.Cash, Bonus: bonus, Wallet: Of(d, member.ID), BusinessDay: d.Op.Day, Reason: request.Reason,
	}, nil
}

// objectionTo is what is wrong with a top-up, or nil.
func objectionTo(d *ledger.Draft, member ledger.MemberID, request api.TopUp, extraBonus api.Money) (objection *api.Problem) {
	// A chain that sets no cap still gets one, which keeps a wallet far from overflowing.
	room := cmp.Or(d.Settings.WalletCap, 1000*api.MaxMoney)
	for _, lot := range d.LotsOf(member, ledger.Money, ledger.HeldMoney) {
		room -= lot.Value
	}
	switch {
	case extraBonus > 0 && !d.Op.MayGive(request.Reason):
		objection = api.NewProblem(api.NeedsManager, "a bonus above the chain's tier needs a reason and a manager")
		objection.Amount = extraBonus
	case request.Cash > room:
		objection = api.NewProblem(api.WalletFull, "the wallet has room for %d more", max(room, 0))
		objection.Amount = max(room, 0)
	}
	return objection
}

// Of is a member's wallet.
func Of(d *ledger.Draft, member ledger.MemberID) (wallet api.Wallet) {
	for _, lot := range d.LotsOf(member, ledger.Money, ledger.HeldMoney) {
		if lot.Kind == ledger.HeldMoney {
			wallet.Held += api.Money(lot.Remaining)
		} else {
			wallet.Cash += lot.Value
			wallet.Bonus += api.Money(lot.Remaining) - lot.Value
		}
	}
	return wallet
}
