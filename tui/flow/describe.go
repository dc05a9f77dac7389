package flow

import (
	"cmp"
	"encoding/json"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

// StateOf is an entry's state in a word.
func StateOf(d *kit.Desk, entry outbox.Entry) string {
	if visit, _ := redemptionOf(entry); visit.Duplicate && entry.Kind != api.ServiceChanges.Kind { // which did give a visit back
		return d.T("state.duplicate")
	}
	return d.T("state." + string(entry.State))
}

// redemptionOf is the result of any kind of entry that redeems visits.
func redemptionOf(entry outbox.Entry) (visit api.Redemption, redeems bool) {
	if redeems = entry.Kind == api.Redemptions.Kind || entry.Kind == api.ServiceChanges.Kind ||
		entry.Kind == api.ReviewCharges.Kind; redeems {
		_ = json.Unmarshal(entry.Result, &visit) // zero until it is confirmed
	}
	return visit, redeems
}

// SwipeOf is the request of a redemption, or of a review's charge.
func SwipeOf(entry outbox.Entry) (api.Redeem, bool) {
	if charge, _, is := outbox.Read(entry, api.ReviewCharges); is {
		return charge.Redeem, true
	}
	swipe, _, is := outbox.Read(entry, api.Redemptions)
	return swipe, is
}

// CardOf is an entry's card, which for a new member HQ may have issued.
func CardOf(entry outbox.Entry) api.CardNumber {
	_, added, _ := outbox.Read(entry, api.Members)
	return cmp.Or(entry.Card, added.Card)
}

// Describe says what an entry asked for. The first line can stand alone.
func Describe(d *kit.Desk, entry outbox.Entry) []string {
	if swipe, is := SwipeOf(entry); is {
		return describeSwipe(d, entry, swipe)
	}
	if sale, sold, is := outbox.Read(entry, api.Sales); is {
		return describeSale(d, sale, sold)
	}
	if undo, _, is := outbox.Read(entry, api.Reversals); is {
		what := ""
		if target, held := d.Outbox.Entry(undo.Operation); held {
			what = Describe(d, target)[0]
		}
		return []string{d.T("entry.undo", "What", what), d.T("entry.reason", "Reason", undo.Reason)}
	}
	if change, _, is := outbox.Read(entry, api.ServiceChanges); is {
		return []string{d.T("entry.change", "Service", d.ServiceName(change.Service))}
	}
	if named, _, is := outbox.Read(entry, api.Performers); is {
		return []string{d.T("entry.performer", "Name", d.StaffName(named.Performer))}
	}
	if ending, _, is := outbox.Read(entry, api.Resolutions); is {
		return []string{d.T("ending." + string(ending.As))}
	}
	if entry.Kind == api.Members.Kind {
		return []string{d.T("member.new")}
	}
	return []string{d.T("entry.review")}
}

func describeSwipe(d *kit.Desk, entry outbox.Entry, swipe api.Redeem) []string {
	lines := []string{d.T("entry.visits", "Service", d.ServiceName(swipe.Service), "N", swipe.Visits())}
	if swipe.Order != "" {
		lines = append(lines, d.T("entry.order", "Order", swipe.Order))
	}
	if swipe.Performer != "" {
		lines = append(lines, d.T("entry.performer", "Name", d.StaffName(swipe.Performer)))
	}
	visit, _ := redemptionOf(entry)
	if visit.Duplicate {
		lines = append(lines, d.T("entry.duplicate", "Time", d.When(visit.At, d.Outbox.Now()), "Branch", d.BranchName(visit.Branch)))
	}
	if visit.OtherPacks > 0 {
		lines = append(lines, d.T("entry.other_packs", "N", visit.OtherPacks))
	}
	return lines
}

func describeSale(d *kit.Desk, sale api.Sell, sold api.Sale) (lines []string) {
	for _, line := range sale.Lines {
		lines = append(lines, d.T("entry.sale", "Product", d.ProductName(line.Product), "N", max(line.Count, 1)))
	}
	for _, payment := range sale.Pay {
		lines = append(lines, d.T("entry.paid", "Amount", d.Money(payment.Amount), "Method", d.T("pay."+string(payment.With))))
	}
	if len(sold.Packs) > 0 && sold.Packs[0].LastDay != "" {
		lines = append(lines, d.T("entry.valid", "Day", sold.Packs[0].LastDay))
	}
	if sale.Reason != "" {
		lines = append(lines, d.T("entry.reason", "Reason", sale.Reason))
	}
	return lines
}

// Refusal explains a problem, and then names the redemptions that are in the way.
func Refusal(d *kit.Desk, problem *api.Problem) []string {
	const shown = 4
	lines, id := []string{d.Explain(problem)}, "repeat.earlier"
	if problem.Code == api.OrderReversed {
		id = "repeat.reversed"
	}
	for _, earlier := range problem.Earlier[:min(shown, len(problem.Earlier))] {
		lines = append(lines, d.T(id, "Time", d.When(earlier.At, d.Outbox.Now()), "Branch", d.BranchName(earlier.Branch)))
	}
	if len(problem.Earlier) > shown {
		lines = append(lines, d.T("repeat.more", "N", len(problem.Earlier)-shown))
	}
	return lines
}
