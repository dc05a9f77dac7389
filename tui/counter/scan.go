package counter

import (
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
		d.Complain(d.T("reader." + string(swipe.Fault)))
		return
	}
	if scanIntoTill(d, swipe.Card) {
		return
	}
	t, atTill := kit.BackTo[*till](d)
	if atTill && len(t.lines) > 0 && !t.sold() {
		t.identify(swipe.Card)
		return
	}
	d.Home()
	LookUp(d, swipe.Card)
}

// scanIntoTill takes a good's barcode or a coupon's code to the till, and reports whether the number was one.
func scanIntoTill(d *kit.Desk, number api.CardNumber) bool {
	catalogue := d.Cache.Catalogue()
	code := api.CouponCode(number).Folded()
	at := slices.IndexFunc(catalogue.Goods, func(g api.Goods) bool { return g.Barcode != "" && g.Barcode.Folded() == number.Folded() })
	switch {
	case at >= 0 && !catalogue.Goods[at].OnSale(d.Outbox.Now()):
		d.Complain(d.T("code.not_on_sale"))
	case at >= 0:
		t, opened := tillFor(d)
		if opened {
			t.put(goodsLine(catalogue.Goods[at]))
		}
	case code.WellFormed() && len(catalogue.Batches) > 0:
		t, opened := tillFor(d)
		if opened {
			t.present(code)
		}
	default:
		return false
	}
	return true
}

// tillFor is the till that is open, or a new one for the member on the screen, or for a walk-in.
func tillFor(d *kit.Desk) (*till, bool) {
	page, showing := d.Top().(*memberScreen)
	if showing && page.source != lookingUp && page.source != preview && page.source != unknown && !page.card.Blocked {
		return page.member().checkOut()
	}
	t, atTill := kit.BackTo[*till](d)
	if atTill && !t.sold() {
		return t, true
	}
	d.Home()
	walkIn := member{Desk: d}
	return walkIn.checkOut()
}

// present takes a coupon only from its own member, whose card lists it.
func (t *till) present(code api.CouponCode) {
	coupons := t.buyer.card.Coupons
	at := slices.IndexFunc(coupons, func(c api.Coupon) bool { return c.Code == code })
	switch {
	case t.buyer.walkIn():
		t.Complain(t.T("coupon.card_first"))
	case !t.buyer.live:
		t.Complain(t.T("till.needs_hq"))
	case at < 0:
		t.Complain(t.T("code.not_your_coupon"))
	case coupons[at].State == api.Used:
		t.Complain(t.T("code.coupon_used"))
	case coupons[at].State == api.Expired:
		t.Complain(t.T("code.coupon_expired", "Day", coupons[at].EndsOn))
	default:
		t.coupon = coupons[at]
	}
}

// identify makes a card's member the buyer of a walk-in's sale. An unknown number, or another
// member's card, only gets a notice, so that a stray scan never loses what is in the till.
func (t *till) identify(number api.CardNumber) {
	found := func(card api.Card, live bool) {
		if t.Top() != t {
			return
		}
		switch {
		case card.Member == "":
			t.Complain(t.T("till.unknown"))
		case card.Blocked:
			t.Complain(t.T("code.card_blocked"))
		case !t.buyer.walkIn() && card.Member != t.buyer.card.Member:
			t.Complain(t.T("till.busy"))
		default:
			buyer := member{Desk: t.Desk, card: card, live: live}
			inDoubt := buyer.showPaymentInDoubt()
			if !inDoubt {
				t.buyer = buyer
			}
		}
	}
	kit.Ask(t.Desk, kit.Briefly, api.GetCard, api.CardQuery{Number: number}, func(card api.Card, err error) {
		if err == nil {
			found(card, true)
			return
		}
		kit.Lookup(t.Desk, func() api.Card {
			cached, _ := t.Cache.Card(number)
			return cached
		}, func(cached api.Card) { found(cached, false) })
	})
}
