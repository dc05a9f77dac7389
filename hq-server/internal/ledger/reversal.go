package ledger

import (
	"slices"

	"example.com/punchcard/hq-server/api"
)

// Reverse undoes any operation that moved value, by writing the opposite
// entries and counter uses at their recorded value.
func Reverse(view *View, op Operation, request api.Reverse) (api.Reversal, Effects, error) {
	result := api.Reversal{Verdict: op.Verdict(), Operation: request.Operation, Reason: request.Reason, BusinessDay: op.Day}
	if request.Operation == op.Key {
		return result, Effects{}, api.BadField("operation", "is this request's own key")
	}
	if err := op.CheckTime(); err != nil {
		return result, Effects{}, err
	}
	target, seen := view.Record(request.Operation)
	if err := mayReverse(op, target); err != nil {
		return result, Effects{}, err
	}
	if !seen {
		result.Cancelled = true
		return result, Effects{Cancels: request.Operation}, nil
	}
	effects, err := Undo(view, op, target)
	if err != nil {
		return result, Effects{}, err
	}
	result.Remaining = refilled(view, effects.Entries)
	return result, effects, nil
}

func mayReverse(op Operation, target Record) error {
	// Undoing one's own change of service would undo someone else's redemption.
	own := target.Source == api.FromDesk && target.Staff == op.Staff && target.Branch == op.Home && target.Reverses == 0
	switch {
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

// Undo is the effects that reverse an operation.
func Undo(view *View, op Operation, target Record) (Effects, error) {
	entries := slices.DeleteFunc(slices.Clone(get(view, &view.Entries, target.ID)), func(e Entry) bool { return e.Line < 0 })
	uses := slices.DeleteFunc(slices.Clone(get(view, &view.Uses, target.ID)), func(u Use) bool { return u.Line < 0 })
	if len(entries) == 0 {
		return Effects{}, api.NewProblem(api.NothingToReverse, "that operation took nothing, or is itself a reversal")
	}
	effects := Effects{Member: target.Member, Branch: target.Branch, Reverses: target.ID}
	for _, entry := range entries {
		claim := view.Claim(ReversalClaim(target.Key, entry.Line))
		if claim.Turn > 0 {
			return Effects{}, api.NewProblem(api.AlreadyReversed, "that operation was already reversed")
		}
		if claim = claim.PassTo(op.ID, op.Key); !slices.Contains(effects.Claims, claim) {
			effects.Claims = append(effects.Claims, claim)
		}
	}
	for _, entry := range entries {
		lot := view.Lot(entry.Lot)
		opened := lot.Operation == target.ID
		if lot.Closed {
			return Effects{}, api.NewProblem(api.PackClosed, "pack %s is closed", lot.Pack)
		}
		if opened && lot.Remaining != lot.Issued {
			return Effects{}, api.NewProblem(api.PackInUse, "pack %s has been used; reverse its redemptions first", lot.Pack)
		}
		if opened {
			effects.Closes = append(effects.Closes, lot.ID)
		}
		effects.Entries = append(
			effects.Entries,
			Entry{Line: opposite(entry.Line), Lot: lot.ID, Quantity: -entry.Quantity, Value: -entry.Value},
		)
	}
	for _, use := range uses {
		effects.Uses = append(
			effects.Uses,
			Use{Line: opposite(use.Line), Window: use.Window, Quantity: -use.Quantity, Counter: Counter{Most: use.Most}},
		)
	}
	return effects, nil
}

// refilled is what the lots that get something back will hold.
func refilled(view *View, entries []Entry) (remaining *api.Visits) {
	var total api.Visits
	for _, entry := range entries {
		if lot := view.Lot(entry.Lot); entry.Quantity > 0 && !lot.Unlimited() {
			total, remaining = total+api.Visits(lot.Remaining+entry.Quantity), &total
		}
	}
	return remaining
}
