package refunds

import (
	"cmp"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// Refund pays the quote, or the amount that the manager chose, and closes the lots.
func Refund(d *ledger.Draft, request api.Refund) (api.Refunded, error) {
	result := api.Refunded{Verdict: d.Op.Verdict(), With: cmp.Or(request.With, api.Cash), Reason: request.Reason}
	if err := d.Op.CheckTime(); err != nil {
		return result, err
	}
	lots, err := lotsOf(d, request)
	if err != nil {
		return result, err
	}
	d.Effects.Member = lots[0].Member
	result.Amount, result.Quote, err = amountOf(d, request, lots)
	if err != nil {
		return result, err
	}
	weights := make([]api.Money, len(lots))
	for i, lot := range lots {
		weights[i] = max(lot.Value, 1)
	}
	for i, share := range ledger.Split(result.Amount, weights) {
		taking := ledger.Taking{For: ledger.ForRefund, Method: result.With, Amount: -share, Seller: lots[i].Seller, SoldAt: lots[i].Branch}
		if i == 0 {
			taking.Count = 1
		}
		d.Collect(taking)
		d.Close(lots[i].ID, ledger.Refunded)
	}
	return result, nil
}

// amountOf is what a refund pays, and the quote behind that. An imported pack whose
// price is unknown has no quote, and the manager must say how much.
func amountOf(d *ledger.Draft, request api.Refund, lots []ledger.Lot) (api.Money, *api.Quote, error) {
	priceUnknown := slices.ContainsFunc(lots, func(lot ledger.Lot) bool { return lot.Unknowns != 0 })
	if priceUnknown && request.Amount != nil {
		return *request.Amount, nil, nil
	}
	q, err := quote(d, lots, request.Cause)
	if err != nil {
		return 0, nil, err
	}
	if request.Quoted != nil && *request.Quoted != q.Amount {
		return 0, nil, api.NewProblem(api.QuoteChanged, "the quote is now %d", q.Amount)
	}
	amount := q.Amount
	if request.Amount != nil {
		amount = *request.Amount
	}
	if amount > q.Paid {
		refusal := api.NewProblem(api.OverPaid, "%d was paid", q.Paid)
		refusal.Amount = q.Paid
		return 0, nil, refusal
	}
	return amount, &q, nil
}

func lotsOf(d *ledger.Draft, request api.Refund) ([]ledger.Lot, error) {
	if request.Pack == "" {
		return walletLots(d, request.Who)
	}
	lots, err := packLots(d, request.Pack)
	if err != nil || request.Who == (api.Who{}) {
		return lots, err
	}
	// Only who the member is matters here. A pack can be refunded though its card is blocked.
	member, _ := d.Member(request.Who)
	if member.ID != lots[0].Member {
		return nil, api.NewProblem(api.UnknownPack, "the member has no pack %s", request.Pack)
	}
	return lots, nil
}

// packLots finds the open lots of a pack. If no pack has the id, it looks for a top-up with that key.
func packLots(d *ledger.Draft, pack api.PackID) ([]ledger.Lot, error) {
	lots := d.Named(ledger.Ref(pack), ledger.Visits, ledger.Pass)
	topUp := d.Named(ledger.Ref(pack), ledger.Money)
	if len(lots) == 0 && len(topUp) > 0 {
		if err := refuseHeld(d, topUp[0].Member); err != nil {
			return nil, err
		}
		lots = d.Named(ledger.Ref(pack), ledger.Money) // again, since a hold may just have timed out
	}
	if len(lots) == 0 {
		return nil, api.NewProblem(api.UnknownPack, "there is no pack %s", pack)
	}
	lots = slices.DeleteFunc(lots, func(lot ledger.Lot) bool { return lot.Closed })
	if len(lots) == 0 {
		return nil, api.NewProblem(api.PackClosed, "pack %s is closed", pack)
	}
	return lots, nil
}

func walletLots(d *ledger.Draft, who api.Who) ([]ledger.Lot, error) {
	member, err := d.Member(who)
	if err != nil {
		return nil, err
	}
	if err := refuseHeld(d, member.ID); err != nil {
		return nil, err
	}
	lots := d.LotsOf(member.ID, ledger.Money)
	if len(lots) == 0 {
		return nil, api.NewProblem(api.NotEnoughMoney, "the wallet is empty")
	}
	return lots, nil
}

// refuseHeld refuses a refund while part of the wallet is held. The refund would close the lot to
// which the hold must later give its money back.
func refuseHeld(d *ledger.Draft, member ledger.MemberID) error {
	d.BringUpToDate(member)
	if len(d.LotsOf(member, ledger.HeldMoney)) > 0 {
		return api.NewProblem(api.HoldOpen, "part of the wallet is held")
	}
	return nil
}
