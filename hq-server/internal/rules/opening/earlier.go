package opening

import (
	"fmt"
	"slices"
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// A series is the prefix of the refs of all that was ever imported for a card: its packs and balances
// are series.1, series.2 and so on. So a later import can find them in the ledger, even once they are
// used up or closed. Card numbers that differ only in their leading zeros share a series.
type series string

// RefPrefix begins the name of every lot that an import opens.
const RefPrefix = "import-"

func seriesOf(d *ledger.Draft, card api.CardNumber) series {
	return series(RefPrefix + digest(d, fmt.Sprintln("series", card.Unpadded())))
}

func (s series) ref(number int) ledger.Ref { return ledger.Ref(fmt.Sprint(s, ".", number)) }

func imported(lot ledger.Lot) bool { return strings.HasPrefix(string(lot.Ref), RefPrefix) }

// An earlier is a pack, a wallet or points that an import opened.
type earlier struct {
	lots   []openedLot
	used   bool // or changed in any other way
	pack   api.OpeningPack
	folded api.Name
}

// An openedLot is a lot as it is now, and as it was imported.
type openedLot struct {
	ledger.Lot
	was ledger.Lot
}

func (e *earlier) head() openedLot { return e.lots[0] }

// earlierIn lists what was imported in a series and not taken back, and gives the series' last number.
// It asks for more numbers in each round, so that a long series takes few loads.
func earlierIn(d *ledger.Draft, s series) (standing []*earlier, last int) {
	asked := 0
	for last == asked {
		for range 3*asked + 1 {
			asked++
			lots := d.Named(s.ref(asked), ledger.Visits, ledger.Pass, ledger.Money, ledger.Points, ledger.Share)
			if len(lots) == 0 {
				continue
			}
			last = asked
			if !takenBack(d, slices.MinFunc(lots, byID)) {
				standing = append(standing, earlierOf(d, lots))
			}
		}
	}
	return standing, last
}

func byID(a, b ledger.Lot) int { return int(a.ID - b.ID) }

// takenBack tells a lot whose import was undone from one that was refunded or given away.
func takenBack(d *ledger.Draft, lot ledger.Lot) bool {
	if !lot.InPack() {
		return lot.Issued == 0
	}
	return lot.Closed && slices.ContainsFunc(d.EntriesOf(lot.Version), func(entry ledger.Entry) bool {
		return entry.Lot == lot.ID && entry.Cause == ledger.Imported
	})
}

func earlierOf(d *ledger.Draft, lots []ledger.Lot) *earlier {
	e := &earlier{}
	slices.SortFunc(lots, byID)
	for _, lot := range lots {
		if lot.Operation != lots[0].Operation { // a share, or visits that a manager gave
			e.used = e.used || !lot.Closed
			continue
		}
		was := asImported(d, lot)
		e.lots = append(e.lots, openedLot{lot, was})
		e.used = e.used || lot.Closed || lot.Paused != 0 || lot.LastDay != was.LastDay ||
			lot.Remaining != was.Remaining || lot.Issued != was.Issued
	}
	head := e.head()
	if head.InPack() {
		product := d.Products.Get(head.Terms)
		e.folded = product.Name.Folded()
		e.pack = api.OpeningPack{
			Product: product.Code,
			Name:    product.Name,
			Branch:  d.Branches.Get(head.Branch).Code,
			LastDay: head.was.LastDay,
		}
		for _, lot := range e.lots {
			e.pack.Items = append(e.pack.Items, itemOf(product, lot.was))
		}
	}
	return e
}

// asImported is the lot as it was when it was imported. If a later import has filled in its total or
// its price, those count as imported too; nothing else can have raised them.
func asImported(d *ledger.Draft, lot ledger.Lot) ledger.Lot {
	if lot.Version == lot.Operation {
		return lot
	}
	was := lot
	was.Balance = ledger.Balance{}
	for _, entry := range d.EntriesOf(lot.Operation) {
		if entry.Lot != lot.ID {
			continue
		}
		was.Remaining += entry.Quantity
		was.Value += entry.Value
		was.LastDay = entry.LastDay
		if entry.Cause == ledger.Imported {
			was.Issued = max(lot.Issued, entry.Quantity)
			was.Paid = max(lot.Paid, entry.Value)
		}
	}
	return was
}

func itemOf(product api.Product, lot ledger.Lot) api.OpeningItem {
	item := api.OpeningItem{Services: product.Items[lot.Item].Services}
	if lot.Kind == ledger.Visits {
		item.Left = new(api.Visits(lot.Remaining))
	}
	if lot.Unknowns&ledger.IssuedUnknown == 0 {
		item.Total = api.Visits(lot.Issued)
	}
	if lot.Unknowns&ledger.PaidUnknown == 0 {
		item.Paid = &lot.Paid
	}
	return item
}

func walletOf(lot ledger.Lot) api.Wallet {
	return api.Wallet{Cash: lot.Value, Bonus: api.Money(lot.Remaining) - lot.Value}
}
