package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/punchcard/client/importer/cell"
	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

// maxAdditions stops a column of notes, taken for products, from filling the catalogue.
const maxAdditions = 2000

// Additions is what an import adds to the catalogue. The prices are the highest
// that were paid, so the products are off sale until the owner has seen to them.
type Additions struct {
	Branches []*api.Branch  `json:"branches"`
	Services []*api.Service `json:"services"`
	Products []*api.Product `json:"products"`
}

// A nameKey is the form in which names are compared.
type nameKey string

func keyOf[Text ~string](name Text) nameKey {
	return nameKey(strings.TrimRight(strings.ReplaceAll(cell.Fold(string(name)), " ", ""), ".。"))
}

// A shelf is one kind of thing: those that HQ has, and those that the file names besides.
type shelf[Code ~string, Thing any] struct {
	things map[Code]*Thing
	named  map[nameKey][]Code
	absent map[Code]bool // not at HQ
	wanted map[Code]bool // and needed by a member who will be imported
}

func newShelf[Code ~string, Thing api.Listed[Code]](things []Thing) shelf[Code, Thing] {
	s := shelf[Code, Thing]{map[Code]*Thing{}, map[nameKey][]Code{}, map[Code]bool{}, map[Code]bool{}}
	for _, thing := range things {
		code, name := thing.Label()
		s.things[code] = &thing
		s.named[keyOf(name)] = append(s.named[keyOf(name)], code)
	}
	for _, thing := range things {
		if code, name := thing.Label(); keyOf(code) != keyOf(name) {
			s.named[keyOf(code)] = append(s.named[keyOf(code)], code)
		}
	}
	return s
}

// add makes a code from the name.
func (s shelf[Code, Thing]) add(name api.Name, thing func(Code) Thing) Code {
	words := strings.FieldsFunc(string(name), func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	base := fmt.Sprintf("%.*s", api.MaxNumber-8, strings.Join(words, "-"))
	code := Code(base)
	for n := 2; s.things[code] != nil; n++ {
		code = Code(fmt.Sprint(base, "-", n))
	}
	s.things[code] = new(thing(code))
	s.named[keyOf(name)] = append(s.named[keyOf(name)], code)
	s.absent[code] = true
	return code
}

func (s shelf[Code, Thing]) findOrAdd(name api.Name, thing func(Code) Thing) Code {
	if codes := s.named[keyOf(name)]; len(codes) > 0 {
		return codes[0]
	}
	return s.add(name, thing)
}

// want lists a thing that HQ lacks, once, and returns it.
func (s shelf[Code, Thing]) want(code Code, list *[]*Thing) *Thing {
	if !s.absent[code] {
		return nil
	}
	if !s.wanted[code] {
		s.wanted[code] = true
		*list = append(*list, s.things[code])
	}
	return s.things[code]
}

// A catalogue turns the file's names into codes.
type catalogue struct {
	branches shelf[api.BranchCode, api.Branch]
	services shelf[api.ServiceCode, api.Service]
	products shelf[api.ProductCode, api.Product]
}

func newCatalogue(hq api.Catalogue) *catalogue {
	return &catalogue{newShelf(hq.Branches), newShelf(hq.Services), newShelf(hq.Products)}
}

func (c *catalogue) check() error {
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
		codes = append(codes,
			c.services.findOrAdd(name, func(code api.ServiceCode) api.Service { return api.Service{Code: code, Name: name} }))
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}

// sameItem reports whether two rows may be for the same item of a product.
func (c *catalogue) sameItem(a, b Row) bool {
	return a.Services == nil || b.Services == nil ||
		a.Unlimited == b.Unlimited && slices.Equal(c.codesOf(a.Services), c.codesOf(b.Services))
}

// pack finds a product of the rows' name that has their items, or plans one.
func (c *catalogue) pack(rows []Row) (api.OpeningPack, error) {
	first := rows[0]
	pack := api.OpeningPack{Name: first.Product, Branch: c.branch(first.Branch), LastDay: first.LastDay}
	for _, row := range rows {
		if row.Services == nil {
			row.Services = []api.Name{row.Product}
		}
		pack.Items = append(
			pack.Items,
			api.OpeningItem{Services: c.codesOf(row.Services), Left: row.Left, Total: orZero(row.Total), Paid: row.Paid},
		)
	}
	var fitting, atHQ []*api.Product
	for _, code := range c.products.named[keyOf(pack.Name)] {
		product := c.products.things[code]
		if !c.products.absent[code] {
			atHQ = append(atHQ, product)
		}
		if pack.Fits(*product) && (len(product.Items) == len(pack.Items) || !c.products.absent[code]) {
			fitting = append(fitting, product)
		}
	}
	switch {
	case len(fitting) > 0:
		pack.Product = slices.MinFunc(fitting, func(a, b *api.Product) int { return cmp.Compare(len(a.Items), len(b.Items)) }).Code
	case first.Services == nil && len(atHQ) > 0 && len(atHQ[0].Items) > 1:
		return pack, wording.Say("row.which_service", "Value", pack.Name)
	case first.Services == nil && len(atHQ) > 0 && (atHQ[0].Items[0].Visits == 0) == first.Unlimited:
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
		terms := api.Item{Services: item.Services}
		if item.Left != nil {
			terms.Visits = max(item.Total, *item.Left, 1)
		}
		product.Items = append(product.Items, terms)
	}
	return product
}

// want adds what a member's changes need and HQ lacks.
func (c *catalogue) want(member api.Opening, changes []api.OpeningChange, added *Additions) {
	for _, change := range changes {
		switch {
		case !change.Outcome.Writes() || change.Outcome == api.ImportRemoved:
		case change.Pack == nil:
			c.branches.want(member.Branch, &added.Branches)
		default:
			pack := (*member.Packs)[*change.Pack]
			c.branches.want(pack.Branch, &added.Branches)
			if change.Outcome != api.ImportCompleted {
				c.wantProduct(pack, added)
			}
		}
	}
}

func (c *catalogue) wantProduct(pack api.OpeningPack, added *Additions) {
	product := c.products.want(pack.Product, &added.Products)
	if product == nil {
		return
	}
	var price api.Money
	for _, item := range pack.Items {
		price += orZero(item.Paid)
		if terms := &product.Items[item.PlaceIn(*product)]; item.Left != nil {
			terms.Visits = max(terms.Visits, item.Total, *item.Left)
		}
		for _, code := range item.Services {
			if service := c.services.want(code, &added.Services); service != nil && item.Total > 0 {
				service.Price = max(service.Price, orZero(item.Paid)/api.Money(item.Total))
			}
		}
	}
	product.Price = min(max(product.Price, price), api.MaxMoney)
}
