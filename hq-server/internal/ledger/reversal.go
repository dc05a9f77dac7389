package ledger

import (
	"cmp"
	"net/http"
	"slices"

	"example.com/punchcard/hq-server/api"
)

// WholeSale is the line of what belongs to all lines of a sale, such as its
// coupon. It is reversed with the last of them.
const WholeSale = 1000

// Reverse undoes any operation that moved value, by writing the opposite
// entries, counter uses and takings at their recorded value.
func Reverse(d *Draft, request api.Reverse) (api.Reversal, error) {
	result := api.Reversal{Verdict: d.Op.Verdict(), Operation: request.Operation, Reason: request.Reason, BusinessDay: d.Op.Day}
	if request.Operation == d.Op.Key {
		return result, api.BadField("operation", "is this request's own key")
	}
	target, seen := d.Record(request.Operation)
	if err := cmp.Or(d.Op.CheckTime(), mayReverse(d.Op, target)); err != nil {
		return result, err
	}
	if !seen && len(request.Lines) > 0 {
		return result, api.NewProblem(api.UnknownOperation, "only a whole operation can be cancelled before it arrives")
	}
	if !seen {
		result.Cancelled = true
		d.Effects.Cancels = append(d.Effects.Cancels, request.Operation)
		return result, nil
	}
	err := d.Undo(target, request.Lines...)
	result.Remaining = d.refilled()
	result.GiveBack = givenBack(d.Effects.Takings)
	return result, err
}

// undoable is what a cashier may take back. The rest took a manager, or like a
// change of service would undo someone else's work.
var undoable = []api.Kind{
	api.Redemptions.Kind, api.Sales.Kind, api.TopUps.Kind, api.Spendings.Kind, api.Holds.Kind, api.Captures.Kind, api.Coupons.Kind,
}

func mayReverse(op Operation, target Record) error {
	// A sale that is paid another way is replaced or undone as of its own time, by whoever is at its desk by then.
	otherWay := target.Kind == api.Sales.Kind && target.Token == op.Token && target.At == op.At
	own := target.Source == api.FromDesk && (target.Staff == op.Staff || otherWay) && target.Branch == op.Home
	own = own && (slices.Contains(undoable, target.Kind) || target.Status == http.StatusConflict)
	switch {
	case op.Refill != nil: // it had the right the first time, and what proved that may not be back
		return nil
	case !op.Reaches(target.Branch):
		return api.NewProblem(api.NeedsManager, "only a manager of the branch where it happened can reverse this")
	case op.May(MayReverse), own && op.At.Apart(target.At) <= api.UndoWindow:
		return nil
	default:
		return api.NewProblem(api.NeedsManager, "a cashier may undo only their own operation, within 10 minutes")
	}
}

// opposite numbers the line that reverses a line. It is below zero, and such a
// line is never reversed itself.
func opposite(line int) int { return -1 - line }

// Undo reverses some lines of an operation, counted from 1, or else all that stand.
func (d *Draft) Undo(target Record, numbers ...int) error {
	return d.undo(target, d.reversibleEntries(target), numbers)
}

func (d *Draft) reversibleEntries(target Record) []Entry {
	return slices.DeleteFunc(slices.Clone(d.EntriesOf(target.ID)), func(e Entry) bool { return !e.Reversible() })
}

// undo reverses the lines' counter uses and takings, and those of the given entries that are on them.
func (d *Draft) undo(target Record, entries []Entry, numbers []int) error {
	uses := d.usesOf(target.ID)
	takings := d.takingsOf(target.ID)
	lines, err := d.linesToUndo(target, linesOf(d.reversibleEntries(target), takings), numbers)
	if err != nil {
		return err
	}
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
		d.Line = opposite(use.Line)
		if slices.Contains(lines, use.Line) {
			d.Count(use.Window, -use.Quantity, 0)
		}
	}
	for _, taking := range takings {
		d.Line = opposite(taking.Line)
		if slices.Contains(lines, taking.Line) {
			taking.Count = -taking.Count
			taking.Amount = -taking.Amount
			d.Collect(taking)
		}
	}
	d.Line = 0
	return nil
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

func (d *Draft) linesToUndo(target Record, all, numbers []int) (lines []int, err error) {
	if len(all) == 0 {
		return nil, api.NewProblem(api.NothingToReverse, "that operation took nothing, or is itself a reversal")
	}
	standing := slices.DeleteFunc(slices.Clone(all), func(line int) bool { return d.Reversed(target.Key, line) })
	for _, number := range numbers {
		if !slices.Contains(all, number-1) || number-1 == WholeSale {
			return nil, api.NewProblem(api.UnknownLine, "that operation has no line %d", number)
		}
		lines = append(lines, number-1)
	}
	if len(standing) == 0 || slices.ContainsFunc(lines, func(line int) bool { return !slices.Contains(standing, line) }) {
		return nil, api.NewProblem(api.AlreadyReversed, "that was already reversed")
	}
	if len(lines) == 0 || (len(standing) == len(lines)+1 && slices.Contains(standing, WholeSale)) {
		return standing, nil
	}
	return lines, nil
}

func (d *Draft) undoEntries(target Record, entries []Entry) error {
	var moved []Lot
	for _, entry := range entries {
		moved = append(moved, d.Lot(entry.Lot))
	}
	slices.SortFunc(moved, ByExpiry)
	moved = slices.Compact(moved)
	for _, lot := range moved {
		if err := d.refuseEnded(target, lot); err != nil {
			return err
		}
	}
	d.bringOwnerUpToDate(moved)
	for _, entry := range entries {
		d.Line = opposite(entry.Line)
		d.Amend(entry.Lot, func(lot *Lot) { lot.Closed = false })
		d.Post(entry.Lot, entry.Cause, -entry.Quantity, -entry.Value)
	}
	for _, lot := range moved {
		// A sale that replaced another has sold that one's lots, though it did not open them.
		sold := slices.ContainsFunc(entries, func(e Entry) bool { return e.Lot == lot.ID && e.Cause == Sold })
		if err := d.checkUndone(target, d.Lot(lot.ID), sold); err != nil {
			return err
		}
	}
	d.bringOwnerUpToDate(moved)
	d.rejoin(moved)
	d.unstart(target)
	return d.refuseGifts(entries)
}

func (d *Draft) refuseEnded(target Record, lot Lot) error {
	switch {
	case lot.Parent != 0 && (lot.Closed || lot.Due <= d.Op.Received):
		return api.NewProblem(api.HoldClosed, "that hold has ended")
	case lot.Closed && lot.Version != target.ID: // nothing changes a closed lot, so its version closed it
		return api.NewProblem(api.PackClosed, "%s is closed", lot.Ref)
	default:
		return nil
	}
}

// bringOwnerUpToDate settles the one member whose money or points are among the lots.
func (d *Draft) bringOwnerUpToDate(lots []Lot) {
	if i := slices.IndexFunc(lots, func(lot Lot) bool { return lot.Kind == Money || lot.Kind == Points }); i >= 0 {
		d.BringUpToDate(lots[i].Member)
	}
}

// rejoin gives a pass that was given away the dates that the rest of its pack has by now.
func (d *Draft) rejoin(before []Lot) {
	for _, pass := range before {
		if pass.Kind != Pass || !pass.Closed {
			continue
		}
		pack := d.Named(pass.Ref, Visits, Pass)
		i := slices.IndexFunc(pack, func(lot Lot) bool { return !lot.Closed && lot.Version > pass.Version })
		if i >= 0 {
			d.Redate([]Lot{pass}, func(lot *Lot) {
				lot.FirstDay = pack[i].FirstDay
				lot.LastDay = pack[i].LastDay
				lot.Paused = pack[i].Paused
			})
		}
	}
}

// refuseGifts keeps the visits that were added to a pack from outliving it.
func (d *Draft) refuseGifts(undone []Entry) (err error) {
	var last Ref
	for _, entry := range undone {
		lot := d.Lot(entry.Lot)
		if !lot.InPack() || !lot.Closed || entry.Cause == Adjusted || lot.Ref == last {
			continue
		}
		last = lot.Ref
		if slices.ContainsFunc(d.Named(lot.Ref, Visits), func(other Lot) bool { return other.Free && !other.Closed }) {
			err = api.NewProblem(api.PackInUse, "visits have been added to %s since; reverse that first", lot.Ref)
		}
	}
	return err
}

// checkUndone closes a lot that the target opened or sold, which must be as it was then.
func (d *Draft) checkUndone(target Record, lot Lot, sold bool) error {
	opened := sold || (lot.Operation == target.ID && lot.Kind != Stock)
	switch {
	case lot.Kind == Points:
		d.coverPoints(target, lot)
	case lot.Kind == Coupon && lot.Remaining < 0:
		return api.NewProblem(api.CouponUsed, "that coupon has been used; reverse its sale first")
	case lot.Value < 0, lot.Remaining < 0 && lot.Kind != Pass, opened && (lot.Remaining != 0 || lot.Issued != 0 || lot.Value != 0):
		return api.NewProblem(api.PackInUse, "%s has been used since; reverse that first", lot.Ref)
	case opened:
		d.Amend(lot.ID, func(lot *Lot) {
			lot.Closed = true
			lot.Due = 0
		})
	}
	return nil
}

// unstart stops the clock of a pack whose validity the target began, if that was
// its only use and its dates have not been changed since.
func (d *Draft) unstart(target Record) {
	for _, entry := range d.EntriesOf(target.ID) {
		if entry.Cause != Redated || entry.LastDay == "" || d.Lot(entry.Lot).Expiry() != entry.LastDay {
			continue
		}
		pack := slices.DeleteFunc(d.Named(d.Lot(entry.Lot).Ref, Visits, Pass), func(lot Lot) bool { return lot.Closed })
		if !slices.ContainsFunc(pack, func(lot Lot) bool { return lot.Used() != 0 }) {
			d.Redate(pack, func(lot *Lot) {
				lot.FirstDay = ""
				lot.LastDay = ""
			})
		}
	}
}

// refilled is what the items that got visits back now hold.
func (d *Draft) refilled() (remaining *api.Visits) {
	var refilled []Lot
	for _, entry := range d.Effects.Entries {
		if lot := d.Lot(entry.Lot); entry.Quantity > 0 && entry.Cause == Used && lot.Kind == Visits {
			refilled = append(refilled, lot)
		}
	}
	var total api.Visits
	for i, lot := range refilled {
		sameItem := func(other Lot) bool { return other.Ref == lot.Ref && other.Item == lot.Item }
		if slices.IndexFunc(refilled, sameItem) == i {
			item := slices.DeleteFunc(d.LotsOf(lot.Member, Visits), func(other Lot) bool { return !sameItem(other) })
			total, remaining = total+api.Visits(Sum(item)), &total
		}
	}
	return remaining
}

func givenBack(takings []Taking) (payments []api.Payment) {
	for _, taking := range takings {
		if taking.Amount >= 0 {
			continue
		}
		i := slices.IndexFunc(payments, func(p api.Payment) bool { return p.With == taking.Method })
		if i < 0 {
			i = len(payments)
			payments = append(payments, api.Payment{With: taking.Method})
		}
		payments[i].Amount -= taking.Amount
	}
	return payments
}
