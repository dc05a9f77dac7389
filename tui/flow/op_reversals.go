package flow

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

func init() {
	register(api.Reversals, operation[api.Reverse, api.Reversal]{
		describe:   describeUndo,
		slip:       memberGetsSlip,
		onCard:     undoOnCard,
		afterwards: afterUndo,
	})
}

// UndoOf is an entry's request, if the entry is a reversal.
func UndoOf(entry outbox.Entry) (undo api.Reverse, isUndo bool) {
	undo, _, isUndo = outbox.Read(entry, api.Reversals)
	return undo, isUndo
}

func describeUndo(d *kit.Desk, undo api.Reverse, reversal api.Reversal) []string {
	lines := []string{d.T("entry.undo", "What", whatIsUndone(d, undo))}
	for _, payment := range reversal.GiveBack {
		lines = append(lines, givenBack(d, payment))
	}
	return lines
}

// whatIsUndone is empty if the operation was made at another desk.
func whatIsUndone(d *kit.Desk, undo api.Reverse) string {
	target, held := d.Outbox.Entry(undo.Operation)
	if !held {
		return ""
	}
	_, sold := saleOf(target)
	if len(undo.Lines) == 0 || slices.Max(undo.Lines) > len(sold.Lines) {
		return Describe(d, target)[0]
	}
	names := kit.Each(undo.Lines, func(number int) string { return soldLine(d, sold.Lines[number-1]) })
	return kit.Join(names...)
}

func undoOnCard(u cardUpdate, undo api.Reverse, reversal api.Reversal) {
	target, held := u.Outbox.Entry(undo.Operation)
	if !held || target.Failed() {
		return
	}
	takeOut := u.opposite()
	if len(undo.Lines) == 0 {
		takeOut.apply(target)
		return
	}
	sale, _ := saleOf(target)
	for i, line := range sale.Lines {
		if slices.Contains(undo.Lines, i+1) {
			takeOut.buy(line)
		}
	}
	takeOut.pay(reversal.GiveBack)
}

// afterUndo is the visits that the item has again, or else the money to hand back.
func afterUndo(d *kit.Desk, reversal api.Reversal) headline {
	if reversal.Remaining != nil {
		return remainingVisits(d, *reversal.Remaining)
	}
	var handBack []string
	for _, payment := range reversal.GiveBack {
		if payment.With.Outside() {
			handBack = append(handBack, givenBack(d, payment))
		}
	}
	return headline{sentence: kit.Join(handBack...)}
}
