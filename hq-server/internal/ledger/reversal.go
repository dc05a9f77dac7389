package ledger

import (
	"net/http"
	"slices"

	"example.com/punchcard/hq-server/api"
)

// WholeSale is the line number for what belongs to a whole sale and not to one line, such as its
// coupon. It is reversed together with the sale's last remaining line.
const WholeSale = 1000

// Reverse undoes any operation that moved value, by writing the opposite
// entries, counter uses and takings at their recorded value.
func Reverse(d *Draft, request api.Reverse) (api.Reversal, error) {
	result := api.Reversal{Verdict: d.Op.Verdict(), Operation: request.Operation, Reason: request.Reason, BusinessDay: d.Op.Day}
	if request.Operation == d.Op.Key {
		return result, api.BadField("operation", "is this request's own key")
	}
	target, seen := d.Record(request.Operation)
	if err := d.Op.CheckTime(); err != nil {
		return result, err
	}
	if err := mayReverse(d.Op, target); err != nil {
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
	if err := d.Undo(target, request.Lines...); err != nil {
		return result, err
	}
	result.Remaining = d.visitsAfterUndo()
	result.GiveBack = givenBack(d.Effects.Takings)
	return result, nil
}

// mayReverse refuses unless the caller is a manager of the target's branch, or a cashier undoing their
// own work.
func mayReverse(op Operation, target Record) error {
	switch {
	case op.Refill != nil: // it had the right the first time, and what proved that may not be back yet
		return nil
	case !op.Reaches(target.Branch):
		return api.NewProblem(api.NeedsManager, "only a manager of the branch where it happened can reverse this")
	case op.May(MayReverse), isCashiersUndo(op, target):
		return nil
	default:
		return api.NewProblem(api.NeedsManager, "a cashier may undo only their own operation, within 10 minutes")
	}
}

// isCashiersUndo reports whether a cashier is taking back what they have just done at a desk.
func isCashiersUndo(op Operation, target Record) bool {
	// When a sale's payment fails, any cashier at the same desk may have it paid another way. Such a
	// request is recognised because it carries the sale's own time.
	paidAnotherWay := target.Kind == api.Sales.Kind && target.Token == op.Token && target.At == op.At
	own := target.Source == api.FromDesk && target.Branch == op.Home && (target.Staff == op.Staff || paidAnotherWay)
	// A cashier may also undo a refused operation of any kind, since that moves nothing.
	allowed := target.Kind.Traits().UndoneBy == api.ItsCashier || target.Status == http.StatusConflict
	return own && allowed && op.At.Apart(target.At) <= api.UndoWindow
}

// visitsAfterUndo is what the items that got visits back now hold, or nil if none got any.
func (d *Draft) visitsAfterUndo() *api.Visits {
	type item struct {
		member MemberID
		pack   Ref
		place  int
	}
	items := map[item]bool{}
	for _, entry := range d.Effects.Entries {
		lot := d.Lot(entry.Lot)
		if lot.Kind == Visits && entry.Cause == Used && entry.Quantity > 0 {
			items[item{lot.Member, lot.Ref, lot.Item}] = true
		}
	}
	if len(items) == 0 {
		return nil
	}
	var total api.Visits
	for item := range items {
		for _, lot := range d.LotsOf(item.member, Visits) {
			if lot.Ref == item.pack && lot.Item == item.place {
				total += api.Visits(lot.Remaining)
			}
		}
	}
	return &total
}

// givenBack adds up what a reversal pays back, for each way of paying.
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
