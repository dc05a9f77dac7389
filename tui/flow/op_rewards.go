package flow

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

// The desk offers these only while HQ answers, so the member's page learns their effect from HQ.
func init() {
	register(api.Earnings, operation[api.Earn, api.PointsMoved]{
		describe: func(d *kit.Desk, earn api.Earn, _ api.PointsMoved) []string {
			return []string{d.T("entry.points_given", "N", earn.Points), validUntil(d, earn.ExpiresOn)}
		},
		slip:           memberGetsSlip,
		noEffectOnCard: true,
		afterwards:     pointsLeft,
	})

	register(api.Spendings, operation[api.Spend, api.PointsMoved]{
		describe: func(d *kit.Desk, spend api.Spend, _ api.PointsMoved) []string {
			return []string{d.T("entry.points_used", "N", spend.Points)}
		},
		slip:           memberGetsSlip,
		noEffectOnCard: true,
		afterwards:     pointsLeft,
	})

	register(api.Coupons, operation[api.ClaimCoupon, api.ClaimedCoupon]{
		describe: func(d *kit.Desk, claim api.ClaimCoupon, coupon api.ClaimedCoupon) []string {
			return []string{d.T("entry.coupon", "Name", d.BatchName(claim.Batch)), string(coupon.Code), validUntil(d, coupon.EndsOn)}
		},
		slip:           memberGetsSlip,
		noEffectOnCard: true,
		issuedCoupon:   func(coupon api.ClaimedCoupon) api.CouponCode { return coupon.Code },
	})
}

func pointsLeft(d *kit.Desk, moved api.PointsMoved) headline {
	return headline{sentence: d.T("points.total", "N", moved.Balance.Available)}
}
