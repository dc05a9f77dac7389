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
	lots, err := lotsOf(d, request)
	if err := cmp.Or(d.Op.CheckTime(), err); err != nil {
		return result, err
	}
	q, err := quote(d, lots, request.Cause)
	result.Amount = *cmp.Or(request.Amount, &q.Amount)
	d.Effects.Member = lots[0].Member
	switch {
	case err != nil && (request.Amount == nil || !slices.ContainsFunc(lots, func(lot ledger.Lot) bool { return lot.Unknowns != 0 })):
		return result, err
	case err != nil: // an imported pack, whose amount is for the manager to say
	case request.Quoted != nil && *request.Quoted != q.Amount:
		return result, api.NewProblem(api.QuoteChanged, "the quote is now %d", q.Amount)
	case result.Amount > q.Paid:
		refusal := api.NewProblem(api.OverPaid, "%d was paid", q.Paid)
		refusal.Amount = q.Paid
		return result, refusal
	default:
		result.Quote = &q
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

func lotsOf(d *ledger.Draft, request api.Refund) ([]ledger.Lot, error) {
	if request.Pack == "" {
		return walletLots(d, request.Who)
	}
	lots, err := packLots(d, request.Pack)
	if member, _ := d.Member(request.Who); err == nil && request.Who != (api.Who{}) && member.ID != lots[0].Member {
		return nil, api.NewProblem(api.UnknownPack, "the member has no pack %s", request.Pack)
	}
	return lots, err
}

// packLots takes the id of a pack, or else of a top-up, whose key may look the same.
func packLots(d *ledger.Draft, pack api.PackID) ([]ledger.Lot, error) {
	lots := d.Named(ledger.Ref(pack), ledger.Visits, ledger.Pass)
	if topUp := d.Named(ledger.Ref(pack), ledger.Money); len(lots) == 0 && len(topUp) > 0 {
		if err := refuseHeld(d, topUp[0].Member); err != nil {
			return nil, err
		}
		lots = d.Named(ledger.Ref(pack), ledger.Money)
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
	if err := cmp.Or(err, refuseHeld(d, member.ID)); err != nil {
		return nil, err
	}
	lots := d.LotsOf(member.ID, ledger.Money)
	if len(lots) == 0 {
		return nil, api.NewProblem(api.NotEnoughMoney, "the wallet is empty")
	}
	return lots, nil
}

// refuseHeld keeps a hold from being given back to a closed lot.
func refuseHeld(d *ledger.Draft, member ledger.MemberID) error {
	d.BringUpToDate(member)
	if len(d.LotsOf(member, ledger.HeldMoney)) > 0 {
		return api.NewProblem(api.HoldOpen, "part of the wallet is held")
	}
	return nil
}
