package counter

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

// A basket is a sale before it is paid for.
type basket struct {
	lines  []line
	coupon api.Coupon
}

// A line is one thing in a basket.
type line struct {
	api.SaleLine
	price  api.Money // for each one, as it will be charged
	listed api.Money // the catalogue's price
}

func (l line) total() api.Money { return l.price * api.Money(l.Units()) }

func (l line) maxCount() api.Count {
	if l.Product != "" {
		return 20
	}
	return 999
}

func lineAt(price api.Money, thing api.SaleLine) line {
	return line{SaleLine: thing, price: price, listed: price}
}

func serviceLines(d *kit.Desk) []line {
	return kit.Each(d.Cache.Catalogue().Services, func(s api.Service) line { return lineAt(s.Price, api.SaleLine{Service: s.Code}) })
}

func goodsLine(goods api.Goods) line { return lineAt(goods.Price, api.SaleLine{Goods: goods.Code}) }

func goodsLines(d *kit.Desk) []line {
	return kit.Each(kit.Where(d.Cache.Catalogue().Goods, func(g api.Goods) bool { return g.OnSale(d.Outbox.Now()) }), goodsLine)
}

func packLines(d *kit.Desk) []line {
	onSale := kit.Where(d.Cache.Catalogue().Products, func(p api.Product) bool { return !p.Retired })
	return kit.Each(onSale, func(p api.Product) line { return lineAt(p.Price, api.SaleLine{Product: p.Code, Version: p.Version}) })
}

func sameThing(a, b api.SaleLine) bool {
	return a.Product == b.Product && a.Service == b.Service && a.Goods == b.Goods
}

// add adds one more of a thing, and returns the index of its line, or -1 if the basket is full.
func (b *basket) add(thing line) int {
	const mostLines = 50
	at := slices.IndexFunc(b.lines, func(l line) bool { return sameThing(l.SaleLine, thing.SaleLine) && l.price == thing.price })
	switch {
	case at >= 0:
		b.lines[at].Count = min(b.lines[at].Units()+1, thing.maxCount())
	case len(b.lines) < mostLines:
		at = len(b.lines)
		b.lines = append(b.lines, thing)
	}
	return at
}

func (b *basket) sum(counts func(line) bool) (sum api.Money) {
	for _, l := range kit.Where(b.lines, counts) {
		sum += l.total()
	}
	return sum
}

// couponOff is what the coupon takes off, or why HQ would refuse it.
func (b *basket) couponOff(d *kit.Desk) (api.Money, *api.Problem) {
	batch, _ := api.Find(d.Cache.Catalogue().Batches, b.coupon.Batch)
	spend := b.sum(func(l line) bool { return batch.Covers(l.SaleLine) })
	switch {
	case b.coupon.Code == "":
		return 0, nil
	case d.Today() < batch.StartsOn:
		return 0, &api.Problem{Code: api.CouponTooEarly, Day: batch.StartsOn}
	case !batch.Branches.Has(d.Here().Branch):
		return 0, &api.Problem{Code: api.NotHere}
	case spend == 0:
		return 0, &api.Problem{Code: api.CouponNoUse}
	case spend < batch.MinSpend:
		return 0, &api.Problem{Code: api.UnderMinSpend, Amount: batch.MinSpend}
	default:
		return batch.Off(spend), nil
	}
}

func (b *basket) due(d *kit.Desk) api.Money {
	off, _ := b.couponOff(d)
	return b.sum(func(line) bool { return true }) - off
}

func (b *basket) discounted() bool {
	return slices.ContainsFunc(b.lines, func(l line) bool { return l.price < l.listed })
}

// sale names every price, so that the member pays what they were shown.
func (b *basket) sale() api.Sell {
	return api.Sell{Coupon: b.coupon.Code, Lines: kit.Each(b.lines, func(l line) api.SaleLine {
		l.Price = &l.price
		return l.SaleLine
	})}
}
