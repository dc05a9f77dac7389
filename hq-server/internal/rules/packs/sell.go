package packs

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/ledger/calendar"
)

// Open gives a member a pack, with its terms and prices frozen. It makes a lot
// of each item, and shares what was paid among them by their list value.
func Open(d *ledger.Draft, pack ledger.Lot, paid api.Money) api.Pack {
	product := d.Products.Get(pack.Terms)
	pack.Branch = d.Op.Branch
	pack.SoldOn = d.Op.Day
	if !product.FromFirstUse {
		pack.FirstDay, pack.LastDay = calendar.Validity(product, d.Op.Day)
	}
	prices := make([]api.Money, len(product.Items))
	weights := make([]api.Money, len(product.Items))
	for i, item := range product.Items {
		prices[i] = ListPrice(d.Catalogue, item)
		weights[i] = weightOf(ledger.Quantity(item.Visits), prices[i])
	}
	var lots []ledger.Lot
	for i, share := range ledger.Split(paid, weights) {
		lot := pack
		item := product.Items[i]
		lot.Kind = ledger.Visits
		lot.Item = i
		lot.ListPrice = prices[i]
		if item.Visits == 0 {
			lot.Kind = ledger.Pass
		}
		lots = append(lots, d.Open(lot, ledger.Sold, ledger.Quantity(item.Visits), share))
		lot.Free = true
		if item.Bonus > 0 {
			lots = append(lots, d.Open(lot, ledger.Sold, ledger.Quantity(item.Bonus), 0))
		}
	}
	return describe(d.Catalogue, lots, pack.Member)[0]
}

// weightOf is an item's list value. A pass counts as one visit.
func weightOf(visits ledger.Quantity, listPrice api.Money) api.Money {
	return api.Money(max(visits, 1)) * max(listPrice, 1)
}

// SellAgain shares a new payment among the items of a pack, as [Open] shared the
// first. The entries are those that [ledger.Draft.UndoPayments] returned.
func SellAgain(d *ledger.Draft, entries []ledger.Entry, pack api.PackID, paid api.Money) error {
	var sold []ledger.Entry
	var weights []api.Money
	for _, entry := range entries {
		lot := d.Lot(entry.Lot)
		if entry.Cause != ledger.Sold || lot.Ref != ledger.Ref(pack) {
			continue
		}
		weight := weightOf(entry.Quantity, lot.ListPrice)
		if lot.Free {
			weight = 0
		}
		sold = append(sold, entry)
		weights = append(weights, weight)
	}
	for i, share := range ledger.Split(paid, weights) {
		if err := d.Revalue(entries, sold[i], share); err != nil {
			return err
		}
	}
	return nil
}

// ListPrice is the list price of one of an item's visits: that of its dearest service, per visit that
// the service takes.
func ListPrice(catalogue *ledger.Catalogue, item api.Item) (price api.Money) {
	for _, service := range item.Services {
		price = max(price, ledger.Portion(catalogue.Services.Get(catalogue.Services.ID(service)).Price, 1, item.Cost(service)))
	}
	return price
}
