package counter

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/estimate"
	"example.com/punchcard/tui/kit"
)

func hasWallet(d *kit.Desk, card api.Card) bool {
	return d.Cache.Catalogue().Settings.Wallets || card.Wallet != api.Wallet{}
}

func hasPoints(d *kit.Desk, card api.Card) bool {
	settings := d.Cache.Catalogue().Settings
	return settings.PointsPer > 0 || settings.PointWorth > 0 || card.Points != api.PointsBalance{}
}

// hasTill is false at a chain that sells only packs, whose desks never show a checkout.
func hasTill(d *kit.Desk, card api.Card) bool {
	catalogue := d.Cache.Catalogue()
	return hasWallet(d, card) || hasPoints(d, card) || len(catalogue.Goods) > 0 || len(catalogue.Batches) > 0
}

func unusedCoupons(card api.Card) []api.Coupon {
	return kit.Where(card.Coupons, func(coupon api.Coupon) bool { return coupon.State == api.Unused })
}

// funds is a member's wallet, points and coupons on one line. If the figures are the desk's
// estimate, it leaves out the bonus and the held points, which the desk cannot work out.
func funds(d *kit.Desk, card api.Card, estimated bool) string {
	wallet := card.Wallet
	points := card.Points
	coupons := len(unusedCoupons(card))
	return kit.Join(
		kit.When(hasWallet(d, card), d.T("wallet.total", "Amount", d.Money(max(wallet.Total(), 0)))),
		kit.When(wallet.Bonus > 0 && !estimated, d.T("wallet.bonus", "Amount", d.Money(wallet.Bonus))),
		kit.When(wallet.Held > 0, d.T("wallet.held", "Amount", d.Money(wallet.Held))),
		kit.When(hasPoints(d, card), d.T("points.total", "N", max(points.Available, 0))),
		kit.When(points.Total > points.Available && !estimated, d.T("points.held", "N", points.Total-points.Available)),
		kit.When(points.Shortfall > 0, d.T("points.owed", "N", points.Shortfall)),
		kit.When(coupons > 0, d.T("coupon.count", "N", coupons)),
	)
}

// packRows puts the items that can be used first.
func packRows(d *kit.Desk, card api.Card) [][]string {
	var good, spent [][]string
	for _, pack := range card.Packs {
		name := string(pack.Name)
		if pack.Borrowed || len(pack.SharedWith) > 0 {
			name = d.T("pack.shared", "Name", name)
		}
		for _, item := range pack.Items {
			row := []string{name, d.ServiceNames(item.Services), leftOf(d, item), validity(d, pack)}
			if estimate.Usable(d, pack) && (item.Remaining == nil || *item.Remaining > 0) {
				good = append(good, row)
			} else {
				spent = append(spent, row)
			}
		}
	}
	return append(good, spent...)
}

func leftOf(d *kit.Desk, item api.PackItem) string {
	parts := []string{d.T("unlimited")}
	if item.Remaining != nil {
		parts[0] = fmt.Sprintf("%d/%d", *item.Remaining, item.Visits+item.Bonus)
	}
	if item.FreeLeft > 0 {
		parts = append(parts, d.T("pack.free", "N", item.FreeLeft))
	}
	for _, limit := range item.Limits {
		parts = append(parts, d.T("member.limit", "Max", limit.Max, "Per", d.T("per."+string(limit.Per))))
	}
	return strings.Join(parts, " ")
}

// validity is a pack's last day, or else what keeps it from being used.
func validity(d *kit.Desk, pack api.Pack) string {
	switch {
	case pack.Paused:
		return d.T("pack.paused")
	case pack.LastDay != "" && pack.LastDay < d.Today():
		return d.T("member.expired", "Day", pack.LastDay)
	case !pack.Branches.Has(d.Here().Branch):
		return d.T("pack.only_at", "Branches", d.BranchNames(pack.Branches))
	case pack.Unstarted:
		return d.T("pack.unstarted")
	default:
		return cmp.Or(string(pack.LastDay), d.T("member.no_end"))
	}
}
