package kit

import (
	"strings"
	"unicode/utf8"

	"example.com/punchcard/hq-server/api"
)

const (
	// A shorter card number is too often an honest count or order number as well.
	shortestDoubtedCard = 4
	// An amount is questioned if it is over this many times the dearest thing in the catalogue.
	farBeyond = 10
)

// Question asks before going on with something that may be a mistake. It starts on
// going back, so that an Enter from habit does not answer yes.
func (d *Desk) Question(doubt string, goBack, goOn func()) {
	d.Choose(d.T("doubt.title"), []string{doubt}, Decline(d.T("doubt.no"), goBack), Answer(d.T("doubt.yes"), goOn))
}

// KnowsCard reports whether the desk's copy of the members has a card. It reads
// one small record, which is quick enough for the UI loop.
func (d *Desk) KnowsCard(number api.CardNumber) bool {
	_, known := d.Cache.Card(number)
	return known
}

// CardDoubt is a warning if text that should be something else is a member's card number. Otherwise it is empty.
func (d *Desk) CardDoubt(text string) string {
	if utf8.RuneCountInString(text) < shortestDoubtedCard || !d.KnowsCard(api.CardNumber(text)) {
		return ""
	}
	return d.T("doubt.card", "Card", text)
}

// numberDoubt is [Desk.CardDoubt] for an amount or a count. It lets round numbers pass, since
// a chain may well have a card numbered 1000, and top-ups of 1000 every day.
func (d *Desk) numberDoubt(text string) string {
	if strings.HasSuffix(text, "00") {
		return ""
	}
	return d.CardDoubt(text)
}

// amountDoubt says why an amount may be a swipe or a typing mistake. It is empty if neither is likely.
func (d *Desk) amountDoubt(field *Field, amount api.Money, bounded bool) string {
	if doubt := d.numberDoubt(field.Value()); doubt != "" {
		return doubt
	}
	usual := max(d.dearest(), field.usual)
	if bounded || usual == 0 || amount <= farBeyond*usual {
		return ""
	}
	return d.T("doubt.amount", "Amount", d.Money(amount))
}

// dearest is the highest price in the catalogue, or the largest top-up that has a bonus of its own.
func (d *Desk) dearest() (most api.Money) {
	catalogue := d.Cache.Catalogue()
	for _, product := range catalogue.Products {
		most = max(most, product.Price)
	}
	for _, service := range catalogue.Services {
		most = max(most, service.Price)
	}
	for _, goods := range catalogue.Goods {
		most = max(most, goods.Price)
	}
	for _, tier := range catalogue.Settings.BonusTiers {
		most = max(most, tier.From)
	}
	return most
}
