package ledger

import (
	"slices"

	"example.com/punchcard/hq-server/api"
)

// opposite numbers the line that reverses a line: -1 reverses 0, and -2 reverses 1.
// A line below zero is never reversed itself.
func opposite(line int) int { return -1 - line }

// Undo reverses some lines of an operation, counted from 1. Given none, it reverses all that are not
// reversed yet.
func (d *Draft) Undo(target Record, numbers ...int) error {
	entries := d.reversibleEntries(target)
	lines, err := d.linesToUndo(target, entries, numbers)
	if err != nil {
		return err
	}
	return d.undoLines(target, lines, entries)
}

func (d *Draft) reversibleEntries(target Record) []Entry {
	return slices.DeleteFunc(slices.Clone(d.EntriesOf(target.ID)), func(e Entry) bool { return !e.Reversible() })
}

// linesToUndo turns the numbers that a request gave into lines, and refuses any that does not stand.
func (d *Draft) linesToUndo(target Record, entries []Entry, numbers []int) ([]int, error) {
	all := linesOf(entries, d.takingsOf(target.ID))
	if len(all) == 0 {
		return nil, api.NewProblem(api.NothingToReverse, "that operation took nothing, or is itself a reversal")
	}
	standing := slices.DeleteFunc(slices.Clone(all), func(line int) bool { return d.Reversed(target.Key, line) })
	var chosen []int
	for _, number := range numbers {
		line := number - 1
		if !slices.Contains(all, line) || line == WholeSale {
			return nil, api.NewProblem(api.UnknownLine, "that operation has no line %d", number)
		}
		chosen = append(chosen, line)
	}
	isReversed := func(line int) bool { return !slices.Contains(standing, line) }
	if len(standing) == 0 || slices.ContainsFunc(chosen, isReversed) {
		return nil, api.NewProblem(api.AlreadyReversed, "that was already reversed")
	}
	leavesOnlyWholeSale := len(standing) == len(chosen)+1 && slices.Contains(standing, WholeSale)
	if len(chosen) == 0 || leavesOnlyWholeSale {
		return standing, nil
	}
	return chosen, nil
}

func linesOf(entries []Entry, takings []Taking) (lines []int) {
	for _, entry := range entries {
		lines = append(lines, entry.Line)
	}
	for _, taking := range takings {
		if taking.Line >= 0 {
			lines = append(lines, taking.Line)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// undoLines reverses the lines' counter uses and takings, and those of the given entries that are on them.
func (d *Draft) undoLines(target Record, lines []int, entries []Entry) error {
	uses := d.usesOf(target.ID)
	d.Effects.Member = target.Member
	d.Effects.Branch = target.Branch
	d.Effects.Reverses = target.ID
	for _, line := range lines {
		d.Take(d.Claim(ReversalClaim(target.Key, line)))
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return !slices.Contains(lines, e.Line) })
	if err := d.undoEntries(target, entries); err != nil {
		return err
	}
	for _, use := range uses {
		if slices.Contains(lines, use.Line) {
			d.Line = opposite(use.Line)
			d.Count(use.Window, -use.Quantity, 0)
		}
	}
	for _, taking := range d.takingsOf(target.ID) {
		if slices.Contains(lines, taking.Line) {
			d.Line = opposite(taking.Line)
			taking.Count = -taking.Count
			taking.Amount = -taking.Amount
			d.Collect(taking)
		}
	}
	d.Line = 0
	return nil
}

// undoEntries posts each entry's opposite, and refuses if what the entries gave has been used or has
// ended since.
func (d *Draft) undoEntries(target Record, entries []Entry) error {
	before := d.lotsMovedBy(entries)
	for _, lot := range before {
		if err := d.refuseEnded(target, lot); err != nil {
			return err
		}
	}
	d.bringOwnerUpToDate(before)
	for _, entry := range entries {
		d.Amend(entry.Lot, func(lot *Lot) { lot.Closed = false })
		d.postOpposite(entry)
	}
	for _, lot := range before {
		// A sale that replaced another has sold that one's lots, though it did not open them.
		sold := slices.ContainsFunc(entries, func(e Entry) bool { return e.Lot == lot.ID && e.Cause == Sold })
		if err := d.checkUndone(target, d.Lot(lot.ID), sold); err != nil {
			return err
		}
	}
	d.bringOwnerUpToDate(before)
	d.redateReturnedPasses(before)
	d.stopClock(target)
	return d.refuseAddedVisits(entries)
}

// lotsMovedBy lists the entries' lots, each once.
func (d *Draft) lotsMovedBy(entries []Entry) (lots []Lot) {
	for _, entry := range entries {
		lots = append(lots, d.Lot(entry.Lot))
	}
	slices.SortFunc(lots, ByExpiry)
	return slices.Compact(lots)
}

func (d *Draft) postOpposite(entry Entry) {
	d.Line = opposite(entry.Line)
	d.Post(entry.Lot, entry.Cause, -entry.Quantity, -entry.Value)
}

// refuseEnded keeps a reversal from reopening a lot that something else has ended.
func (d *Draft) refuseEnded(target Record, lot Lot) error {
	switch {
	case lot.Parent != 0 && (lot.Closed || lot.Due <= d.Op.Received):
		return api.NewProblem(api.HoldClosed, "that hold has ended")
	case lot.Closed && lot.Version != target.ID: // nothing changes a closed lot, so its version is what closed it
		return api.NewProblem(api.PackClosed, "%s is closed", lot.Ref)
	default:
		return nil
	}
}

// bringOwnerUpToDate calls [Draft.BringUpToDate] for the member whose money or points are among the
// lots, if any are. An operation never moves those of two members.
func (d *Draft) bringOwnerUpToDate(lots []Lot) {
	for _, lot := range lots {
		if lot.Kind == Money || lot.Kind == Points {
			d.BringUpToDate(lot.Member)
			return
		}
	}
}

// checkUndone refuses if the opposite entries have left a lot with less than nothing.
// A lot that the target opened or sold must have come to exactly nothing, and is closed.
func (d *Draft) checkUndone(target Record, lot Lot, sold bool) error {
	// Stock is never closed: later deliveries go into the lot that the first one opened.
	opened := sold || (lot.Operation == target.ID && lot.Kind != Stock)
	overdrawn := lot.Value < 0 || (lot.Remaining < 0 && !lot.Kind.Traits().BelowZero)
	empty := lot.Remaining == 0 && lot.Issued == 0 && lot.Value == 0
	switch {
	case lot.Kind == Points:
		d.coverPoints(target, lot)
	case lot.Kind == Coupon && lot.Remaining < 0:
		return api.NewProblem(api.CouponUsed, "that coupon has been used; reverse its sale first")
	case overdrawn, opened && !empty:
		return api.NewProblem(api.PackInUse, "%s has been used since; reverse that first", lot.Ref)
	case opened:
		d.Amend(lot.ID, markClosed)
	}
	return nil
}

// redateReturnedPasses is for the reversal of a transfer. While a pass was given away, the
// rest of its pack may have been paused or extended, and the pass takes those dates too.
func (d *Draft) redateReturnedPasses(before []Lot) {
	for _, pass := range before {
		if pass.Kind != Pass || !pass.Closed {
			continue
		}
		pack := d.Pack(pass.Ref)
		changed := slices.IndexFunc(pack, func(lot Lot) bool { return lot.Version > pass.Version })
		if changed < 0 {
			continue
		}
		d.Redate([]Lot{pass}, func(lot *Lot) {
			lot.FirstDay = pack[changed].FirstDay
			lot.LastDay = pack[changed].LastDay
			lot.Paused = pack[changed].Paused
		})
	}
}

// stopClock is for the reversal of the first use of a pack that is valid from its first use. If that
// was its only use, and its dates have not been changed since, it clears the dates, so that the
// validity begins at the next use.
func (d *Draft) stopClock(target Record) {
	for _, entry := range d.EntriesOf(target.ID) {
		gaveDates := entry.Cause == Redated && entry.LastDay != ""
		if !gaveDates || d.Lot(entry.Lot).Expiry() != entry.LastDay {
			continue
		}
		pack := d.Pack(d.Lot(entry.Lot).Ref)
		if slices.ContainsFunc(pack, func(lot Lot) bool { return lot.Used() != 0 }) {
			continue
		}
		d.Redate(pack, func(lot *Lot) {
			lot.FirstDay = ""
			lot.LastDay = ""
		})
	}
}

// refuseAddedVisits keeps a pack from being closed while it has free visits that a
// manager added later. They would stay with the member, on a pack that was never bought.
func (d *Draft) refuseAddedVisits(undone []Entry) (refusal error) {
	var checked Ref
	for _, entry := range undone {
		lot := d.Lot(entry.Lot)
		if !lot.InPack() || !lot.Closed || entry.Cause == Adjusted || lot.Ref == checked {
			continue
		}
		checked = lot.Ref
		if slices.ContainsFunc(d.Pack(lot.Ref), func(other Lot) bool { return other.Kind == Visits && other.Free }) {
			refusal = api.NewProblem(api.PackInUse, "visits have been added to %s since; reverse that first", lot.Ref)
		}
	}
	return refusal
}
