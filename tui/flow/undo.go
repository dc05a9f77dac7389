package flow

import (
	"encoding/json"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

// reversible is the kinds that a cashier may undo, if it was theirs and is recent.
var reversible = []api.Kind{
	api.Redemptions.Kind, api.Sales.Kind, api.TopUps.Kind, api.Earnings.Kind, api.Spendings.Kind, api.Coupons.Kind,
}

// managed is the kinds that only a manager undoes.
var managed = []api.Kind{
	api.ServiceChanges.Kind, api.ReviewCharges.Kind, api.Adjustments.Kind, api.Transfers.Kind, api.Shares.Kind, api.Refunds.Kind,
	api.StockReceipts.Kind, api.StockCounts.Kind,
}

// Undoable reports whether an entry took or gave something that it still has.
func Undoable(d *kit.Desk, entry outbox.Entry) bool {
	movesValue := slices.Contains(reversible, entry.Kind) || slices.Contains(managed, entry.Kind)
	return movesValue && !entry.Failed() && !duplicate(entry) && (!d.Outbox.Undone(entry.Key) || len(standing(d, entry)) > 0)
}

// standing is the lines of a sale, counted from 1, that this desk has not reversed.
func standing(d *kit.Desk, entry outbox.Entry) (numbers []int) {
	sale, _, _ := outbox.Read(entry, api.Sales)
	numbers = Numbers(len(sale.Lines))
	for _, later := range d.Outbox.Entries() {
		if len(numbers) > 0 && later.Number > entry.Number && !later.Failed() && later.Corrects() == entry.Key {
			undo, _, _ := outbox.Read(*later, api.Reversals)
			numbers = kit.Where(numbers, func(n int) bool { return len(undo.Lines) > 0 && !slices.Contains(undo.Lines, n) })
		}
	}
	return numbers
}

// Numbers counts from 1, as lines and items are.
func Numbers(last int) (numbers []int) {
	for i := range last {
		numbers = append(numbers, i+1)
	}
	return numbers
}

// Undo queues an entry's reversal behind it, since HQ may have it already.
func Undo(d *kit.Desk, entry outbox.Entry, name api.Name) {
	_, sold, _ := outbox.Read(entry, api.Sales) // only a confirmed sale has lines to choose from
	u := undoing{Desk: d, key: entry.Key, who: entry.Who, name: name, lines: sold.Lines, standing: standing(d, entry)}
	u.what = []string{kit.Join(string(name), string(entry.Card), d.When(entry.At, d.Outbox.Now())), Describe(d, entry)[0]}
	recent := entry.At.Apart(d.Outbox.Now()) <= api.UndoWindow
	u.own = slices.Contains(reversible, entry.Kind) && entry.Cashier() == d.Session.Staff.Code && recent
	u.begin()
}

// Reverse undoes an operation from one of HQ's lists, wherever it was made.
func Reverse(d *kit.Desk, key api.Key, who api.Who, name api.Name, what ...string) {
	if entry, here := d.Outbox.Entry(key); here && Undoable(d, entry) {
		Undo(d, entry, name)
		return
	}
	from := d.Top()
	kit.Ask(d, kit.Patiently, api.GetVerdict, api.VerdictQuery{ID: key}, func(verdict json.RawMessage, err error) {
		var sold struct{ Lines []api.SoldLine }
		_ = json.Unmarshal(verdict, &sold) // only a sale has lines
		if err != nil {
			d.Notice = d.Explain(err)
		} else if d.Top() == from {
			undoing{Desk: d, key: key, who: who, name: name, what: what, lines: sold.Lines, standing: Numbers(len(sold.Lines))}.begin()
		}
	})
}

type undoing struct {
	*kit.Desk
	key      api.Key
	who      api.Who
	name     api.Name
	what     []string
	lines    []api.SoldLine
	standing []int
	own      bool // within the cashier's right
}

func (u undoing) begin() {
	if len(u.lines) < 2 {
		u.confirm(nil)
		return
	}
	var numbers []int
	some := kit.SeveralField(u.Desk, u.T("undo.lines"), &numbers, u.standing, u.lineName)
	extent := u.Switch(u.T("undo.title"), false, u.T("undo.whole"), u.T("undo.some"), some)
	u.Fill(u.T("undo.title"), u.what, func() { u.confirm(numbers) }, extent).Verb = u.T("key.next")
}

func (u undoing) lineName(number int) string { return soldLine(u.Desk, u.lines[number-1]) }

func (u undoing) confirm(numbers []int) {
	entry, here := u.Outbox.Entry(u.key)
	if here && !u.Reachable() && usedSince(u.Desk, entry, numbers) {
		u.Notice = u.T("undo.pack_used")
		u.Bell()
		return
	}
	what := u.what
	if len(numbers) > 0 {
		what = slices.Concat(what[:1], kit.Each(numbers, u.lineName))
	}
	draft := func(reason api.Name) outbox.Entry {
		closeOutcome(u.Desk)
		return Draft(u.Desk, api.Reversals, api.Reverse{When: u.Now(), Operation: u.key, Lines: numbers, Reason: reason}, u.who, u.name)
	}
	if u.own {
		u.Choose(u.T("undo.question"), what,
			kit.Answer(u.T("undo.yes"), func() { Submit(u.Desk, draft(api.Name(u.T("undo.reason")))) }),
			kit.Answer(u.T("undo.no"), nil))
		return
	}
	shown := what
	if !u.IsManager() {
		shown = append(slices.Clone(what), u.T("undo.needs_manager"))
	}
	if here {
		what = what[:1] // the draft describes itself
	}
	AskReason(u.Desk, u.T("undo.title"), shown, func(reason api.Name) { SubmitAsManager(u.Desk, draft(reason), what[1:]...) })
}
