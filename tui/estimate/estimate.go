// Package estimate is the arithmetic with which the desk guesses what a card holds
// now, from an older copy of it. A guess is only advice to the cashier: HQ decides.
package estimate

import (
	"cmp"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

// A Card is a copy of a card that is being brought up to date. Its wallet, points and
// block are changed in place. Its Packs are not: ask [Card.Offer] for the visits that are left.
type Card struct {
	api.Card
	// Adjusted says that the desk has done something since the copy was made.
	Adjusted bool

	desk     *kit.Desk
	holdings []*holding // the first to expire comes first
}

// A holding is an item of a pack that can be used at this branch today.
type holding struct {
	api.Item
	pack api.PackID
	left api.Visits
}

func (h *holding) isPass() bool { return h.Visits == 0 }

func (h *holding) covers(service api.ServiceCode) bool { return slices.Contains(h.Services, service) }

// New starts an estimate from a copy.
func New(d *kit.Desk, card api.Card) *Card {
	return &Card{Card: card, desk: d, holdings: holdingsOf(d, card)}
}

// Usable reports whether a pack can be used at this branch today. A desk that does
// not know the day yet gives the pack the benefit of the doubt.
func Usable(d *kit.Desk, pack api.Pack) bool {
	return pack.Branches.Has(d.Here().Branch) && pack.ValidOn(cmp.Or(d.Today(), pack.FirstDay))
}

func holdingsOf(d *kit.Desk, card api.Card) (holdings []*holding) {
	const never = "9999-12-31"
	packs := kit.Where(card.Packs, func(pack api.Pack) bool { return Usable(d, pack) })
	slices.SortStableFunc(packs, func(a, b api.Pack) int { return cmp.Compare(cmp.Or(a.LastDay, never), cmp.Or(b.LastDay, never)) })
	for _, pack := range packs {
		for _, item := range pack.Items {
			held := &holding{Item: item.Item, pack: pack.ID}
			if item.Remaining != nil {
				held.left = *item.Remaining
			}
			holdings = append(holdings, held)
		}
	}
	return holdings
}

// Relative starts an estimate for someone who shares packs with this card. A visit
// that is used from a shared pack is then gone from both estimates.
func (c *Card) Relative(card api.Card) *Card {
	relative := &Card{Card: card, desk: c.desk}
	for _, held := range holdingsOf(c.desk, card) {
		samePack := func(other *holding) bool { return other.pack == held.pack }
		shared := kit.Where(c.holdings, samePack)
		if len(shared) == 0 {
			relative.holdings = append(relative.holdings, held)
		} else if !slices.ContainsFunc(relative.holdings, samePack) {
			relative.holdings = append(relative.holdings, shared...)
		}
	}
	return relative
}

// Use redeems a service so many times, each from the first item that can pay.
// A negative count gives visits back, each to the first item that is not full.
func (c *Card) Use(service api.ServiceCode, times api.Visits) {
	covering := kit.Where(c.holdings, func(h *holding) bool { return h.covers(service) })
	if len(covering) == 0 {
		return
	}
	// If no item fits, the first one is taken all the same.
	firstThat := func(fits func(*holding) bool) *holding { return covering[max(0, slices.IndexFunc(covering, fits))] }
	for range max(times, 0) {
		from := firstThat(func(h *holding) bool { return h.isPass() || h.left >= h.Cost(service) })
		from.left -= from.Cost(service)
	}
	for range max(-times, 0) {
		to := firstThat(func(h *holding) bool { return h.isPass() || h.left < h.Visits+h.Bonus })
		to.left += to.Cost(service)
	}
}

// Buy adds so many packs of a product. A negative count takes them away.
func (c *Card) Buy(code api.ProductCode, count api.Count) {
	product, _ := api.Find(c.desk.Cache.Catalogue().Products, code)
	if !product.Branches.Has(c.desk.Here().Branch) {
		return
	}
	for _, item := range product.Items {
		visits := api.Visits(count) * (item.Visits + item.Bonus)
		if count > 0 {
			c.holdings = append(c.holdings, &holding{Item: item, left: visits})
		} else {
			c.takeAway(item, -visits)
		}
	}
}

// takeAway removes visits from the last holding that is like the item, and drops the holding if that empties it.
func (c *Card) takeAway(item api.Item, visits api.Visits) {
	for i, held := range slices.Backward(c.holdings) {
		if held.Visits != item.Visits || !slices.Equal(held.Services, item.Services) {
			continue
		}
		held.left -= visits
		if held.left <= 0 {
			c.holdings = slices.Delete(c.holdings, i, i+1)
		}
		return
	}
}

// Pay takes an amount from the wallet or the points; other methods leave the card alone.
// The desk does not know how HQ splits a payment between cash and bonus, so only the wallet's total is right.
func (c *Card) Pay(method api.Method, amount api.Money) {
	pointWorth := c.desk.Cache.Catalogue().Settings.PointWorth
	switch {
	case method == api.WithPoints && pointWorth > 0:
		c.Points.Available -= api.Points(amount / pointWorth)
	case method == api.WithWallet:
		c.Wallet.Cash -= amount
	}
}

// SetBlocked blocks or unblocks the card, unless the number is that of another of the member's cards.
func (c *Card) SetBlocked(number api.CardNumber, blocked bool) {
	if number.Folded() == c.Number.Folded() {
		c.Blocked = blocked
	}
}

// Services lists the services that the card's usable items cover, starting with the item that expires first.
func (c *Card) Services() (codes []api.ServiceCode) {
	for _, held := range c.holdings {
		for _, service := range held.Services {
			if !slices.Contains(codes, service) {
				codes = append(codes, service)
			}
		}
	}
	return codes
}

// An Offer is a service, and what the desk believes that a card has left for it.
type Offer struct {
	Service   api.ServiceCode
	Left      api.Visits
	Times     api.Visits // fewer than Left, if the service costs more than one visit
	Unlimited bool
}

// Covers reports whether the service can be had so many times.
func (o Offer) Covers(times api.Visits) bool { return o.Unlimited || o.Times >= times }

// Offer adds up what is left for a service.
func (c *Card) Offer(service api.ServiceCode) Offer {
	offer := Offer{Service: service}
	for _, held := range c.holdings {
		if !held.covers(service) {
			continue
		}
		left := max(held.left, 0)
		offer.Left += left
		offer.Times += left / held.Cost(service)
		offer.Unlimited = offer.Unlimited || held.isPass()
	}
	return offer
}
