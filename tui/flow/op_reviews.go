package flow

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

func init() {
	// The outbox makes these itself, to report a refusal that no cashier saw.
	register(api.Reviews, operation[api.Review, api.Saved]{
		describe:       func(d *kit.Desk, _ api.Review, _ api.Saved) []string { return []string{d.T("entry.review")} },
		slip:           noSlip,
		noEffectOnCard: true,
	})

	register(api.ReviewCharges, operation[api.ChargeReview, api.Redemption]{
		describe: func(d *kit.Desk, charge api.ChargeReview, visit api.Redemption) []string {
			return describeSwipe(d, charge.Redeem, visit)
		},
		slip:           noSlip,
		noEffectOnCard: true,
		afterwards:     visitsLeft,
		again: func(d *kit.Desk, charge api.ChargeReview, r repeat) {
			charge.Again = append(charge.Again, r.earlier...)
			Submit(d, Draft(d, api.ReviewCharges, charge, r.who, r.name))
		},
		visits: func(charge api.ChargeReview) api.Redeem { return charge.Redeem },
	})

	register(api.Resolutions, operation[api.Resolve, api.Resolution]{
		describe: func(d *kit.Desk, ending api.Resolve, _ api.Resolution) []string {
			lines := []string{d.T("ending." + string(ending.As))}
			if ending.Paid != nil {
				lines = append(lines, paid(d, *ending.Paid))
			}
			return lines
		},
		slip:           noSlip,
		noEffectOnCard: true,
		// HQ lets a manager reverse a resolution, but that would not reopen the review.
		noUndo: true,
	})
}
