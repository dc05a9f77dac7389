package flow

// This file brings an old copy of a card up to date with this desk's entries.

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/estimate"
	"example.com/punchcard/tui/kit"
)

// WhoIs names a card's member in a request.
func WhoIs(card api.Card) api.Who { return api.Who{Card: card.Number, Member: card.Member} }

// EntriesAbout lists this desk's entries about a card's member, oldest first.
func EntriesAbout(d *kit.Desk, card api.Card) (entries []outbox.Entry) {
	for _, entry := range d.Outbox.Entries() {
		if entry.About(WhoIs(card)) {
			entries = append(entries, *entry)
		}
	}
	return entries
}

// Estimate takes a copy of a card that was true at asOf, and applies what this desk
// has done since. That includes the visits of the family, who share a pack with the member.
func Estimate(d *kit.Desk, card api.Card, asOf api.Instant, family []api.Card) *estimate.Card {
	estimated := estimate.New(d, card)
	estimated.Adjusted = applyEntriesSince(d, estimated, asOf)
	for _, relative := range family {
		if applyEntriesSince(d, estimated.Relative(relative), asOf) {
			estimated.Adjusted = true
		}
	}
	return estimated
}

func applyEntriesSince(d *kit.Desk, card *estimate.Card, asOf api.Instant) (foundAny bool) {
	update := cardUpdate{Desk: d, card: card}
	for _, entry := range EntriesAbout(d, card.Card) {
		if missingFromCopy(entry, asOf) {
			update.apply(entry)
			foundAny = true
		}
	}
	return foundAny
}

// missingFromCopy reports whether a copy of a card that was made at asOf lacks an entry's effect.
func missingFromCopy(entry outbox.Entry, asOf api.Instant) bool {
	return entry.State == outbox.Queued || (entry.State == outbox.Confirmed && entry.DecidedAt > asOf)
}

// FamilyOf finds the members who hold one of the card's packs, and whom this desk
// has served since its cache was refreshed. It reads the disk.
func FamilyOf(d *kit.Desk, card api.Card) (family []api.Card) {
	seen := map[api.Key]bool{card.Member: true}
	asOf := d.Cache.AsOf()
	for _, entry := range d.Outbox.Entries() {
		if entry.Member == "" || seen[entry.Member] || !missingFromCopy(*entry, asOf) {
			continue
		}
		seen[entry.Member] = true
		other, _ := d.Cache.Card(entry.Card)
		if shareAPack(card, other) {
			family = append(family, other)
		}
	}
	return family
}

func shareAPack(a, b api.Card) bool {
	for _, ours := range a.Packs {
		if slices.ContainsFunc(b.Packs, func(theirs api.Pack) bool { return theirs.ID == ours.ID }) {
			return true
		}
	}
	return false
}

// A cardUpdate applies entries to an estimated card. When an entry has been undone, its
// operation's onCard is called once more with undoing set, and must take its effect out
// again. The methods below and [signed] do that by themselves.
type cardUpdate struct {
	*kit.Desk
	card    *estimate.Card
	undoing bool
}

// signed is an amount, or its negative while undoing.
func signed[Amount api.Money | api.Visits | api.Points | api.Count](u cardUpdate, amount Amount) Amount {
	if u.undoing {
		return -amount
	}
	return amount
}

// opposite takes out what u would put in, and puts in what u would take out.
func (u cardUpdate) opposite() cardUpdate {
	u.undoing = !u.undoing
	return u
}

func (u cardUpdate) apply(entry outbox.Entry) {
	onCard := handlers[entry.Kind].onCard
	if onCard != nil {
		onCard(u, entry)
	}
}

func (u cardUpdate) use(service api.ServiceCode, times api.Visits) {
	u.card.Use(service, signed(u, times))
}

func (u cardUpdate) buy(lines ...api.SaleLine) {
	for _, line := range lines {
		u.card.Buy(line.Product, signed(u, line.Units()))
	}
}

func (u cardUpdate) pay(payments []api.Payment) {
	for _, payment := range payments {
		u.card.Pay(payment.With, signed(u, payment.Amount))
	}
}
