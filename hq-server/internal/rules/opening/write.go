package opening

import (
	"cmp"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/rules/packs"
)

type writer struct {
	*ledger.Draft
	last map[series]int
}

func (w writer) apply(a account, s step) error {
	switch s.outcome {
	case api.ImportAdded:
		return w.open(a, s.now)
	case api.ImportCompleted:
		return w.complete(a, s)
	case api.ImportReplaced:
		w.takeBack(s.was)
		return w.open(a, s.now)
	case api.ImportRemoved:
		w.takeBack(s.was)
		return nil
	default: // the other outcomes are only reported
		return nil
	}
}

// open opens a pack or a balance. It leaves the day of the sale empty, since that is unknown, and so
// an imported lot has no cooling-off period.
func (w writer) open(a account, now holding) (err error) {
	w.last[a.series] = max(w.last[a.series], a.last) + 1
	lot := ledger.Lot{Member: a.holder, Ref: a.series.ref(w.last[a.series])}
	switch {
	case now.pack != nil:
		return w.openPack(lot, (*a.Packs)[*now.pack])
	case now.points > 0:
		lot.Kind = ledger.Points
		w.Open(lot, ledger.Imported, ledger.Quantity(now.points), 0)
	default:
		lot.Kind = ledger.Money
		lot.Branch, err = w.Branches.Find(a.Branch)
		w.Open(lot, ledger.Imported, ledger.Quantity(now.wallet.Cash+now.wallet.Bonus), now.wallet.Cash)
	}
	return err
}

func (w writer) openPack(lot ledger.Lot, pack api.OpeningPack) error {
	terms, err := w.Products.Find(pack.Product)
	if err != nil {
		return err
	}
	branch, err := w.Branches.Find(pack.Branch)
	if err != nil {
		return err
	}
	product := w.Products.Get(terms)
	if !pack.Fits(product) {
		return api.NewProblem(api.UnknownItem, "product %q has no item of those services", pack.Product)
	}
	lot.Terms = terms
	lot.Branch = branch
	lot.LastDay = pack.LastDay
	byPlace := func(a, b api.OpeningItem) int { return cmp.Compare(a.PlaceIn(product), b.PlaceIn(product)) }
	for _, item := range slices.SortedFunc(slices.Values(pack.Items), byPlace) {
		lot.Item = item.PlaceIn(product)
		lot.Kind = ledger.Visits
		lot.Unknowns = unknownsOf(item, pack)
		lot.ListPrice = packs.ListPrice(w.Catalogue, product.Items[lot.Item])
		if item.Left == nil {
			lot.Kind = ledger.Pass
		}
		left := ledger.Quantity(stated(item.Left).value)
		opened := w.Open(lot, ledger.Imported, max(ledger.Quantity(item.Total), left), stated(item.Paid).value)
		w.postUsedBefore(opened, left)
	}
	return nil
}

// unknownsOf is what the old system did not say of an item. For a pass that has a last
// day, nobody knows how many days were bought.
func unknownsOf(item api.OpeningItem, pack api.OpeningPack) (unknowns ledger.Unknowns) {
	if item.Paid == nil {
		unknowns |= ledger.PaidUnknown
	}
	if item.Total == 0 && (item.Left != nil || pack.LastDay != "") {
		unknowns |= ledger.IssuedUnknown
	}
	return unknowns
}

// postUsedBefore posts what was used in the old system, so that the lot is left with the given visits and their
// share of the price. If the total or the price is unknown, they are left with no value.
func (w writer) postUsedBefore(lot ledger.Lot, left ledger.Quantity) {
	if lot.Kind == ledger.Pass {
		return
	}
	var value api.Money
	if lot.Unknowns == 0 {
		value = ledger.Portion(lot.Paid, left, lot.Issued)
	}
	if left != lot.Remaining || value != lot.Value {
		w.Post(lot.ID, ledger.UsedBefore, left-lot.Remaining, value-lot.Value)
	}
}

// takeBack undoes an earlier import's entries, and closes its lots.
func (w writer) takeBack(e *earlier) {
	for _, lot := range e.lots {
		if lot.Used() != 0 || lot.Paid != lot.Value {
			w.Post(lot.ID, ledger.UsedBefore, lot.Used(), lot.Paid-lot.Value)
		}
		w.Close(lot.ID, ledger.Imported)
	}
}

// completions is the line number of the entries that fill in facts which an earlier import lacked.
// Reversing them would leave a price of 0 where the price was unknown, so the import prevents that by
// marking the line as reversed already.
const completions = api.MaxOpenings

// complete gives lots what was unknown of them, and keeps all that has happened to them since.
func (w writer) complete(a account, s step) error {
	defer func(line int) { w.Line = line }(w.Line)
	w.Line = completions
	if !w.Reversed(w.Op.Key, completions) {
		w.Take(w.Claim(ledger.ReversalClaim(w.Op.Key, completions)))
	}
	pack := api.OpeningPack{Branch: a.Branch}
	if s.now.pack != nil {
		pack = (*a.Packs)[*s.now.pack]
	}
	branch, err := w.Branches.Find(pack.Branch)
	if err != nil {
		return err
	}
	for i, lot := range s.was.lots {
		issued := lot.Issued
		paid := lot.Paid
		unknowns := lot.Unknowns
		if lot.InPack() {
			item := pack.Items[slices.IndexFunc(pack.Items, s.was.pack.Items[i].SameKind)]
			issued = max(issued, ledger.Quantity(item.Total))
			paid = max(paid, stated(item.Paid).value)
			unknowns &= unknownsOf(item, pack)
		}
		w.Amend(lot.ID, func(lot *ledger.Lot) {
			lot.Branch = cmp.Or(lot.Branch, branch)
			lot.Unknowns = unknowns
		})
		w.Post(lot.ID, ledger.Imported, 0, paid-lot.Paid) // the reports know a completion by this entry of no quantity
		if issued > lot.Issued {
			w.Post(lot.ID, ledger.Imported, issued-lot.Issued, 0)
		}
		if unknowns != lot.Unknowns {
			w.postUsedBefore(w.Lot(lot.ID), lot.Remaining)
		}
	}
	return nil
}
