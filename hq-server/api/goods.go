package api

// Operations on goods and their stock.
var (
	GoodsAdditions = operation[Goods, Saved]("goods", movesNothing)
	GoodsEdits     = operation[Goods, Saved]("goods-edits", movesNothing)
	StockReceipts  = operation[ReceiveStock, StockLevel]("stock-receipts", Traits{Entries: AlwaysEntries, UndoneBy: AManager})
	StockCounts    = operation[CountStock, StockLevel]("stock-counts", Traits{Entries: AlwaysEntries, UndoneBy: AManager, Watched: true})
)

// GetGoods reads a good and its stock.
var GetGoods = Call[GoodsQuery, StockedGoods]{"GET", "/v1/goods/{code}"}

// Goods is a thing that is kept in stock.
type Goods struct {
	Code      GoodsCode  `json:"code"`
	Name      Name       `json:"name"`
	Price     Money      `json:"price"`
	Barcode   CardNumber `json:"barcode,omitempty"`
	PerMember Count      `json:"per_member,omitempty" minimum:"1" doc:"How many one member may buy, over all branches."`
	SellFrom  Instant    `json:"sell_from,omitempty"`
	SellUntil Instant    `json:"sell_until,omitempty"`
	Retired   bool       `json:"retired,omitempty"`
}

// Check reports a selling window that never opens.
func (g Goods) Check() error {
	if g.SellUntil != 0 && g.SellUntil <= g.SellFrom {
		return BadField("sell_until", "is not after sell_from")
	}
	return nil
}

// OnSale reports whether the selling window is open.
func (g Goods) OnSale(now Instant) bool {
	return !g.Retired && now >= g.SellFrom && (g.SellUntil == 0 || now < g.SellUntil)
}

// GoodsQuery names a good.
type GoodsQuery struct {
	Code GoodsCode `json:"code"`
}

// StockedGoods is a good and each branch's stock of it.
type StockedGoods struct {
	Goods
	Stock map[BranchCode]Count `json:"stock"`
}

// ReceiveStock adds a delivery to a branch's stock.
type ReceiveStock struct {
	Where
	Goods  GoodsCode `json:"goods"`
	Count  Count     `json:"count" minimum:"1"`
	Reason Name      `json:"reason,omitempty"`
}

// CountStock corrects a branch's stock to what was counted on the shelf.
type CountStock struct {
	Where
	Goods  GoodsCode `json:"goods"`
	Count  Count     `json:"count"`
	Reason Name      `json:"reason"`
}

// StockLevel is the result of [ReceiveStock] and of [CountStock].
type StockLevel struct {
	Verdict
	Goods  GoodsCode `json:"goods"`
	Was    Count     `json:"was"`
	Stock  Count     `json:"stock"`
	Reason Name      `json:"reason,omitempty"`
}

// Matches implements [Refillable].
func (s StockLevel) Matches(lost StockLevel) Match { return preferred(s.Was == lost.Was) }
