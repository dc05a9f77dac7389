package importer

import (
	"cmp"
	"slices"

	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

// maxAdditions keeps the catalogue from being filled with rubbish when, say, a column of notes
// is mistaken for the products.
const maxAdditions = 2000

// Additions is what an import adds to the catalogue. Each price is only a guess, the highest
// that anyone paid, so the products are kept off sale until the owner has checked them.
type Additions struct {
	Branches []*api.Branch  `json:"branches"`
	Services []*api.Service `json:"services"`
	Products []*api.Product `json:"products"`
}

// A catalogue turns the file's names into codes.
type catalogue struct {
	branches shelf[api.BranchCode, api.Branch]
	services shelf[api.ServiceCode, api.Service]
	products shelf[api.ProductCode, api.Product]
}

func newCatalogue(hq api.Catalogue) *catalogue {
	return &catalogue{branches: newShelf(hq.Branches), services: newShelf(hq.Services), products: newShelf(hq.Products)}
}

func (c *catalogue) checkSize() error {
	if len(c.branches.absent)+len(c.services.absent)+len(c.products.absent) > maxAdditions {
		return wording.Say("file.too_many_additions", "Max", maxAdditions)
	}
	return nil
}

func (c *catalogue) branch(name api.Name) api.BranchCode {
	if name == "" {
		return ""
	}
	return c.branches.findOrAdd(name, func(code api.BranchCode) api.Branch { return api.Branch{Code: code, Name: name} })
}

func (c *catalogue) codesOf(services []api.Name) (codes []api.ServiceCode) {
	for _, name := range services {
		code := c.services.findOrAdd(name, func(code api.ServiceCode) api.Service { return api.Service{Code: code, Name: name} })
		codes = append(codes, code)
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}

// sameItem reports whether two rows may be for the same item of a product.
func (c *catalogue) sameItem(a, b Row) bool {
	if a.Services == nil || b.Services == nil {
		return true
	}
	return a.Unlimited == b.Unlimited && slices.Equal(c.codesOf(a.Services), c.codesOf(b.Services))
}

// pack makes one pack of some rows, an item of each. Its product is one that has the rows'
// product name and their items. If there is none, a new product is planned.
func (c *catalogue) pack(rows []Row) (api.OpeningPack, error) {
	first := rows[0]
	pack := api.OpeningPack{Name: first.Product, Branch: c.branch(first.Branch), LastDay: first.LastDay}
	for _, row := range rows {
		if row.Services == nil {
			row.Services = []api.Name{row.Product}
		}
		item := api.OpeningItem{Services: c.codesOf(row.Services), Left: row.Left, Total: orZero(row.Total), Paid: row.Paid}
		pack.Items = append(pack.Items, item)
	}
	var fitting, atHQ []*api.Product
	for _, code := range c.products.named[keyOf(pack.Name)] {
		product := c.products.things[code]
		if !c.products.absent[code] {
			atHQ = append(atHQ, product)
		}
		// A product at HQ may have more items than the pack. One that is only planned must have as many.
		if pack.Fits(*product) && (len(product.Items) == len(pack.Items) || !c.products.absent[code]) {
			fitting = append(fitting, product)
		}
	}
	// A row that names no service can still be for HQ's product of that name, if that has only one item.
	byNameAlone := first.Services == nil && len(atHQ) > 0
	switch {
	case len(fitting) > 0:
		pack.Product = slices.MinFunc(fitting, func(a, b *api.Product) int { return cmp.Compare(len(a.Items), len(b.Items)) }).Code
	case byNameAlone && len(atHQ[0].Items) > 1:
		return pack, wording.Say("row.which_service", "Value", pack.Name)
	case byNameAlone && (atHQ[0].Items[0].Visits == 0) == first.Unlimited:
		pack.Product = atHQ[0].Code
		pack.Items[0].Services = atHQ[0].Items[0].Services
	default:
		pack.Product = c.products.add(pack.Name, func(code api.ProductCode) api.Product { return productFor(code, pack) })
	}
	return pack, nil
}

func productFor(code api.ProductCode, pack api.OpeningPack) api.Product {
	product := api.Product{Code: code, Name: pack.Name, Retired: true}
	for _, item := range pack.Items {
		planned := api.Item{Services: item.Services}
		if item.Left != nil {
			planned.Visits = max(item.Total, *item.Left, 1)
		}
		product.Items = append(product.Items, planned)
	}
	return product
}

// want adds what a member's changes need and HQ lacks.
func (c *catalogue) want(member api.Opening, changes []api.OpeningChange, added *Additions) {
	for _, change := range changes {
		if !change.Outcome.Writes() || change.Outcome == api.ImportRemoved {
			continue
		}
		if change.Pack == nil {
			c.branches.want(member.Branch, &added.Branches)
			continue
		}
		pack := (*member.Packs)[*change.Pack]
		c.branches.want(pack.Branch, &added.Branches)
		if change.Outcome != api.ImportCompleted {
			c.wantProduct(pack, added)
		}
	}
}

// wantProduct adds a pack's product and services, if HQ lacks them, and raises their visits
// and prices to those of this pack.
func (c *catalogue) wantProduct(pack api.OpeningPack, added *Additions) {
	product := c.products.want(pack.Product, &added.Products)
	if product == nil {
		return
	}
	var price api.Money
	for _, item := range pack.Items {
		price += orZero(item.Paid)
		planned := &product.Items[item.PlaceIn(*product)]
		if item.Left != nil {
			planned.Visits = max(planned.Visits, item.Total, *item.Left)
		}
		for _, code := range item.Services {
			service := c.services.want(code, &added.Services)
			if service != nil && item.Total > 0 {
				service.Price = max(service.Price, orZero(item.Paid)/api.Money(item.Total))
			}
		}
	}
	product.Price = min(max(product.Price, price), api.MaxMoney)
}
