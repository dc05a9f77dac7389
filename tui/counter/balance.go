package counter

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// An offer is a service that a card covers, and what the desk believes is left of it.
type offer struct {
	service   api.ServiceCode
	left      api.Visits
	unlimited bool
}

func (o offer) covers(visits api.Visits) bool { return o.unlimited || o.left >= visits }

// A balance is a card as of some time, less what this desk has done since. It
// is only advice: HQ decides.
type balance struct {
	offers      []offer
	adjusted    bool // the desk has done something since
	unconfirmed int  // swipes in the queue
}

func balanceOf(d *kit.Desk, card api.Card, asOf api.Instant) (b balance) {
	for _, pack := range card.Packs {
		for _, item := range pack.Items {
			if today := d.Outbox.Status().Today; today == "" || pack.ValidOn(today) {
				b.addItem(item.Item, item.Remaining, 1)
			}
		}
	}
	for _, entry := range about(d, card) {
		if entry.State == outbox.Queued || (entry.State == outbox.Confirmed && entry.Settled > asOf) {
			b.apply(d, entry, 1)
			b.adjusted = true
		}
		if entry.State == outbox.Queued && entry.Kind == api.Redemptions.Kind && !d.Outbox.Undone(entry.Key) {
			b.unconfirmed++
		}
	}
	return b
}

// about is the entries about a card, oldest first.
func about(d *kit.Desk, card api.Card) (entries []outbox.Entry) {
	for _, entry := range d.Outbox.Entries() {
		if entry.About(whoIs(card)) {
			entries = append(entries, *entry)
		}
	}
	return entries
}

func whoIs(card api.Card) api.Who { return api.Who{Card: card.Number, Member: card.Member} }

// apply counts an entry in, or with sign -1 takes it out again.
func (b *balance) apply(d *kit.Desk, entry outbox.Entry, sign api.Visits) {
	if swipe, visit, is := outbox.Read(entry, api.Redemptions); is && !visit.Duplicate {
		b.offer(swipe.Service).left -= sign * swipe.Visits()
	}
	if sale, _, is := outbox.Read(entry, api.Sales); is {
		for _, line := range sale.Lines {
			for _, item := range productOf(d, line.Product).Items {
				b.addItem(item, &item.Visits, sign*api.Visits(max(line.Count, 1)))
			}
		}
	}
	if undo, _, is := outbox.Read(entry, api.Reversals); is {
		if target, held := d.Outbox.Entry(undo.Operation); held && !target.Failed() {
			b.apply(d, target, -sign)
		}
	}
	if change, _, is := outbox.Read(entry, api.ServiceChanges); is {
		target, _ := d.Outbox.Entry(change.Operation)
		swipe, _ := flow.SwipeOf(target)
		b.apply(d, target, -sign)
		b.offer(change.Service).left -= sign * swipe.Visits()
	}
}

func productOf(d *kit.Desk, code api.ProductCode) api.Product {
	for _, product := range d.Cache.Catalogue().Products {
		if product.Code == code {
			return product
		}
	}
	return api.Product{}
}

func (b *balance) addItem(item api.Item, left *api.Visits, times api.Visits) {
	for _, service := range item.Services {
		if item.Visits == 0 {
			b.offer(service).unlimited = times > 0
		} else {
			b.offer(service).left += times * *left
		}
	}
}

func (b *balance) offer(service api.ServiceCode) *offer {
	i := slices.IndexFunc(b.offers, func(o offer) bool { return o.service == service })
	if i < 0 {
		i, b.offers = len(b.offers), append(b.offers, offer{service: service})
	}
	return &b.offers[i]
}
