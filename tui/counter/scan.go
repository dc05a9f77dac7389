package counter

import (
	"context"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/reader"
)

// Swiped acts on what a reader sent, whatever was on the screen. A card is looked
// up; a barcode or a coupon goes to the till.
func Swiped(d *kit.Desk, swipe reader.Swipe) {
	if swipe.Fault != "" {
		MakeWay(d)
		complain(d, d.T("reader."+string(swipe.Fault)))
		return
	}
	if scanned(d, swipe.Card) {
		return
	}
	if t, ringing := kit.BackTo[*till](d); ringing && len(t.lines) > 0 && !t.sold() {
		t.identify(swipe.Card)
		return
	}
	d.Home()
	LookUp(d, swipe.Card)
}

func complain(d *kit.Desk, notice string) {
	d.Notice = notice
	d.Bell()
}

// scanned reports whether the number was a good's barcode or a coupon's code.
func scanned(d *kit.Desk, number api.CardNumber) bool {
	catalogue := d.Cache.Catalogue()
	code := api.CouponCode(number).Folded()
	at := slices.IndexFunc(catalogue.Goods, func(g api.Goods) bool { return g.Barcode != "" && g.Barcode.Folded() == number.Folded() })
	switch {
	case at >= 0 && !catalogue.Goods[at].OnSale(d.Outbox.Now()):
		complain(d, d.T("code.not_on_sale"))
	case at >= 0:
		if t, opened := tillFor(d); opened {
			t.put(goodsLine(catalogue.Goods[at]))
		}
	case code.WellFormed() && len(catalogue.Batches) > 0:
		if t, opened := tillFor(d); opened {
			t.present(code)
		}
	default:
		return false
	}
	return true
}

// tillFor is the till that is open, or a new one for the member on the screen, or for a walk-in.
func tillFor(d *kit.Desk) (*till, bool) {
	buyer := member{Desk: d}
	page, showing := d.Top().(*memberScreen)
	if showing && page.source != lookingUp && page.source != preview && page.source != unknown && !page.card.Blocked {
		return page.member().checkOut()
	}
	if t, ringing := kit.BackTo[*till](d); ringing && !t.sold() {
		return t, true
	}
	d.Home()
	return buyer.checkOut()
}

// present takes a coupon only from its own member, whose card lists it.
func (t *till) present(code api.CouponCode) {
	coupons := t.buyer.card.Coupons
	switch at := slices.IndexFunc(coupons, func(c api.Coupon) bool { return c.Code == code }); {
	case t.buyer.walkIn():
		complain(t.Desk, t.T("coupon.card_first"))
	case !t.buyer.live:
		complain(t.Desk, t.T("till.needs_hq"))
	case at < 0:
		complain(t.Desk, t.T("code.not_your_coupon"))
	case coupons[at].State == api.Used:
		complain(t.Desk, t.T("code.coupon_used"))
	case coupons[at].State == api.Expired:
		complain(t.Desk, t.T("code.coupon_expired", "Day", coupons[at].EndsOn))
	default:
		t.coupon = coupons[at]
	}
}

// identify gives a walk-in's sale to a member. No stray barcode or card empties the till.
func (t *till) identify(number api.CardNumber) {
	found := func(card api.Card, live bool) {
		switch buyer := (member{t.Desk, card, live}); {
		case t.Top() != t:
		case card.Member == "":
			complain(t.Desk, t.T("till.unknown"))
		case card.Blocked:
			complain(t.Desk, t.T("code.card_blocked"))
		case !t.buyer.walkIn() && card.Member != t.buyer.card.Member:
			complain(t.Desk, t.T("till.busy"))
		case !buyer.showUnsettled():
			t.buyer = buyer
		}
	}
	kit.Ask(t.Desk, kit.Briefly, api.GetCard, api.CardQuery{Number: number}, func(card api.Card, err error) {
		if err == nil {
			found(card, true)
			return
		}
		kit.Background(t.Desk, func(context.Context) (api.Card, error) {
			cached, _ := t.Cache.Card(number)
			return cached, nil
		}, func(cached api.Card, _ error) { found(cached, false) })
	})
}
