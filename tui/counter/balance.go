package counter

import (
	"cmp"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// An offer is a service that a card covers, and what the desk believes is left for it.
type offer struct {
	service   api.ServiceCode
	left      api.Visits
	times     api.Visits // fewer than left, if the service costs more than one visit
	unlimited bool
}

func (o offer) covers(times api.Visits) bool { return o.unlimited || o.times >= times }

// A holding is an item that can be used here today.
type holding struct {
	api.Item
	pack api.PackID
	left api.Visits
}

func (h *holding) affords(service api.ServiceCode) bool {
	return h.Visits == 0 || h.left >= h.Cost(service)
}

// A balance is a card as of some time, less what this desk has done since. It
// is only advice: HQ decides.
type balance struct {
	desk        *kit.Desk
	card        api.Card   // with its wallet, points and block brought up to date
	holdings    []*holding // the first to expire first
	adjusted    bool       // the desk has done something since
	unconfirmed int        // swipes in the queue
}

// balanceOf takes the cached cards of those who share a pack with the member.
func balanceOf(d *kit.Desk, card api.Card, asOf api.Instant, family []api.Card) balance {
	b := balance{desk: d, card: card, holdings: holdingsOf(d, card)}
	for _, entry := range about(d, card) {
		if newer(entry, asOf) {
			b.apply(entry, 1)
			b.adjusted = true
		}
		if entry.State == outbox.Queued && entry.Kind == api.Redemptions.Kind && !d.Outbox.Undone(entry.Key) {
			b.unconfirmed++
		}
	}
	for _, relative := range family {
		b.share(relative, asOf)
	}
	return b
}

func newer(entry outbox.Entry, asOf api.Instant) bool {
	return entry.State == outbox.Queued || (entry.State == outbox.Confirmed && entry.DecidedAt > asOf)
}

func usable(d *kit.Desk, pack api.Pack) bool {
	return pack.Branches.Has(d.Here().Branch) && pack.ValidOn(cmp.Or(d.Today(), pack.FirstDay))
}

func holdingsOf(d *kit.Desk, card api.Card) (holdings []*holding) {
	const never = "9999-12-31"
	packs := kit.Where(card.Packs, func(pack api.Pack) bool { return usable(d, pack) })
	slices.SortStableFunc(packs, func(a, b api.Pack) int { return cmp.Compare(cmp.Or(a.LastDay, never), cmp.Or(b.LastDay, never)) })
	for _, pack := range packs {
		for _, item := range pack.Items {
			holdings = append(holdings, &holding{item.Item, pack.ID, *cmp.Or(item.Remaining, new(api.Visits))})
		}
	}
	return holdings
}

// share counts a relative's swipes, which may draw on the very holdings of this member.
func (b *balance) share(relative api.Card, asOf api.Instant) {
	theirs := balance{desk: b.desk}
	for _, held := range holdingsOf(b.desk, relative) {
		if !slices.ContainsFunc(b.holdings, func(h *holding) bool { return h.pack == held.pack }) {
			theirs.holdings = append(theirs.holdings, held)
		} else if !slices.ContainsFunc(theirs.holdings, func(h *holding) bool { return h.pack == held.pack }) {
			theirs.holdings = append(theirs.holdings, kit.Where(b.holdings, func(h *holding) bool { return h.pack == held.pack })...)
		}
	}
	for _, entry := range about(b.desk, relative) {
		if newer(entry, asOf) {
			theirs.apply(entry, 1)
			b.adjusted = true
		}
	}
}

// familyOf finds those whom this desk has served lately, and who hold one of the card's packs. It reads the disk.
func familyOf(d *kit.Desk, card api.Card) (family []api.Card) {
	seen := map[api.Key]bool{card.Member: true, "": true}
	asOf := d.Cache.AsOf()
	for _, entry := range d.Outbox.Entries() {
		if seen[entry.Member] || !newer(*entry, asOf) {
			continue
		}
		seen[entry.Member] = true
		other, _ := d.Cache.Card(entry.Card)
		if slices.ContainsFunc(other.Packs, func(theirs api.Pack) bool {
			return slices.ContainsFunc(card.Packs, func(ours api.Pack) bool { return ours.ID == theirs.ID })
		}) {
			family = append(family, other)
		}
	}
	return family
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
func (b *balance) apply(entry outbox.Entry, sign api.Visits) {
	if swipe, visit, is := outbox.Read(entry, api.Redemptions); is && !visit.Duplicate {
		b.use(swipe.Service, sign*swipe.Visits())
	}
	if sale, sold, is := outbox.Read(entry, api.Sales); is && !sold.Duplicate {
		b.sell(sale, sign)
	}
	if topUp, _, is := outbox.Read(entry, api.TopUps); is {
		b.card.Wallet.Cash += api.Money(sign) * topUp.Cash
		b.card.Wallet.Bonus += api.Money(sign) * *cmp.Or(topUp.Bonus, new(api.Money))
	}
	if undo, reversal, is := outbox.Read(entry, api.Reversals); is {
		b.undo(undo, reversal)
	}
	if change, _, is := outbox.Read(entry, api.ServiceChanges); is {
		target, _ := b.desk.Outbox.Entry(change.Operation)
		swipe, _ := flow.SwipeOf(target)
		b.apply(target, -sign)
		b.use(change.Service, sign*swipe.Visits())
	}
	if (entry.Kind == api.Blocks.Kind || entry.Kind == api.Unblocks.Kind) && entry.Card.Folded() == b.card.Number.Folded() {
		b.card.Blocked = entry.Kind == api.Blocks.Kind
	}
}

// sell leaves a sale that is paid another way its packs, and gives its first payment back.
func (b *balance) sell(sale api.Sell, sign api.Visits) {
	replaced, held := b.desk.Outbox.Entry(sale.Replaces)
	if held && !replaced.Failed() && sign > 0 {
		first, _, _ := outbox.Read(replaced, api.Sales)
		b.pay(first.Pay, -1)
	} else {
		b.buy(sale.Lines, sign)
	}
	b.pay(sale.Pay, api.Money(sign))
}

func (b *balance) undo(undo api.Reverse, reversal api.Reversal) {
	target, held := b.desk.Outbox.Entry(undo.Operation)
	if !held || target.Failed() {
		return
	}
	if len(undo.Lines) == 0 {
		b.apply(target, -1)
		return
	}
	sale, _, _ := outbox.Read(target, api.Sales)
	for i := range sale.Lines {
		if slices.Contains(undo.Lines, i+1) {
			b.buy(sale.Lines[i:i+1], -1)
		}
	}
	b.pay(reversal.GiveBack, -1)
}

// use takes from the first holding that can pay, or with a negative count gives back.
func (b *balance) use(service api.ServiceCode, times api.Visits) {
	covering := kit.Where(b.holdings, func(h *holding) bool { return slices.Contains(h.Services, service) })
	for n := times; n != 0 && len(covering) > 0; {
		step := api.Visits(1)
		fits := func(h *holding) bool { return h.affords(service) }
		if n < 0 {
			step = -1
			fits = func(h *holding) bool { return h.Visits == 0 || h.left < h.Visits+h.Bonus }
		}
		from := covering[max(0, slices.IndexFunc(covering, fits))]
		from.left -= step * from.Cost(service)
		n -= step
	}
}

func (b *balance) buy(lines []api.SaleLine, sign api.Visits) {
	for _, line := range lines {
		product, _ := api.Find(b.desk.Cache.Catalogue().Products, line.Product)
		for _, item := range product.Items {
			if product.Branches.Has(b.desk.Here().Branch) {
				b.hold(item, sign*api.Visits(line.Units()))
			}
		}
	}
}

// hold adds so many of an item, or takes them from the newest that is like it.
func (b *balance) hold(item api.Item, count api.Visits) {
	if count > 0 {
		b.holdings = append(b.holdings, &holding{Item: item, left: count * (item.Visits + item.Bonus)})
		return
	}
	for i, held := range slices.Backward(b.holdings) {
		if held.Visits == item.Visits && slices.Equal(held.Services, item.Services) {
			held.left += count * (item.Visits + item.Bonus)
			if held.left <= 0 {
				b.holdings = slices.Delete(b.holdings, i, i+1)
			}
			return
		}
	}
}

// pay does not know how HQ parts a payment between cash and bonus, so only the total is right.
func (b *balance) pay(payments []api.Payment, sign api.Money) {
	for _, payment := range payments {
		if worth := b.desk.Cache.Catalogue().Settings.PointWorth; payment.With == api.WithPoints && worth > 0 {
			b.card.Points.Available -= api.Points(sign * payment.Amount / worth)
		} else if payment.With == api.WithWallet {
			b.card.Wallet.Cash -= sign * payment.Amount
		}
	}
}

// services lists those that the holdings name, in their order.
func (b *balance) services() (codes []api.ServiceCode) {
	for _, held := range b.holdings {
		for _, service := range held.Services {
			if !slices.Contains(codes, service) {
				codes = append(codes, service)
			}
		}
	}
	return codes
}

func (b *balance) offer(service api.ServiceCode) offer {
	o := offer{service: service}
	for _, held := range b.holdings {
		if left := max(held.left, 0); slices.Contains(held.Services, service) {
			o.left += left
			o.times += left / held.Cost(service)
			o.unlimited = o.unlimited || held.Visits == 0
		}
	}
	return o
}
