package flow

import (
	"encoding/json"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

// Undoable reports whether the desk offers to undo an entry: its kind can be undone, it
// took effect or still may, and some of it has not been undone yet.
func Undoable(d *kit.Desk, entry outbox.Entry) bool {
	undoneBy := handlers[entry.Kind].undoneBy
	if undoneBy != api.ItsCashier && undoneBy != api.AManager {
		return false
	}
	if entry.Failed() || isDuplicate(entry) {
		return false
	}
	return !d.Outbox.Undone(entry.Key) || len(standingLines(d, entry)) > 0
}

// cashierMayUndo reports whether whoever is signed in can undo an entry without a manager or a reason.
func cashierMayUndo(d *kit.Desk, entry outbox.Entry) bool {
	own := entry.Cashier() == d.Session.Staff.Code
	recent := entry.At.Apart(d.Outbox.Now()) <= api.UndoWindow
	return handlers[entry.Kind].undoneBy == api.ItsCashier && own && recent
}

// standingLines is the lines of a sale, counted from 1, that this desk has not reversed.
func standingLines(d *kit.Desk, entry outbox.Entry) []int {
	sale, _ := saleOf(entry)
	standing := Numbers(len(sale.Lines))
	if len(standing) == 0 {
		return nil
	}
	for _, later := range d.Outbox.Entries() {
		if later.Number <= entry.Number || later.Failed() || later.Corrects() != entry.Key {
			continue
		}
		undo, _ := UndoOf(*later)
		if len(undo.Lines) == 0 { // the whole sale was undone or replaced
			return nil
		}
		standing = kit.Where(standing, func(number int) bool { return !slices.Contains(undo.Lines, number) })
	}
	return standing
}

// Numbers lists 1 to last, which is how a sale's lines and a pack's items are numbered.
func Numbers(last int) (numbers []int) {
	for i := range last {
		numbers = append(numbers, i+1)
	}
	return numbers
}

// Undo asks, and then queues the reversal of one of this desk's entries. Even a queued
// entry is reversed and not deleted, since HQ may have received it already.
func Undo(d *kit.Desk, entry outbox.Entry, name api.Name) {
	_, sold := saleOf(entry) // only a confirmed sale has lines to choose from
	heading := kit.Join(string(name), string(entry.Card), d.When(entry.At, d.Outbox.Now()))
	u := undoing{
		Desk:      d,
		key:       entry.Key,
		who:       entry.Who,
		name:      name,
		what:      []string{heading, Describe(d, entry)[0]},
		lines:     sold.Lines,
		standing:  standingLines(d, entry),
		byCashier: cashierMayUndo(d, entry),
	}
	u.begin()
}

// Reverse undoes an operation from one of HQ's lists, wherever it was made.
func Reverse(d *kit.Desk, key api.Key, who api.Who, name api.Name, what ...string) {
	entry, here := d.Outbox.Entry(key)
	if here && Undoable(d, entry) {
		Undo(d, entry, name)
		return
	}
	from := d.Top()
	kit.Ask(d, kit.Patiently, api.GetVerdict, api.VerdictQuery{ID: key}, func(verdict json.RawMessage, err error) {
		if err != nil {
			d.Notice = d.Explain(err)
			return
		}
		if d.Top() != from {
			return
		}
		var sold struct{ Lines []api.SoldLine }
		_ = json.Unmarshal(verdict, &sold) // only a sale has lines
		u := undoing{Desk: d, key: key, who: who, name: name, what: what, lines: sold.Lines, standing: Numbers(len(sold.Lines))}
		u.begin()
	})
}

// An undoing is the questions that lead to one reversal.
type undoing struct {
	*kit.Desk
	key       api.Key
	who       api.Who
	name      api.Name
	what      []string // who it was for, and then what it was
	lines     []api.SoldLine
	standing  []int // the numbers of the lines that can still be undone
	byCashier bool  // it needs no manager and no reason
}

func (u undoing) begin() {
	if len(u.lines) < 2 {
		u.confirm(nil)
		return
	}
	var numbers []int
	some := kit.SeveralField(u.Desk, u.T("undo.lines"), &numbers, u.standing, u.lineName)
	extent := u.Switch(u.T("undo.title"), false, u.T("undo.whole"), u.T("undo.some"), some)
	form := u.Fill(u.T("undo.title"), u.what, func() { u.confirm(numbers) }, extent)
	form.Verb = u.T("key.next")
}

func (u undoing) lineName(number int) string { return soldLine(u.Desk, u.lines[number-1]) }

func (u undoing) confirm(numbers []int) {
	if u.refuseOffline(numbers) {
		return
	}
	entry, here := u.Outbox.Entry(u.key)
	what := u.what
	if len(numbers) > 0 {
		what = slices.Concat(what[:1], kit.Each(numbers, u.lineName))
	}
	undo := func(reason api.Name, submit func(outbox.Entry)) {
		if u.refuseOffline(numbers) { // the connection may have dropped while the question was open
			return
		}
		closeOutcome(u.Desk)
		submit(Draft(u.Desk, api.Reversals, api.Reverse{When: u.Now(), Operation: u.key, Lines: numbers, Reason: reason}, u.who, u.name))
	}
	shown := kit.Filled(append(slices.Clone(what), kit.When(entry.EndsReview(), u.T("undo.review_stays_ended")))...)
	if u.byCashier {
		submit := func(draft outbox.Entry) { Submit(u.Desk, draft) }
		u.Choose(u.T("undo.question"), shown,
			kit.Answer(u.T("undo.yes"), func() { undo(api.Name(u.T("undo.reason")), submit) }),
			kit.Answer(u.T("undo.no"), nil))
		return
	}
	if !u.IsManager() {
		shown = append(shown, u.T("undo.needs_manager"))
	}
	if here {
		what = what[:1] // the approval describes the draft, which names what it undoes
	}
	submit := func(draft outbox.Entry) { SubmitAsManager(u.Desk, draft, what[1:]...) }
	AskReason(u.Desk, u.T("undo.title"), shown, func(reason api.Name) { undo(reason, submit) })
}

// refuseOffline refuses an undo that HQ is sure to refuse, if HQ cannot be asked now.
// Otherwise the refusal would come only after the cashier had handed the money back.
func (u undoing) refuseOffline(numbers []int) (refused bool) {
	entry, here := u.Outbox.Entry(u.key)
	whyNotUndo := handlers[entry.Kind].whyNotUndo
	if !here || whyNotUndo == nil || u.Reachable() {
		return false
	}
	why := whyNotUndo(u.Desk, entry, numbers)
	if why == "" {
		return false
	}
	u.Complain(why)
	return true
}
