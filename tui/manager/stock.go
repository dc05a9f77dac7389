package manager

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// Stock opens the goods on this branch's shelves.
func Stock(d *kit.Desk) {
	here := d.Here().Branch
	listing := &kit.Listing[api.StockedGoods]{
		Heading: func() (string, []string) {
			return kit.Join(d.T("stock.title"), d.BranchName(here)), []string{d.T("field.goods"), d.T("field.barcode"), d.T("stock.here")}
		},
		Cells: func(g api.StockedGoods) []string {
			return []string{string(g.Name), string(g.Barcode), fmt.Sprint(g.Stock[here])}
		},
		Details: func(g api.StockedGoods) []string {
			return []string{kit.Join(kit.Each(slices.Sorted(maps.Keys(g.Stock)), func(branch api.BranchCode) string {
				return fmt.Sprint(d.BranchName(branch), " ", g.Stock[branch])
			})...)}
		},
		Keys: func(g api.StockedGoods) []kit.Action {
			return []kit.Action{
				{Key: "f3", Label: d.T("stock.receive"), Do: func() { receive(d, g) }},
				{Key: "f4", Label: d.T("stock.count"), Do: func() { count(d, g) }},
			}
		},
	}
	listing.Show(d, func(after api.Cursor, then func(api.Page[api.StockedGoods], error)) { fetchStock(d, after, then) })
}

// fetchStock asks for a page of goods one by one, which is how HQ gives them.
func fetchStock(d *kit.Desk, after api.Cursor, then func(api.Page[api.StockedGoods], error)) {
	const pageSize = 30
	goods := d.Cache.Catalogue().Goods
	hq := d.Outbox.Client().As(d.Session)
	kit.Background(d, func(ctx context.Context) (page api.Page[api.StockedGoods], err error) {
		ctx, stop := context.WithTimeout(ctx, kit.Patiently)
		defer stop()
		first := int(after.Position())
		last := min(first+pageSize, len(goods))
		if last < len(goods) {
			page.Next = api.CursorAt(int64(last))
		}
		for _, good := range goods[first:last] {
			stocked, err := client.Ask(ctx, hq, api.GetGoods, api.GoodsQuery{Code: good.Code})
			if err != nil {
				return page, err
			}
			page.Items = append(page.Items, stocked)
		}
		return page, nil
	}, then)
}

func onShelf(d *kit.Desk, goods api.StockedGoods) []string {
	return []string{kit.Join(string(goods.Name), d.T("stock.now", "N", goods.Stock[d.Here().Branch]))}
}

func receive(d *kit.Desk, goods api.StockedGoods) {
	request := api.ReceiveStock{Where: d.Here(), Goods: goods.Code}
	d.Fill(d.T("stock.receive"), onShelf(d, goods), func() { flow.Submit(d, flow.Draft(d, api.StockReceipts, request, api.Who{}, "")) },
		kit.CountField(d, d.T("stock.delivered"), &request.Count, 1, api.MaxVisits), d.ReasonField(&request.Reason).Optional().Aside())
}

// count is refused while offline, because a count that reached HQ later would cancel the sales made in between.
func count(d *kit.Desk, goods api.StockedGoods) {
	request := api.CountStock{Where: d.Here(), Goods: goods.Code}
	d.Fill(d.T("stock.count"), onShelf(d, goods), func() {
		if d.Reachable() {
			flow.Submit(d, flow.Draft(d, api.StockCounts, request, api.Who{}, ""))
		} else {
			d.Notice = d.T("error.unreachable")
		}
	}, kit.CountField(d, d.T("stock.counted"), &request.Count, 0, api.MaxVisits), d.ReasonField(&request.Reason))
}
