// Package packs holds the rules for prepaid visits.
package packs

import (
	"cmp"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// itemOf is the terms that a lot was sold on.
func itemOf(catalogue *ledger.Catalogue, lot ledger.Lot) api.Item {
	return catalogue.Products.Get(lot.Terms).Items[lot.Item]
}

// Describe groups lots into their packs, oldest first.
func Describe(catalogue *ledger.Catalogue, lots []ledger.Lot) []api.Pack {
	packs := []api.Pack{}
	for _, lot := range slices.SortedFunc(slices.Values(lots), func(a, b ledger.Lot) int { return cmp.Compare(a.ID, b.ID) }) {
		if len(packs) == 0 || packs[len(packs)-1].ID != lot.Pack {
			product := catalogue.Products.Get(lot.Terms)
			packs = append(
				packs,
				api.Pack{ID: lot.Pack, Product: product.Code, Name: product.Name, FirstDay: lot.FirstDay, LastDay: lot.LastDay},
			)
		}
		item := api.PackItem{Item: itemOf(catalogue, lot)}
		if !lot.Unlimited() {
			item.Remaining = new(api.Visits(lot.Remaining))
		}
		pack := &packs[len(packs)-1]
		pack.Items = append(pack.Items, item)
	}
	return packs
}
