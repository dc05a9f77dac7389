package flow

import (
	"cmp"
	"encoding/json"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

// StateOf is an entry's state in a word.
func StateOf(d *kit.Desk, entry outbox.Entry) string {
	if duplicate(entry) && entry.Kind != api.ServiceChanges.Kind { // which did give a visit back
		return d.T("state.duplicate")
	}
	return d.T("state." + string(entry.State))
}

// resultOf is zero until the entry is confirmed.
func resultOf[Result any](entry outbox.Entry) (result Result) {
	_ = json.Unmarshal(entry.Result, &result)
	return result
}

func duplicate(entry outbox.Entry) bool { return resultOf[api.Verdict](entry).Duplicate }

// redemptionOf is the result of any kind of entry that redeems visits.
func redemptionOf(entry outbox.Entry) (visit api.Redemption, redeems bool) {
	redeems = entry.Kind == api.Redemptions.Kind || entry.Kind == api.ServiceChanges.Kind ||
		entry.Kind == api.ReviewCharges.Kind
	if redeems {
		visit = resultOf[api.Redemption](entry)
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
	var given struct{ Reason api.Name }
	_ = json.Unmarshal([]byte(entry.Body), &given) // few requests have one
	for _, describe := range []func(*kit.Desk, outbox.Entry) []string{describeVisit, describeMoney, describePack, describeMember} {
		if lines := describe(d, entry); lines != nil {
			lines = append(lines, kit.When(given.Reason != "", d.T("entry.reason", "Reason", given.Reason)))
			return kit.Filled(lines...)
		}
	}
	return []string{d.T("entry.review")}
}

// describeVisit describes redemptions, and the corrections of anything.
func describeVisit(d *kit.Desk, entry outbox.Entry) []string {
	if swipe, is := SwipeOf(entry); is {
		return describeSwipe(d, entry, swipe)
	}
	if undo, reversal, is := outbox.Read(entry, api.Reversals); is {
		return describeUndo(d, undo, reversal)
	}
	if change, _, is := outbox.Read(entry, api.ServiceChanges); is {
		return []string{d.T("entry.change", "Service", d.ServiceName(change.Service))}
	}
	if named, _, is := outbox.Read(entry, api.Performers); is {
		return []string{d.T("entry.performer", "Name", d.StaffName(named.Performer))}
	}
	if ending, _, is := outbox.Read(entry, api.Resolutions); is {
		lines := []string{d.T("ending." + string(ending.As))}
		if paid := ending.Paid; paid != nil {
			lines = append(lines, d.T("entry.paid", "Amount", d.Money(paid.Amount), "Method", d.T("pay."+string(paid.With))))
		}
		return lines
	}
	if closed, _, is := outbox.Read(entry, api.DayCloses); is {
		return []string{kit.Join(d.T("close.title"), string(closed.Day))}
	}
	return nil
}

func describeUndo(d *kit.Desk, undo api.Reverse, reversal api.Reversal) []string {
	what := ""
	if target, held := d.Outbox.Entry(undo.Operation); held {
		what = Describe(d, target)[0]
		if _, sold, _ := outbox.Read(target, api.Sales); len(undo.Lines) > 0 && slices.Max(undo.Lines) <= len(sold.Lines) {
			what = kit.Join(kit.Each(undo.Lines, undoing{Desk: d, lines: sold.Lines}.lineName)...)
		}
	}
	back := kit.Each(reversal.GiveBack, func(payment api.Payment) string { return givenBack(d, payment) })
	return append([]string{d.T("entry.undo", "What", what)}, back...)
}

func charged(d *kit.Desk, at api.Instant, branch api.BranchCode) string {
	return d.T("entry.duplicate", "Time", d.When(at, d.Outbox.Now()), "Branch", d.BranchName(branch))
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
		lines = append(lines, charged(d, visit.At, visit.Branch))
	}
	if visit.Used > 0 {
		lines = append(lines, d.T("entry.used", "N", visit.Used))
	}
	if visit.OtherPacks > 0 {
		lines = append(lines, d.T("entry.other_packs", "N", visit.OtherPacks))
	}
	return lines
}

// Refusal explains a problem, and then names the redemptions that are in the way.
func Refusal(d *kit.Desk, problem *api.Problem) []string {
	const shown = 4
	lines := []string{d.Explain(problem)}
	var id string
	switch problem.Code {
	case api.OrderReversed:
		id = "repeat.reversed"
	case api.ChargedTwice:
		id = "repeat.also"
	case api.ReviewEnded, api.AlreadyReversed:
		id = "repeat.ended"
	default:
		id = "repeat.earlier"
	}
	for _, earlier := range problem.Earlier[:min(shown, len(problem.Earlier))] {
		lines = append(lines, d.T(id, "Time", d.When(earlier.At, d.Outbox.Now()), "Branch", d.BranchName(earlier.Branch)))
	}
	if len(problem.Earlier) > shown {
		lines = append(lines, d.T("repeat.more", "N", len(problem.Earlier)-shown))
	}
	return lines
}
