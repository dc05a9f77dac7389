// Package stock holds the rules for goods. Each branch's stock of a good is one lot.
package stock

import (
	"fmt"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// shelf is a branch's stock of a good. It has no id until something is received.
func shelf(d *ledger.Draft, goods api.GoodsCode, branch ledger.BranchID) ledger.Lot {
	ref := ledger.Ref(fmt.Sprintf("%s at %s", goods, d.Branches.Get(branch).Code))
	found := d.Named(ref, ledger.Stock)
	if len(found) > 0 {
		return found[0]
	}
	return ledger.Lot{Kind: ledger.Stock, Ref: ref, Branch: branch}
}

// Receive adds a delivery.
func Receive(d *ledger.Draft, request api.ReceiveStock) (api.StockLevel, error) {
	lot := shelf(d, request.Goods, d.Op.Branch)
	return move(d, lot, ledger.Received, api.CountStock{
		Goods: request.Goods, Count: api.Count(lot.Remaining) + request.Count, Reason: request.Reason,
	})
}

// Correct makes the stock what was counted.
func Correct(d *ledger.Draft, request api.CountStock) (api.StockLevel, error) {
	return move(d, shelf(d, request.Goods, d.Op.Branch), ledger.Adjusted, request)
}

func move(d *ledger.Draft, lot ledger.Lot, cause ledger.Cause, to api.CountStock) (api.StockLevel, error) {
	result := api.StockLevel{Verdict: d.Op.Verdict(), Goods: to.Goods, Was: api.Count(lot.Remaining), Stock: to.Count, Reason: to.Reason}
	if to.Count > api.MaxCount {
		return result, api.BadField("count", "would take the stock over the limit of %d", api.MaxCount)
	}
	if _, err := d.Goods.Find(to.Goods); err != nil {
		return result, err
	}
	change := ledger.Quantity(to.Count) - lot.Remaining
	if lot.ID == 0 {
		d.Open(lot, cause, change, 0)
	} else {
		d.Post(lot.ID, cause, change, 0)
	}
	return result, nil
}

// Sell takes goods off the shelf.
func Sell(d *ledger.Draft, member ledger.Member, id ledger.GoodsID, count api.Count) error {
	goods := d.Goods.Get(id)
	switch {
	case !goods.OnSale(d.Op.Received) && !d.Completing:
		return api.NewProblem(api.NotOnSale, "%q is not on sale now", goods.Code)
	case goods.PerMember > 0 && member.ID == 0:
		return api.NewProblem(api.NeedsMember, "%q is only for members", goods.Code)
	case goods.PerMember > 0:
		if err := d.CountForMember(member, int64(id), count, goods.PerMember); err != nil {
			return err
		}
	}
	lot := shelf(d, goods.Code, d.Op.Branch)
	if lot.Remaining < ledger.Quantity(count) {
		refusal := api.NewProblem(api.SoldOut, "%d of %q are in stock", lot.Remaining, goods.Code)
		refusal.Remaining = new(api.Visits(lot.Remaining))
		return refusal
	}
	d.Post(lot.ID, ledger.Used, -ledger.Quantity(count), 0)
	return nil
}

// Of is a good and its stock at each branch within the reader's reach.
func Of(d *ledger.Draft, query api.GoodsQuery) (api.StockedGoods, error) {
	id := d.Goods.ID(query.Code)
	if id == 0 {
		return api.StockedGoods{}, api.Missing(api.UnknownGoods, "no good has this code")
	}
	result := api.StockedGoods{Goods: d.Goods.Get(id), Stock: map[api.BranchCode]api.Count{}}
	for _, branch := range d.Branches.All() {
		lot := shelf(d, query.Code, d.Branches.ID(branch.Code))
		if lot.ID != 0 && d.Op.Reaches(lot.Branch) {
			result.Stock[branch.Code] = api.Count(lot.Remaining)
		}
	}
	return result, nil
}
