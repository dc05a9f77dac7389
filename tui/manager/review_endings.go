package manager

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// A decision is a manager's look at one review.
type decision struct {
	*kit.Desk
	review api.OpenReview
	entry  outbox.Entry
	brief  []string // who and what, for the screens that follow
}

// decide offers every way to end a review. Each of them is recorded at HQ as an operation.
func decide(d *kit.Desk, review api.OpenReview) {
	heading := kit.Join(d.Stamp(review.Happened), string(review.Name), string(review.Phone), string(review.Card))
	what := whatItWas(d, review)
	c := decision{Desk: d, review: review, entry: entryOf(review), brief: []string{heading, what[0]}}
	by := kit.Join(d.StaffName(review.Staff), string(review.Desk))
	lines := slices.Concat([]string{heading, by}, what, whatWentWrong(d, review))
	options := []kit.Option{kit.Answer(d.T("review.later"), nil)}
	switch review.Problem.Code {
	case api.ChargedTwice:
		options = append(options, c.alreadyPutRight(d.T("review.two_services")), c.giveBack(d.T("review.give_visit_back")))
	case api.UsedWhenBlocked:
		options = append(options, c.alreadyPutRight(d.T("review.members_own")), c.giveBack(d.T("review.give_back")))
	default:
		options = append(options, c.endingsOfARefusal()...)
	}
	d.Choose(d.T("review.title"), lines, options...)
}

func (c decision) endingsOfARefusal() []kit.Option {
	swipe, isSwipe := flow.SwipeOf(c.entry)
	label := c.T("review.put_right")
	if isSwipe && !c.review.Undone {
		label = c.T("review.same_service")
	}
	options := []kit.Option{c.alreadyPutRight(label)}
	// HQ lets a desk charge and sell only at its own branch.
	canPost := !c.review.Undone && c.review.Branch == c.Here().Branch
	problem := c.review.Problem
	if isSwipe && canPost {
		options = append(options, c.charges(swipe)...)
	}
	if canPost && canComplete(c.review) {
		options = append(options, kit.Answer(c.T("review.complete"), c.complete))
	}
	undo, isUndo := flow.UndoOf(c.entry)
	if isUndo && problem.Code == api.NeedsManager {
		options = append(options, kit.Answer(c.T("review.undo_now"), func() { c.reverse(undo) }))
	}
	if problem.Code == api.ReviewEnded && len(problem.Earlier) > 0 {
		options = append(options, kit.Answer(c.T("review.undo_other"), func() {
			flow.Reverse(c.Desk, problem.Earlier[0].ID, c.who(), c.review.Name, c.brief[0], otherEnding(c.Desk, problem.Earlier[0]))
		}))
	}
	return append(options, kit.Answer(c.T("review.other_payment"), c.otherPayment), kit.Answer(c.T("review.write_off"), c.writeOff))
}

func (c decision) who() api.Who { return api.Who{Card: c.review.Card} }

func (c decision) resolve(ending api.Resolve) {
	ending.When = c.Now()
	ending.Review = c.review.ID
	flow.Submit(c.Desk, flow.Draft(c.Desk, api.Resolutions, ending, c.who(), c.review.Name))
}

func (c decision) reverse(undo api.Reverse) {
	undo.When = c.Now()
	undo.Review = c.review.ID
	flow.Submit(c.Desk, flow.Draft(c.Desk, api.Reversals, undo, c.who(), c.review.Name))
}

func (c decision) alreadyPutRight(label string) kit.Option {
	return kit.Answer(label, func() { c.resolve(api.Resolve{As: api.AlreadySettled}) })
}

func (c decision) giveBack(label string) kit.Option {
	undo := api.Reverse{Operation: c.review.Operation, Reason: api.Name(label)}
	return kit.Answer(label, func() { c.reverse(undo) })
}

func (c decision) otherPayment() {
	var paid api.Payment
	c.Fill(c.T("review.other_payment"), c.brief, func() { c.resolve(api.Resolve{As: api.OtherPayment, Paid: &paid}) },
		c.MoneyField(c.T("field.amount"), &paid.Amount, 1, api.MaxMoney), flow.MethodField(c.Desk, &paid.With))
}

func (c decision) writeOff() {
	flow.AskReason(c.Desk, c.T("review.write_off"), c.brief, func(reason api.Name) {
		c.resolve(api.Resolve{As: api.WrittenOff, Reason: reason})
	})
}
