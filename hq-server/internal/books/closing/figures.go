package closing

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/totals"
	"example.com/punchcard/hq-server/internal/ledger"
)

func (d day) figures() (f api.Figures) {
	byMethod := map[api.Method]api.Money{}
	for key, sum := range d.Sum(d.span, totals.Takings) {
		ledger.Purpose(key.Kind).AddTo(&f, sum.Value)
		byMethod[api.Method(key.Cause)] += sum.Value
	}
	f.Takings = listTakings(byMethod)
	for _, sum := range d.Sum(d.span, totals.Services) {
		f.Redemptions = tallyOf(sum, f.Redemptions)
	}
	return f
}

// listTakings puts the ways of paying in their usual order, and leaves out those that took nothing.
func listTakings(byMethod map[api.Method]api.Money) []api.Takings {
	takings := []api.Takings{}
	for _, method := range append(slices.Clone(api.Methods), api.WithWallet, api.WithPoints) {
		if byMethod[method] != 0 {
			takings = append(takings, api.Takings{With: method, Amount: byMethod[method]})
		}
	}
	return takings
}

// tallyOf is a tally with a sum of redemptions added to it.
func tallyOf(sum totals.Sum, before api.Tally) api.Tally {
	return api.Tally{
		Count:  before.Count + api.Count(sum.Count),
		Visits: before.Visits + api.Visits(sum.Quantity),
		Value:  before.Value + sum.Value,
	}
}

// since is how much a day's figures have changed from then to now.
func since(now, then api.Figures) api.Figures {
	byMethod := map[api.Method]api.Money{}
	for _, takings := range now.Takings {
		byMethod[takings.With] += takings.Amount
	}
	for _, takings := range then.Takings {
		byMethod[takings.With] -= takings.Amount
	}
	return api.Figures{
		Sales:   now.Sales - then.Sales,
		TopUps:  now.TopUps - then.TopUps,
		Refunds: now.Refunds - then.Refunds,
		Takings: listTakings(byMethod),
		Redemptions: api.Tally{
			Count:  now.Redemptions.Count - then.Redemptions.Count,
			Visits: now.Redemptions.Visits - then.Redemptions.Visits,
			Value:  now.Redemptions.Value - then.Redemptions.Value,
		},
	}
}
