package manager

// This file is the endings of a review that post what was refused.

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

func (c decision) charges(swipe api.Redeem) (options []kit.Option) {
	problem := c.review.Problem
	if !c.entry.EndsReview() {
		// This was a cashier's swipe, whose time the desk may have corrected since it made the request.
		swipe.At = &c.review.Happened
	}
	swipe.Again = append(swipe.Again, flow.EarlierIDs(&problem)...)
	if len(problem.Earlier) > 0 && problem.Code != api.OrderConflict {
		options = append(options, kit.Answer(c.T("review.charge_again"), func() { c.charge(swipe, c.review.Name) }))
	}
	return append(options, kit.Answer(c.T("review.other_pack"), func() { c.chooseCard(swipe) }))
}

func (c decision) charge(swipe api.Redeem, name api.Name) {
	flow.Submit(c.Desk, flow.Draft(c.Desk, api.ReviewCharges, api.ChargeReview{Redeem: swipe, Review: c.review.ID}, swipe.Who, name))
}

// chooseCard asks whose pack pays, since the card itself may have been the mistake.
func (c decision) chooseCard(swipe api.Redeem) {
	flow.AskCard(c.Desk, c.T("review.other_pack"), nil, c.review.Card, func(card api.Card) {
		options := c.packOptions(swipe, card)
		if len(options) == 0 {
			c.Notice = c.T("review.no_pack", "Service", c.ServiceName(swipe.Service))
			return
		}
		c.Choose(c.T("review.other_pack"), []string{flow.Holder(c.Desk, card)}, options...)
	})
}

// packOptions lists the card's items that can pay for the visit. The charge is dated today,
// because the pack may have been sold after the visit.
func (c decision) packOptions(swipe api.Redeem, card api.Card) (options []kit.Option) {
	for _, pack := range card.Packs {
		if !pack.ValidOn(c.Today()) || !pack.Branches.Has(swipe.Branch) {
			continue
		}
		for _, item := range pack.Items {
			if !item.CanPay(swipe.Service, swipe.Visits()) {
				continue
			}
			left := flow.Left(c.Desk, item.Remaining)
			options = append(options, kit.Option{Cells: []string{string(pack.Name), left, string(pack.LastDay)}, Do: func() {
				swipe.Who = api.Who{Card: card.Number, Member: card.Member}
				swipe.When = c.Now()
				swipe.Pack = pack.ID
				if c.review.Problem.Code == api.OrderConflict {
					swipe.Order = ""
				}
				c.charge(swipe, card.Name)
			}})
		}
	}
	return options
}

// canComplete reports whether a review is of an operation that HQ refused and that can still be
// posted. An operation that HQ accepted and only flagged has a review with the operation's own id.
func canComplete(review api.OpenReview) bool {
	onlyFlagged := review.ID == review.Operation
	return !onlyFlagged && flow.CanComplete(review.Kind)
}

// complete asks whom the sale or top-up was for, since the card itself may have been the mistake.
func (c decision) complete() {
	if c.review.Card == "" && c.review.Name == "" {
		c.confirmCompletion(api.Card{})
		return
	}
	suggested := c.review.Card
	if c.review.Problem.Code == api.UnknownMember { // they could not be added, because that card is someone else's
		suggested = ""
	}
	lines := append(slices.Clone(c.brief), c.T("review.complete_whose"))
	flow.AskCard(c.Desk, c.T("review.complete"), lines, suggested, c.confirmCompletion)
}

func (c decision) confirmCompletion(card api.Card) {
	someoneElse := c.review.Name != "" && c.review.Name.Masked() != card.Name.Masked()
	lines := kit.Filled(slices.Concat([]string{flow.Holder(c.Desk, card)}, flow.Describe(c.Desk, c.entry), []string{
		kit.When(someoneElse, c.T("review.other_name", "Name", c.review.Name)),
		kit.When(flow.Spends(c.entry), c.T("review.complete_spends")),
		c.T("review.complete_how"),
	})...)
	c.Choose(c.T("review.complete"), lines,
		kit.Answer(c.T("review.later"), nil),
		kit.Answer(c.T("review.complete_yes"), func() { c.post(card) }))
}

// post sends the request again with its original time, so that its money counts in the day on which it went into the till.
func (c decision) post(card api.Card) {
	happened := min(c.review.Happened, c.Outbox.Now())
	flow.Complete(c.Desk, c.entry, flow.Completion{
		Review:  c.review.ID,
		Card:    card,
		When:    api.When{At: &happened},
		Earlier: flow.EarlierIDs(&c.review.Problem),
	})
}
