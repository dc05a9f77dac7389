package ledger

import (
	"slices"

	"example.com/punchcard/hq-server/api"
)

// Lot reads one lot.
func (d *Draft) Lot(id LotID) Lot {
	if lot, changed := d.Effects.lots[id]; changed {
		return lot
	}
	return get(d.View, &d.Kept.Lots, id)
}

// LotsOf lists a member's live lots of some kinds, in the order in which they are spent.
func (d *Draft) LotsOf(member MemberID, kinds ...LotKind) []Lot {
	var stored []LotID
	if member != 0 && member <= d.LastMember { // a member whom this draft adds has nothing stored
		stored = get(d.View, &d.Kept.Holdings, member)
	}
	return d.among(stored, d.Pending.held[member], func(lot Lot) bool {
		return lot.Member == member && lot.Live() && slices.Contains(kinds, lot.Kind)
	})
}

// Named lists the lots of some kinds that have the given [Ref], closed ones too.
func (d *Draft) Named(ref Ref, kinds ...LotKind) []Lot {
	return d.among(get(d.View, &d.Kept.Named, ref), d.Pending.named[ref], func(lot Lot) bool {
		return lot.Ref == ref && slices.Contains(kinds, lot.Kind)
	})
}

// Pack lists the open lots of a pack.
func (d *Draft) Pack(pack Ref) []Lot {
	return slices.DeleteFunc(d.Named(pack, Visits, Pass), func(lot Lot) bool { return lot.Closed })
}

// among looks through the lots that are stored, the batch's and the draft's.
func (d *Draft) among(stored, pending []LotID, wanted func(Lot) bool) (lots []Lot) {
	for _, ids := range [][]LotID{stored, pending} {
		for _, id := range ids {
			lot := d.Lot(id)
			if wanted(lot) {
				lots = append(lots, lot)
			}
		}
	}
	for _, lot := range d.Effects.lots {
		if wanted(lot) {
			lots = append(lots, lot)
		}
	}
	slices.SortFunc(lots, ByExpiry)
	return slices.CompactFunc(lots, func(a, b Lot) bool { return a.ID == b.ID })
}

// Open adds a lot, and the entry that fills it.
func (d *Draft) Open(lot Lot, cause Cause, quantity Quantity, value api.Money) Lot {
	d.Effects.opened++
	lot.ID = d.LastLot + LotID(d.Effects.opened)
	lot.Operation = d.Op.ID
	lot.Issued = 0
	lot.Paid = 0
	lot.Balance = Balance{}
	put(&d.Effects.lots, lot.ID, lot)
	return d.Post(lot.ID, cause, quantity, value)
}

// Post moves a lot, and returns it as it then is.
func (d *Draft) Post(id LotID, cause Cause, quantity Quantity, value api.Money) Lot {
	lot := d.Lot(id)
	entry := Entry{
		Operation: d.Op.ID, Lot: id, Number: len(d.Effects.Entries), Line: d.Line, Cause: cause,
		Quantity: quantity, Value: value, Previous: lot.Version,
	}
	lot.Remaining += quantity
	lot.Value += value
	if cause.Traits().Issuing {
		lot.Issued += quantity
		lot.Paid += value
	}
	if lot.InPack() {
		entry.LastDay = lot.Expiry()
	}
	// The sweeper has work to do only if points will be left when they expire.
	if lot.Kind == Points && lot.LastDay != "" {
		lot.Due = 0
		if lot.Remaining > 0 {
			lot.Due = d.Calendar.End(lot.LastDay)
		}
	}
	d.Effects.Entries = append(d.Effects.Entries, entry)
	put(&d.Effects.lots, id, lot)
	return lot
}

// Draw takes a quantity from lots in their order, with the value that goes with
// it, and returns the entries. The caller must have checked that they hold enough.
func (d *Draft) Draw(lots []Lot, cause Cause, wanted Quantity) []Entry {
	first := len(d.Effects.Entries)
	for _, lot := range lots {
		taken := wanted
		lot = d.Lot(lot.ID)
		if lot.Kind != Pass {
			taken = min(wanted, lot.Remaining)
		}
		if taken > 0 {
			d.Post(lot.ID, cause, -taken, -lot.valueOf(taken))
			wanted -= taken
		}
	}
	return d.Effects.Entries[first:]
}

// ValueOf is the value that some entries took.
func ValueOf(entries []Entry) (value api.Money) {
	for _, entry := range entries {
		value -= entry.Value
	}
	return value
}

// Amend changes a lot's facts, such as its dates. The operation must also post an entry to the lot,
// because it becomes the lot's version, and a statement finds the lot's entries through that.
func (d *Draft) Amend(id LotID, change func(*Lot)) {
	lot := d.Lot(id)
	change(&lot)
	put(&d.Effects.lots, id, lot)
}

// Close empties a lot for good. A pass keeps its count of uses.
func (d *Draft) Close(id LotID, cause Cause) {
	lot := d.Lot(id)
	d.Post(id, cause, -max(lot.Remaining, 0), -lot.Value)
	d.Amend(id, markClosed)
}

func markClosed(lot *Lot) {
	lot.Closed = true
	lot.Due = 0
}

// Redate changes the dates of some lots, or pauses them. It takes all out of each
// and puts it back, so that the books move it from the old last day to the new.
func (d *Draft) Redate(lots []Lot, change func(*Lot)) {
	for _, lot := range lots {
		lot = d.Lot(lot.ID)
		d.Post(lot.ID, Redated, -lot.Remaining, -lot.Value)
		d.Amend(lot.ID, change)
		d.Post(lot.ID, Redated, lot.Remaining, lot.Value)
	}
}
