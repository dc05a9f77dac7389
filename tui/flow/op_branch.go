package flow

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

// These are about the branch, and involve no member.
func init() {
	register(api.StockReceipts, operation[api.ReceiveStock, api.StockLevel]{
		describe: func(d *kit.Desk, delivery api.ReceiveStock, _ api.StockLevel) []string {
			return []string{d.T("entry.received", "Goods", d.GoodsName(delivery.Goods), "N", delivery.Count)}
		},
		slip:           noSlip,
		noEffectOnCard: true,
		afterwards:     stockLeft,
	})

	register(api.StockCounts, operation[api.CountStock, api.StockLevel]{
		describe: func(d *kit.Desk, count api.CountStock, _ api.StockLevel) []string {
			return []string{d.T("entry.counted", "Goods", d.GoodsName(count.Goods), "N", count.Count)}
		},
		slip:           noSlip,
		noEffectOnCard: true,
		afterwards:     stockLeft,
	})

	register(api.DayCloses, operation[api.CloseDay, api.DayClose]{
		describe: func(d *kit.Desk, closing api.CloseDay, _ api.DayClose) []string {
			return []string{kit.Join(d.T("close.title"), string(closing.Day))}
		},
		slip:           noSlip,
		noEffectOnCard: true,
		keepCopy:       true,
	})
}

func stockLeft(d *kit.Desk, level api.StockLevel) headline {
	return headline{sentence: d.T("stock.level", "N", level.Stock, "Was", level.Was)}
}
