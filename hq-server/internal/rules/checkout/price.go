package checkout

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// price looks each line up, and sees that a price below list was approved.
func (t *till) price() error {
	var discount api.Money
	for _, sold := range t.request.Lines {
		line, listed, err := t.lookUp(sold)
		if err != nil {
			return err
		}
		line.Price = cmp.Or(sold.Price, &listed)
		line.total = *line.Price * api.Money(sold.Units())
		discount += max(listed-*line.Price, 0) * api.Money(sold.Units())
		t.lines = append(t.lines, line)
		t.sale.Total += line.total
	}
	approved := t.Completing || (t.Op.May(ledger.MayDiscount) && t.request.Reason != "")
	switch {
	case t.sale.Total > api.MaxMoney || discount > api.MaxMoney:
		return api.BadField("lines", "come to more than %d minor units", api.MaxMoney)
	case discount == 0, approved:
		return nil
	case t.request.Offline && t.Op.Source == api.FromDesk && !t.request.NeedsHQ(): // the money is in the till already
		problem := api.NewProblem(api.UnapprovedDiscount, "sold below list price while HQ was out of reach")
		problem.Amount = discount
		t.sale.Unapproved = discount
		ledger.Flag(t.Draft, t.request, t.member.Card, problem)
		return nil
	default:
		return api.NewProblem(api.NeedsManager, "a price below list needs a reason and a manager")
	}
}

func (t *till) lookUp(sold api.SaleLine) (found line, price api.Money, err error) {
	found = line{SaleLine: sold, purpose: purposeOf(sold)}
	switch {
	case sold.Service != "":
		service, err := t.Services.Find(sold.Service)
		return found, t.Services.Get(service).Price, err
	case sold.Goods != "":
		found.goods, err = t.Goods.Find(sold.Goods)
		return found, t.Goods.Get(found.goods).Price, err
	default:
		found.terms, err = t.termsOf(sold)
		if err != nil {
			return found, 0, err
		}
		return found, t.Products.Get(found.terms).Price, t.needMember("a pack")
	}
}

func purposeOf(sold api.SaleLine) ledger.Purpose {
	switch {
	case sold.Service != "":
		return ledger.ForService
	case sold.Goods != "":
		return ledger.ForGoods
	default:
		return ledger.ForPack
	}
}

// termsOf finds the version of a product's terms to sell. If the product was edited while a desk's
// sale was on its way, the sale keeps the terms that the desk showed, since the member has paid for
// those, and a review is opened.
func (t *till) termsOf(sold api.SaleLine) (ledger.TermsID, error) {
	latest, err := t.Products.Find(sold.Product)
	if err != nil {
		return 0, err
	}
	terms := cmp.Or(ledger.TermsID(sold.Version), latest)
	if t.Op.Refill != nil && t.Products.Get(terms).Code != sold.Product {
		terms = latest // the restore lost that version; the journal sees whether these come to the same
	}
	product := t.Products.Get(terms)
	switch {
	case t.Completing && product.Code == sold.Product:
		return terms, nil
	case t.Completing: // a restore lost that version
		return latest, nil
	case product.Code != sold.Product || product.Retired || (terms != latest && t.Op.Source != api.FromDesk):
		return 0, api.NewProblem(api.ProductRetired, "%q is not on sale on these terms", sold.Product)
	case terms != latest:
		problem := api.NewProblem(api.OldTerms, "sold on terms of %q that have been changed since", sold.Product)
		ledger.Flag(t.Draft, t.request, t.member.Card, problem)
	}
	return terms, nil
}
