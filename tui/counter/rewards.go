package counter

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// batches lists the batches from which a coupon may still be issued.
func (m member) batches() []api.Batch {
	return kit.Where(m.Cache.Catalogue().Batches, func(b api.Batch) bool { return !b.Stopped && b.EndsOn >= m.Today() })
}

func (m member) issueCoupon() {
	m.Choose(m.T("coupon.issue"), m.heading(), kit.Each(m.batches(), func(batch api.Batch) kit.Option {
		return kit.Option{Cells: []string{string(batch.Name), m.Offer(batch), string(batch.EndsOn)}, Do: func() {
			flow.Submit(m.Desk, draft(m, api.Coupons, api.ClaimCoupon{Who: flow.WhoIs(m.card), Batch: batch.Code}))
		}}
	})...)
}

func couponCells(d *kit.Desk, coupon api.Coupon) []string {
	batch, _ := api.Find(d.Cache.Catalogue().Batches, coupon.Batch)
	return []string{string(coupon.Name), d.Offer(batch), string(coupon.EndsOn)}
}

// listCoupons lists the member's coupons. Choosing an unused one takes it to the till.
func (m member) listCoupons() {
	m.Browse(m.T("coupon.list"), m.heading(), kit.Each(m.card.Coupons, func(coupon api.Coupon) kit.Option {
		option := kit.Option{Cells: append(couponCells(m.Desk, coupon), m.T("lot."+string(coupon.State)))}
		if coupon.State == api.Unused && !m.card.Blocked {
			option.Do = func() { scanIntoTill(m.Desk, api.CardNumber(coupon.Code)) }
		}
		return option
	})...)
}

func (m member) givePoints() {
	earn := api.Earn{Who: flow.WhoIs(m.card), Where: m.Here()}
	lastDay := m.DayField(m.T("field.last_day"), &earn.ExpiresOn)
	form := m.Fill(m.T("points.give"), m.heading(funds(m.Desk, m.card, false)), func() {
		earn.When = m.Now()
		flow.SubmitAsManager(m.Desk, draft(m, api.Earnings, earn))
	},
		kit.CountField(m.Desk, m.T("field.points"), &earn.Points, 1, api.MaxCount),
		m.Switch(m.T("points.expiry"), false, m.T("points.as_usual"), m.T("points.own_day"), lastDay).Aside(),
		m.ReasonField(&earn.Reason))
	form.Check(lastDay, func() string { return kit.When(earn.ExpiresOn != "" && earn.ExpiresOn < m.Today(), m.T("error.past")) })
}

// usePoints is for a gift that is not in the catalogue.
func (m member) usePoints() {
	if m.showPaymentInDoubt() {
		return
	}
	spend := api.Spend{Who: flow.WhoIs(m.card), Where: m.Here()}
	identical := func(entry outbox.Entry, earlier api.Spend) bool {
		return entry.About(spend.Who) && earlier.Points == spend.Points
	}
	submit := func() {
		spend.When = m.Now()
		flow.Submit(m.Desk, draft(m, api.Spendings, spend))
	}
	confirm := func() { confirmIfRepeated(m, api.Spendings, m.T("points.again_question"), identical, submit) }
	m.Fill(m.T("points.use"), m.heading(funds(m.Desk, m.card, false)), m.online(confirm),
		kit.CountField(m.Desk, m.T("field.points"), &spend.Points, 1, m.card.Points.Available),
		m.ReasonField(&spend.Reason))
}
