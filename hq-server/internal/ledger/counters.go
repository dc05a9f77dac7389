package ledger

import (
	"slices"

	"example.com/punchcard/hq-server/api"
)

// PerBatch is the period of the counter of a batch's coupons.
const PerBatch api.Period = "batch"

// A Window is one period of one limit.
type Window struct {
	FirstDay api.Day
	Per      api.Period
	Subject  int64 // an item's first lot, a batch or a good
	Member   MemberID
}

// A Counter is the uses in a window. Each change adds a row with the next turn, and a unique index
// lets only one operation store each turn.
type Counter struct {
	Turn int
	Most Quantity // the limit
	Used Quantity
}

// A Use is one movement of one counter, and the counter as it left it.
type Use struct {
	Operation OperationID
	Line      int
	Window
	Quantity Quantity
	Counter
}

// Counter reads a counter's latest turn.
func (d *Draft) Counter(window Window) Counter {
	for _, use := range slices.Backward(d.Effects.Uses) {
		if use.Window == window {
			return use.Counter
		}
	}
	return guess(d.View, &d.Kept.Counters, window)
}

// Count moves a counter, whose limit is most.
func (d *Draft) Count(window Window, quantity, most Quantity) {
	last := d.Counter(window)
	if quantity < 0 {
		most = last.Used // giving back must pass the database's check, even if the limit has been lowered since
	}
	d.Effects.Uses = append(d.Effects.Uses, Use{
		Operation: d.Op.ID, Line: d.Line, Window: window, Quantity: quantity,
		Counter: Counter{Turn: last.Turn + 1, Most: most, Used: last.Used + quantity},
	})
}

// CountForMember counts goods or coupons against a limit per member, or refuses if they would pass it.
// What the member had under records that were merged into theirs counts too.
func (d *Draft) CountForMember(member Member, subject int64, count, most api.Count) error {
	window := Window{Per: api.PerMember, Subject: subject, Member: member.ID}
	used := Quantity(count) + d.Counter(window).Used
	for _, former := range member.Former {
		used += d.Counter(Window{Per: api.PerMember, Subject: subject, Member: former}).Used
	}
	if used > Quantity(most) {
		refusal := api.NewProblem(api.LimitReached, "a member may have %d of these", most)
		refusal.Limit = &api.Limit{Per: api.PerMember, Max: api.Visits(most)}
		return refusal
	}
	d.Count(window, Quantity(count), Quantity(most))
	return nil
}
