package ledger

import (
	"cmp"
	"slices"
)

// BringUpToDate writes what time has done to a member's lots: holds time out, points
// pay off a shortfall, and the rest of the points expire. Every rule that reads money
// or points calls it first, so no answer depends on whether the sweeper has run.
func (d *Draft) BringUpToDate(member MemberID) {
	d.payShortfall(member)
	holds := d.LotsOf(member, HeldMoney, HeldPoints)
	slices.SortStableFunc(holds, func(a, b Lot) int { return cmp.Compare(a.Due, b.Due) })
	for _, held := range holds {
		if held.Due <= d.Op.Received {
			d.GiveBack(held, TimedOut)
			d.payShortfall(member)
		}
	}
	for _, lot := range d.LotsOf(member, Points) {
		if lot.Due != 0 && lot.Expired(d.Today()) {
			d.Post(lot.ID, Expired, -lot.Remaining, 0)
		}
	}
}

// payShortfall pays what a member owes in points from those that they hold. It runs before expiry, so
// points that come back from a hold after their last day still pay the debt before they expire.
func (d *Draft) payShortfall(member MemberID) {
	for _, owed := range d.LotsOf(member, Shortfall) {
		points := d.LotsOf(member, Points)
		paid := min(-owed.Remaining, Sum(points))
		if paid > 0 {
			d.Draw(points, Offset, paid)
			d.Post(owed.ID, Offset, paid, 0)
		}
	}
}

// GiveBack closes a held lot, and returns all of it to where it came from.
func (d *Draft) GiveBack(held Lot, cause Cause) {
	d.Close(held.ID, cause)
	d.Post(held.Parent, cause, held.Remaining, held.Value)
}

// coverPoints brings an earning back to zero when a reversal has taken it below. Say
// that 100 points are reversed, of which 30 were spent and 70 had expired. The member
// does not owe the 70, and the 30 become a shortfall.
func (d *Draft) coverPoints(target Record, lot Lot) {
	lapsed := -lot.Issued
	for _, entry := range d.EntriesOf(target.ID) {
		if entry.Lot == lot.ID && entry.Cause == Earned && !d.Reversed(target.Key, entry.Line) {
			lapsed += entry.Quantity
		}
	}
	lapsed = min(lapsed, -lot.Remaining)
	if lapsed > 0 {
		lot = d.Post(lot.ID, Expired, lapsed, 0)
	}
	if lot.Remaining < 0 {
		d.Post(lot.ID, Offset, -lot.Remaining, 0)
		d.Open(Lot{Kind: Shortfall, Member: lot.Member, Ref: Ref(d.Op.Key), Branch: lot.Branch, SoldOn: d.Op.Day}, Offset, lot.Remaining, 0)
	}
}
