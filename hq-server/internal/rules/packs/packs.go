// Package packs holds the rules for prepaid visits.
package packs

import (
	"cmp"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// An item is one item of a pack: its paid lot, and then any free ones.
type item struct {
	api.Item
	lots []ledger.Lot
}

// head is the item's first lot. The others have the same kind, terms and dates.
func (i item) head() ledger.Lot { return i.lots[0] }

// remaining is nil for a pass.
func (i item) remaining() *api.Visits {
	if i.head().Kind == ledger.Pass {
		return nil
	}
	return new(api.Visits(ledger.Sum(i.lots)))
}

// itemsOf groups lots, keeping their order.
func itemsOf(catalogue *ledger.Catalogue, lots []ledger.Lot) (items []item) {
	type name struct {
		pack ledger.Ref
		item int
	}
	places := map[name]int{}
	for _, lot := range lots {
		place, known := places[name{lot.Ref, lot.Item}]
		if !known {
			place = len(items)
			items = append(items, item{Item: catalogue.Products.Get(lot.Terms).Items[lot.Item]})
			places[name{lot.Ref, lot.Item}] = place
		}
		items[place].lots = append(items[place].lots, lot)
	}
	return items
}

// usableBy is a member's own packs and those shared with them, in the order in which they are spent.
func usableBy(d *ledger.Draft, member ledger.MemberID) []ledger.Lot {
	lots := d.LotsOf(member, ledger.Visits, ledger.Pass)
	shares := d.LotsOf(member, ledger.Share)
	if len(shares) == 0 {
		return lots
	}
	for _, share := range shares {
		lots = append(lots, d.Pack(share.Ref)...)
	}
	slices.SortFunc(lots, ledger.ByExpiry)
	// A merge can leave a member with a share of their own pack.
	return slices.CompactFunc(lots, func(a, b ledger.Lot) bool { return a.ID == b.ID })
}

// unstarted reports whether a lot's validity waits for its first use.
func unstarted(catalogue *ledger.Catalogue, lot ledger.Lot) bool {
	return lot.LastDay == "" && catalogue.Products.Get(lot.Terms).FromFirstUse
}

// Of lists the packs that a member can use, oldest first.
func Of(d *ledger.Draft, member ledger.MemberID) []api.Pack {
	return describe(d.Catalogue, usableBy(d, member), member)
}

// SharedWith lists a card of each member with whom a pack is shared.
func SharedWith(d *ledger.Draft, pack api.PackID) (cards []api.CardNumber) {
	for _, share := range d.Named(ledger.Ref(pack), ledger.Share) {
		if !share.Live() {
			continue
		}
		// A merge or a reversal can leave one member with two shares.
		card := d.MemberWithID(share.Member).Card
		if !slices.Contains(cards, card) {
			cards = append(cards, card)
		}
	}
	return cards
}

// describe groups lots into packs, oldest first, as one member sees them.
func describe(catalogue *ledger.Catalogue, lots []ledger.Lot, reader ledger.MemberID) []api.Pack {
	packs := []api.Pack{}
	slices.SortFunc(lots, func(a, b ledger.Lot) int { return cmp.Compare(a.ID, b.ID) })
	for _, item := range itemsOf(catalogue, lots) {
		head := item.head()
		if len(packs) == 0 || packs[len(packs)-1].ID != api.PackID(head.Ref) {
			product := catalogue.Products.Get(head.Terms)
			packs = append(packs, api.Pack{
				ID: api.PackID(head.Ref), Product: product.Code, Name: product.Name, Branches: product.Branches,
				FirstDay: head.FirstDay, LastDay: head.LastDay, Unstarted: unstarted(catalogue, head),
				Paused: head.Paused != 0, Borrowed: head.Member != reader,
			})
		}
		described := api.PackItem{Item: item.Item, Remaining: item.remaining()}
		if head.Kind == ledger.Visits && !head.Free && head.Issued > 0 {
			described.Visits = api.Visits(head.Issued) // an import or a transfer may have another number than the product
		}
		for _, lot := range item.lots {
			if lot.Free {
				described.FreeLeft += api.Visits(lot.Remaining)
			}
		}
		pack := &packs[len(packs)-1]
		pack.Items = append(pack.Items, described)
	}
	return packs
}
