package flow

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

// packUsedSince reports whether this desk has redeemed from a pack that a sale sold. It looks
// at the numbered lines, or at all lines if there are no numbers. HQ would refuse to undo such
// a line, and the cashier must know that before handing the money back.
func packUsedSince(d *kit.Desk, entry outbox.Entry, sale api.Sell, sold api.Sale, numbers []int) bool {
	for i, line := range sale.Lines {
		product, isPack := api.Find(d.Cache.Catalogue().Products, line.Product)
		if !isPack || (len(numbers) > 0 && !slices.Contains(numbers, i+1)) {
			continue
		}
		pack := soldPack{Desk: d, sale: entry, product: product, ids: idsOf(sold, product)}
		if pack.wasUsed(laterEntries(d, entry, sale.Replaces)) {
			return true
		}
	}
	return false
}

// walletFellBelow reports whether a later payment at this desk has left the member's wallet with less than an amount.
func walletFellBelow(d *kit.Desk, entry outbox.Entry, amount api.Money) bool {
	return slices.ContainsFunc(laterEntries(d, entry, ""), func(later outbox.Entry) bool {
		_, sold := saleOf(later)
		return sold.Wallet != nil && sold.Wallet.Total() < amount
	})
}

// laterEntries lists the member's entries that came after an entry, leaving out those that failed
// or were undone. If the entry replaced another, the list starts after that other one.
func laterEntries(d *kit.Desk, entry outbox.Entry, replaced api.Key) (later []outbox.Entry) {
	first := entry.Number
	if original, held := d.Outbox.Entry(replaced); held {
		first = original.Number
	}
	for _, other := range d.Outbox.Entries() {
		if other.Number > first && other.About(entry.Who) && !other.Failed() && !d.Outbox.Undone(other.Key) {
			later = append(later, *other)
		}
	}
	return later
}

func idsOf(sold api.Sale, product api.Product) (ids []api.PackID) {
	for _, pack := range sold.Packs {
		if pack.Product == product.Code {
			ids = append(ids, pack.ID)
		}
	}
	return ids
}

// A soldPack is the packs of one product that a sale sold.
type soldPack struct {
	*kit.Desk
	sale    outbox.Entry
	product api.Product
	ids     []api.PackID // none until the sale is confirmed
}

func (p soldPack) wasUsed(later []outbox.Entry) bool {
	queued := map[api.ServiceCode]api.Visits{}
	for _, entry := range later {
		swipe, redeems := visitsOf(entry)
		if !redeems || isDuplicate(entry) {
			continue
		}
		if entry.State == outbox.Queued {
			queued[swipe.Service] += swipe.Visits()
			continue
		}
		visit, _ := api.ResultAs[api.Redemption](entry.Kind, string(entry.Result))
		if slices.Contains(p.ids, visit.Pack) {
			return true
		}
	}
	for service, times := range queued {
		covers := slices.ContainsFunc(p.product.Items, func(item api.Item) bool { return slices.Contains(item.Services, service) })
		if covers && !p.olderPackPays(service, times) {
			return true
		}
	}
	return false
}

// olderPackPays guesses whether HQ will take some queued visits from another pack.
// HQ takes from the pack that expires first, which is usually an older pack, unless that never expires.
func (p soldPack) olderPackPays(service api.ServiceCode, times api.Visits) bool {
	card, _ := p.Cache.Card(p.sale.Card)
	neverEnds := p.product.ValidDays == 0 && p.product.ValidMonths == 0
	for _, pack := range card.Packs {
		endsFirst := neverEnds || pack.LastDay != ""
		if slices.Contains(p.ids, pack.ID) || !endsFirst || !pack.ValidOn(p.Today()) || !pack.Branches.Has(p.Here().Branch) {
			continue
		}
		for _, item := range pack.Items {
			if item.CanPay(service, times) {
				return true
			}
		}
	}
	return false
}
