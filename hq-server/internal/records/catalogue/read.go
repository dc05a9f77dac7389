// Package catalogue edits and lists the chain's branches, services, products,
// goods, coupon batches and settings.
package catalogue

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// Read is the catalogue, with the staff who work where the reader does.
func Read(r store.Reading, _ api.Nothing) (api.Catalogue, error) {
	staff := slices.DeleteFunc(r.Staff.All(), func(person api.Staff) bool {
		return r.Actor.Branches != nil && !slices.ContainsFunc(r.Actor.Branches, func(branch ledger.BranchID) bool {
			return person.WorksAt(r.Branches.Get(branch).Code)
		})
	})
	return api.Catalogue{
		Chain: r.Chain, Edition: r.Edition, Settings: r.Settings,
		Branches: r.Branches.All(), Services: r.Services.All(), Products: r.Products.All(), Staff: staff,
		Goods: r.Goods.All(), Batches: r.Batches.All(),
	}, nil
}
