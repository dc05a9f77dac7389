package counter

import (
	"slices"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

func sell(d *kit.Desk, card api.Card) {
	var options []kit.Option
	for _, product := range d.Cache.Catalogue().Products {
		if !product.Retired {
			options = append(
				options,
				kit.Option{Cells: []string{string(product.Name), d.Money(product.Price)}, Do: func() { takePayment(d, card, product) }},
			)
		}
	}
	if len(options) == 0 {
		d.Notice = d.T("sell.nothing")
		return
	}
	d.Choose(d.T("sell.title"), []string{kit.Join(string(card.Name), string(card.Number))}, options...)
}

func takePayment(d *kit.Desk, card api.Card, product api.Product) {
	price, method := kit.Text(d.T("field.price"), 14).Suggest(d.Money(product.Price)), flow.MethodField(d)
	form := d.NewForm(d.T("sell.title"), d.T("sell.verb"), price, method)
	form.Lines = []string{kit.Join(string(card.Name), string(card.Number)), kit.Join(string(product.Name), d.Money(product.Price))}
	form.Submit = func() {
		paid, valid := d.ParseMoney(price.Value())
		if !valid || paid > product.Price { // above list is nearly always a slip of the finger
			form.Reject(price, d.T("error.price", "Amount", d.Money(product.Price)))
			return
		}
		d.Back()
		sale := api.Sell{
			Who: whoIs(card), Where: d.Here(),
			Lines: []api.SaleLine{
				{Product: product.Code, Version: product.Version, Price: &paid},
			},
			Pay: []api.Payment{{With: api.Methods[method.Chosen], Amount: paid}},
		}
		record := func() { recordSale(d, card, sale, paid < product.Price) }
		if !justSold(d, card, sale) {
			record()
			return
		}
		d.Choose(d.T("sell.again_question"), form.Lines, kit.Answer(d.T("sell.again_no"), nil), kit.Answer(d.T("sell.again_yes"), record))
	}
	d.Open(form)
}

func justSold(d *kit.Desk, card api.Card, sale api.Sell) bool {
	return slices.ContainsFunc(about(d, card), func(entry outbox.Entry) bool {
		earlier, _, is := outbox.Read(entry, api.Sales)
		return is && earlier.Lines[0].Product == sale.Lines[0].Product && entry.At.Apart(d.Outbox.Now()) <= 10*time.Minute &&
			flow.Undoable(d, entry)
	})
}

// recordSale needs a manager for a discount. Offline no PIN can be checked, so
// the sale goes through and HQ flags it for one.
func recordSale(d *kit.Desk, card api.Card, sale api.Sell, discounted bool) {
	record := func(reason api.Name) {
		sale.When, sale.Reason, sale.Offline = d.Now(), reason, !d.Reachable()
		if draft := flow.Draft(d, api.Sales, sale, sale.Who, card.Name); discounted && !sale.Offline {
			flow.SubmitAsManager(d, draft)
		} else {
			flow.Submit(d, draft)
		}
	}
	if discounted {
		flow.AskReason(d, d.T("sell.discount"), []string{d.T("sell.discount_why")}, record)
	} else {
		record("")
	}
}
