package owner

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

func branches(d *kit.Desk) {
	list(d, kit.Listing[api.Branch]{
		Heading: func() (string, []string) {
			return d.T("owner.branches"), []string{d.T("field.title"), d.T("field.code")}
		},
		Cells: func(b api.Branch) []string { return []string{string(b.Name), string(b.Code)} },
	}, func(c api.Catalogue) []api.Branch { return c.Branches }, editBranch)
}

func editBranch(d *kit.Desk, branch api.Branch) {
	edit(d, kit.Join(d.T("field.branch"), string(branch.Code)), routeFor(branch.Code, api.Branches, api.BranchEdits), &branch,
		codeField(d, &branch.Code), d.NameField(d.T("field.title"), &branch.Name))
}

func services(d *kit.Desk) {
	list(d, kit.Listing[api.Service]{
		Heading: func() (string, []string) {
			return d.T("owner.services"), []string{d.T("field.title"), d.T("field.code"), kit.Right(d.T("field.list_price"))}
		},
		Cells: func(s api.Service) []string {
			return []string{string(s.Name), string(s.Code), kit.Right(d.Money(s.Price))}
		},
	}, func(c api.Catalogue) []api.Service { return c.Services }, editService)
}

func editService(d *kit.Desk, service api.Service) {
	edit(d, kit.Join(d.T("field.service"), string(service.Code)), routeFor(service.Code, api.Services, api.ServiceEdits), &service,
		codeField(d, &service.Code), d.NameField(d.T("field.title"), &service.Name), priceField(d, &service.Price))
}

func priceField(d *kit.Desk, into *api.Money) *kit.Field {
	return d.MoneyField(d.T("field.list_price"), into, 0, api.MaxMoney)
}

func retiredField(d *kit.Desk, into *bool) *kit.Field {
	return kit.FlagField(d.T("field.state"), into, d.T("owner.on_sale"), d.T("owner.retired")).Aside()
}

func goods(d *kit.Desk) {
	list(d, kit.Listing[api.Goods]{
		Heading: func() (string, []string) {
			return d.T("owner.goods"), []string{d.T("field.title"), d.T("field.barcode"), kit.Right(d.T("field.list_price")), ""}
		},
		Cells: func(g api.Goods) []string {
			state := kit.When(!g.OnSale(d.Outbox.Now()), d.T("owner.retired"))
			return []string{string(g.Name), string(g.Barcode), kit.Right(d.Money(g.Price)), state}
		},
	}, func(c api.Catalogue) []api.Goods { return c.Goods }, editGoods)
}

func editGoods(d *kit.Desk, g api.Goods) {
	until := d.TimeField(d.T("field.time"), &g.SellUntil)
	form := edit(d, kit.Join(d.T("field.goods"), string(g.Code)), routeFor(g.Code, api.GoodsAdditions, api.GoodsEdits), &g,
		codeField(d, &g.Code), d.NameField(d.T("field.title"), &g.Name), priceField(d, &g.Price),
		d.CardField(d.T("field.barcode"), &g.Barcode).Optional(),
		kit.LimitField(d, d.T("field.per_member"), &g.PerMember, api.MaxVisits),
		d.Switch(d.T("goods.from"), g.SellFrom != 0, d.T("goods.now"), d.T("goods.set_time"), d.TimeField(d.T("field.time"), &g.SellFrom)),
		d.Switch(d.T("goods.until"), g.SellUntil != 0, d.T("member.no_end"), d.T("goods.set_time"), until),
		retiredField(d, &g.Retired))
	form.Check(until, func() string { return kit.When(g.Check() != nil, d.T("error.order")) })
}
