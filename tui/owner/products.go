package owner

import (
	"slices"
	"strings"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

const mostItems = 20

func products(d *kit.Desk) {
	list(d, kit.Listing[api.Product]{
		Heading: func() (string, []string) {
			return d.T("owner.products"), []string{d.T("field.title"), kit.Right(d.T("field.list_price")), d.T("product.validity"), ""}
		},
		Cells: func(p api.Product) []string {
			return []string{string(p.Name), kit.Right(d.Money(p.Price)), validity(d, p), kit.When(p.Retired, d.T("owner.retired"))}
		},
		Details: func(p api.Product) []string {
			return kit.Each(p.Items, func(item api.Item) string { return itemTerms(d, item) })
		},
	}, func(c api.Catalogue) []api.Product { return c.Products }, editProduct)
}

func validity(d *kit.Desk, p api.Product) string {
	length := d.T("age.days", "N", p.ValidDays)
	if p.ValidMonths > 0 {
		length = d.T("age.months", "N", p.ValidMonths)
	}
	switch {
	case p.ValidDays+p.ValidMonths == 0:
		return d.T("product.for_ever")
	case p.FromFirstUse:
		return d.T("product.after_first_use", "Length", length)
	default:
		return length
	}
}

func itemTerms(d *kit.Desk, item api.Item) string {
	parts := []string{d.T("entry.visits", "Service", d.ServiceNames(item.Services), "N", item.Visits)}
	if item.Visits == 0 {
		parts = []string{d.ServiceNames(item.Services), d.T("unlimited")}
	}
	if item.Bonus > 0 {
		parts = append(parts, d.T("item.plus_free", "N", item.Bonus))
	}
	for _, service := range item.Services {
		if item.Cost(service) > 1 {
			parts = append(parts, d.T("item.takes", "Service", d.ServiceName(service), "N", item.Cost(service)))
		}
	}
	for _, limit := range item.Limits {
		parts = append(parts, d.T("member.limit", "Max", limit.Max, "Per", d.T("per."+string(limit.Per))))
	}
	return strings.Join(parts, " ")
}

// A productScreen holds a product while its terms and items are edited, and saves them together.
type productScreen struct {
	kit.Pager[api.Item]
	product api.Product
	route   api.Route[api.Product, api.Saved]
	state   editing
}

type editing int

const (
	unchanged editing = iota
	changed
	saving
)

func editProduct(d *kit.Desk, product api.Product) {
	if len(d.Cache.Catalogue().Services) == 0 {
		d.Notice = d.T("product.services_first")
		return
	}
	s := &productScreen{product: product, route: routeFor(product.Code, api.Products, api.ProductEdits)}
	s.Desk = d
	s.Fetch = func(_ api.Cursor, then func(api.Page[api.Item], error)) {
		then(api.Page[api.Item]{Items: s.product.Items}, nil)
	}
	if product.Code != "" {
		d.Open(s)
		return
	}
	s.editTerms(func() {
		d.Open(s)
		s.editItem(0, api.Item{})
	})
}

func (s *productScreen) editTerms(then func()) {
	const days, months, forEver = 0, 1, 2
	p := s.product
	lasts := &kit.Field{
		Label:   s.T("product.validity"),
		Choices: []string{s.T("product.days"), s.T("product.months"), s.T("product.for_ever")},
	}
	if p.ValidMonths > 0 {
		lasts.Chosen = months
	} else if p.ValidDays == 0 && p.Code != "" {
		lasts.Chosen = forEver
	}
	code := codeField(s.Desk, &p.Code)
	if s.route == api.Products { // a new product's code can be changed until it is saved
		code = kit.CodeField(s.Desk, s.T("field.code"), &p.Code)
	}
	keep := func() {
		s.product = p
		s.state = changed
		then()
	}
	form := s.Fill(kit.Join(s.T("field.pack"), string(p.Code)), nil, keep,
		code, s.NameField(s.T("field.title"), &p.Name), priceField(s.Desk, &p.Price), lasts,
		kit.CountField(s.Desk, "  "+s.T("product.days"), &p.ValidDays, 1, 36600).If(func() bool { return lasts.Chosen == days }),
		kit.CountField(s.Desk, "  "+s.T("product.months"), &p.ValidMonths, 1, 1200).If(func() bool { return lasts.Chosen == months }),
		kit.FlagField("  "+s.T("product.starts"), &p.FromFirstUse, s.T("product.at_sale"), s.T("product.at_first_use")).
			If(func() bool { return lasts.Chosen != forEver }),
		branchesField(s.Desk, &p.Branches), retiredField(s.Desk, &p.Retired),
	)
	form.Verb = s.T("key.next")
}

// editItem replaces the item at a place, or adds one at the end.
func (s *productScreen) editItem(at int, item api.Item) {
	editItem(s.Desk, item, func(item api.Item) {
		s.product.Items = slices.Replace(slices.Clone(s.product.Items), at, min(at+1, len(s.product.Items)), item)
		s.state = changed
	})
}

func (s *productScreen) Actions() (actions []kit.Action) {
	if s.state == saving {
		return nil
	}
	items := s.product.Items
	at := s.At()
	if len(items) > 0 {
		actions = append(actions, kit.Action{Key: "enter", Label: s.T("key.save"), Do: s.save})
	}
	actions = append(actions, kit.Action{Key: "f3", Label: s.T("product.terms"), Do: func() { s.editTerms(func() {}) }})
	if len(items) < mostItems {
		actions = append(actions, kit.Action{Key: "f4", Label: s.T("item.add"), Do: func() { s.editItem(len(items), api.Item{}) }})
	}
	if at < len(items) {
		actions = append(actions,
			kit.Action{Key: "f5", Label: s.T("item.edit"), Do: func() { s.editItem(at, items[at]) }},
			kit.Action{Key: "f6", Label: s.T("item.remove"), Do: func() {
				s.product.Items = slices.Delete(slices.Clone(items), at, at+1)
				s.state = changed
				s.Start()
			}})
	}
	return append(actions, kit.Action{Key: "esc", Label: s.T("key.back"), Do: s.leave})
}

func (s *productScreen) leave() {
	if s.state == unchanged {
		s.Back()
		return
	}
	s.Choose(s.T("product.unsaved"), nil, kit.Answer(s.T("product.go_on"), nil), kit.Answer(s.T("product.discard"), s.Back))
}

// save does not send an unchanged product, because every edit makes a new version of its terms.
func (s *productScreen) save() {
	if s.state == unchanged {
		s.Back()
		return
	}
	s.state = saving
	flow.Direct(s.Desk, client.Prepare(s.route, s.product), func(_ api.Saved, err error) {
		if err != nil {
			s.state = changed
			s.Notice = s.Explain(err)
			return
		}
		s.state = unchanged
		if s.Top() == s {
			s.Back()
			announceSaved(s.Desk)
		}
	})
}

func (s *productScreen) Draw(p *kit.Page) {
	product := s.product
	p.Text(kit.Strong, kit.Join(string(product.Name), string(product.Code), kit.When(s.state != unchanged, s.T("product.not_saved"))))
	retired := kit.When(product.Retired, s.T("owner.retired"))
	p.Line(kit.Join(s.Money(product.Price), validity(s.Desk, product), s.BranchNames(product.Branches), retired))
	p.Text(kit.Quiet, s.T("product.frozen"))
	p.Gap()
	s.Rows(p, s.T("item.none"), []string{s.T("item.title")}, func(item api.Item) []string { return []string{itemTerms(s.Desk, item)} }, nil)
}
