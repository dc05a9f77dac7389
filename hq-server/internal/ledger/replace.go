package ledger

import (
	"slices"

	"example.com/punchcard/hq-server/api"
)

// StandIn records that this operation takes the place of the one with the given key, and refuses if
// another has done so already. If HQ has not seen that key yet, it will refuse it when it comes.
func (d *Draft) StandIn(key api.Key) error {
	claim := d.Claim(StandInClaim(key))
	if claim.Holder == d.Op.Key { // this sale both replaces the other and completes its review
		return nil
	}
	if claim.Turn > 0 {
		return d.RefuseAsTaken(claim, d.Op.Branch, api.AlreadyReversed, "another operation has taken that one's place already")
	}
	d.Take(claim)
	_, seen := d.Record(key)
	if !seen {
		d.Effects.Cancels = append(d.Effects.Cancels, key)
	}
	return nil
}

// MayReplace refuses an operation that has no right to replace a sale. The
// record is zero if HQ has not seen the sale.
func (op Operation) MayReplace(sale Record) error {
	neverCame := sale.ID == 0 || sale.Kind == api.Kind(api.Cancelled)
	switch {
	case neverCame && op.Source == api.FromDesk:
		// HQ cannot tell whose sale it was, and the desk has taken the new payment already.
		return nil
	case neverCame, sale.Kind == api.Sales.Kind:
		return mayReverse(op, sale)
	default:
		return api.NewProblem(api.UnknownOperation, "that operation is not a sale")
	}
}

// UndoPayments reverses a sale on behalf of the sale that replaces it. The goods, and the coupon if it
// is the given one, are given back and at once taken again, so that their entries now belong to this
// operation. The packs are left alone: it returns their entries, for [Draft.Revalue].
func (d *Draft) UndoPayments(sale Record, coupon Ref) (ofPacks []Entry, err error) {
	var kept, undone []Entry
	entries := d.reversibleEntries(sale)
	for _, entry := range entries {
		lot := d.Lot(entry.Lot)
		switch {
		case lot.InPack() && lot.Closed:
			return nil, api.NewProblem(api.PackClosed, "%s is closed", lot.Ref)
		case lot.InPack():
			ofPacks = append(ofPacks, entry)
		case lot.Kind == Stock, lot.Kind == Coupon && lot.Ref == coupon:
			kept = append(kept, entry)
		default:
			undone = append(undone, entry)
		}
	}
	lines, err := d.linesToUndo(sale, entries, nil)
	if err != nil {
		return nil, err
	}
	if err := d.undoLines(sale, lines, undone); err != nil {
		return nil, err
	}
	for _, entry := range kept {
		d.postOpposite(entry)
		d.Line = entry.Line
		d.Post(entry.Lot, entry.Cause, entry.Quantity, entry.Value)
	}
	for _, use := range d.usesOf(sale.ID) {
		if use.Line >= 0 {
			d.Line = use.Line
			// The limit was met when the goods were handed over, and may have been lowered since.
			d.Count(use.Window, use.Quantity, d.Counter(use.Window).Used+use.Quantity)
		}
	}
	return ofPacks, nil
}

// Revalue changes what was paid for one lot of a pack. It reverses the replaced sale's entries on the
// lot, and sells the lot again for the new amount. Visits that were used stay used, and an extra entry
// takes their share of the price difference. That entry is on the sale's line, so the lot still ends
// at zero if those visits and then the sale are reversed.
func (d *Draft) Revalue(ofPacks []Entry, sold Entry, paid api.Money) error {
	before := d.Lot(sold.Lot)
	value := before.Value
	if paid != sold.Value {
		if before.Issued != sold.Quantity || before.Paid != sold.Value {
			return api.NewProblem(
				api.PackInUse,
				"visits of %s have been given or taken away at the old price; reverse that first",
				before.Ref,
			)
		}
		value = Portion(paid, before.Remaining, before.Issued)
		if before.Kind == Pass {
			value = paid
		}
	}
	for _, entry := range ofPacks {
		if entry.Lot == sold.Lot {
			d.postOpposite(entry)
		}
	}
	d.Line = sold.Line
	lot := d.Post(sold.Lot, Sold, sold.Quantity, paid)
	if lot.Value != value {
		d.Post(sold.Lot, Used, 0, value-lot.Value)
	}
	return nil
}

// UsedCoupon reports whether a sale spent this coupon.
func (d *Draft) UsedCoupon(sale Record, coupon Ref) bool {
	return slices.ContainsFunc(d.reversibleEntries(sale), func(entry Entry) bool {
		lot := d.Lot(entry.Lot)
		return lot.Kind == Coupon && lot.Ref == coupon
	})
}

// SellerOf is the seller named in a sale's takings, or its cashier if it has no takings.
func (d *Draft) SellerOf(sale Record) StaffID {
	takings := d.takingsOf(sale.ID)
	if len(takings) == 0 {
		return sale.Staff
	}
	return takings[len(takings)-1].Seller
}
