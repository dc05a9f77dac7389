package flow

// This file is the lines that the descriptions of several operations share.

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

// Left says what is left of an item.
func Left(d *kit.Desk, remaining *api.Visits) string {
	if remaining == nil {
		return d.T("unlimited")
	}
	return d.T("outcome.left", "N", *remaining)
}

func alreadyCharged(d *kit.Desk, at api.Instant, branch api.BranchCode) string {
	return d.T("entry.duplicate", "Time", d.When(at, d.Outbox.Now()), "Branch", d.BranchName(branch))
}

func paid(d *kit.Desk, payment api.Payment) string {
	return d.T("entry.paid", "Amount", d.Money(payment.Amount), "Method", d.MethodName(payment.With))
}

func seller(d *kit.Desk, code api.StaffCode) string {
	return kit.When(code != "", d.T("entry.seller", "Name", d.StaffName(code)))
}

func validUntil(d *kit.Desk, day api.Day) string {
	return kit.When(day != "", d.T("entry.valid", "Day", day))
}

// givenBack tells the cashier to hand money over, or that it went back to the wallet or points by itself.
func givenBack(d *kit.Desk, payment api.Payment) string {
	if payment.With.Outside() {
		return d.T("entry.hand_back", "Amount", d.Money(payment.Amount), "Method", d.MethodName(payment.With))
	}
	return d.T("entry.went_back", "Amount", d.Money(payment.Amount), "Method", d.MethodName(payment.With))
}
