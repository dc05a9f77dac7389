package packs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/calendar"
	"example.com/punchcard/hq-server/internal/ledger"
)

// Sell gives a member packs, with their terms and prices frozen.
func Sell(view *ledger.View, op ledger.Operation, sale api.Sell) (api.Sale, ledger.Effects, error) {
	if err := op.CheckTime(); err != nil {
		return api.Sale{}, ledger.Effects{}, err
	}
	member, err := view.Member(sale.Who)
	if err != nil {
		return api.Sale{}, ledger.Effects{}, err
	}
	result := api.Sale{Verdict: op.Verdict(), BusinessDay: op.Day}
	effects := ledger.Effects{Member: member.ID}
	var discount api.Money
	var doubt *api.Problem
	for line, sold := range sale.Lines {
		terms, current, err := termsOf(view, op, sold)
		if err != nil {
			return api.Sale{}, ledger.Effects{}, err
		}
		if !current {
			doubt = api.NewProblem(api.OldTerms, "sold on terms of %q that have been changed since", sold.Product)
		}
		product := view.Products.Get(terms)
		price := product.Price
		if sold.Price != nil {
			price = *sold.Price
		}
		for range max(sold.Count, 1) {
			pack := ledger.Lot{Member: member.ID, Terms: terms, Pack: api.PackID(fmt.Sprintf("%s.%d", op.Key, len(result.Packs)+1))}
			result.Packs = append(result.Packs, open(view, &effects, line, pack, op.Day, price))
			result.Total += price
			discount += max(product.Price-price, 0)
		}
	}
	if result.Pay, err = payments(sale.Pay, result.Total); err != nil {
		return api.Sale{}, ledger.Effects{}, err
	}
	if result.Unapproved, err = unapproved(op, sale, discount); err != nil {
		return api.Sale{}, ledger.Effects{}, err
	}
	if result.Unapproved > 0 {
		doubt = api.NewProblem(api.UnapprovedDiscount, "sold below list price while HQ was out of reach")
		doubt.Amount = result.Unapproved
	}
	if doubt != nil {
		effects.Review = reviewOf(view, op, sale, member, doubt)
	}
	return result, effects, nil
}

// termsOf honours the terms that a desk showed, though they were edited before
// its sale arrived: the member has paid for those.
func termsOf(view *ledger.View, op ledger.Operation, sold api.SaleLine) (terms ledger.TermsID, current bool, err error) {
	latest, err := view.Products.Find(sold.Product)
	if err != nil {
		return 0, false, err
	}
	terms = cmp.Or(ledger.TermsID(sold.Version), latest)
	if product := view.Products.Get(
		terms,
	); product.Code != sold.Product || product.Retired ||
		(terms != latest && op.Source != api.FromDesk) {
		return 0, false, api.NewProblem(api.ProductRetired, "%q is not on sale on these terms", sold.Product)
	}
	return terms, terms == latest, nil
}

func reviewOf(view *ledger.View, op ledger.Operation, sale api.Sell, member ledger.Member, problem *api.Problem) *api.Review {
	request, _ := json.Marshal(sale) // the api types always marshal
	return &api.Review{
		Operation: op.Key, Kind: op.Kind, Happened: op.At, Card: member.Card,
		Staff: view.Staff.Get(op.Staff).Code, Request: string(request), Problem: *problem,
	}
}

func unapproved(op ledger.Operation, sale api.Sell, discount api.Money) (api.Money, error) {
	switch {
	case discount == 0, op.May(ledger.MayDiscount) && sale.Reason != "":
		return 0, nil
	case sale.Offline && op.Source == api.FromDesk: // the money is in the till already
		return discount, nil
	default:
		return 0, api.NewProblem(api.NeedsManager, "a price below list needs a reason and a manager")
	}
}

func payments(pay []api.Payment, total api.Money) ([]api.Payment, error) {
	if total > api.MaxMoney {
		return nil, api.BadField("lines", "come to more than %d minor units", api.MaxMoney)
	}
	if len(pay) == 0 {
		return []api.Payment{{With: api.Methods[0], Amount: total}}, nil
	}
	var paid api.Money
	for _, payment := range pay {
		paid += payment.Amount
	}
	if paid != total {
		return nil, api.NewProblem(api.WrongPayment, "the payments come to %d, and the sale to %d", paid, total)
	}
	return pay, nil
}

// open makes a lot of each of the pack's items, and shares its price among
// them by what they would cost at list price.
func open(view *ledger.View, effects *ledger.Effects, line int, pack ledger.Lot, sold api.Day, price api.Money) api.Pack {
	product := view.Products.Get(pack.Terms)
	pack.FirstDay, pack.LastDay = calendar.Validity(product, sold)
	lots := make([]ledger.Lot, len(product.Items))
	worth := new(big.Int)
	for i, item := range product.Items {
		lots[i] = pack
		lots[i].Item, lots[i].Issued = i, ledger.Quantity(item.Visits)
		for _, service := range item.Services {
			lots[i].ListPrice = max(lots[i].ListPrice, view.Services.Get(view.Services.ID(service)).Price)
		}
		worth.Add(worth, weight(lots[i]))
	}
	for i, lot := range lots {
		lot.Paid = ledger.Share(price, weight(lot), worth)
		price -= lot.Paid
		worth.Sub(worth, weight(lot))
		lots[i] = effects.Open(view, line, lot)
	}
	return Describe(view.Catalogue, lots)[0]
}

// weight counts a pass as one visit, and a free service as one minor unit.
func weight(lot ledger.Lot) *big.Int {
	return big.NewInt(int64(max(lot.Issued, 1)) * int64(max(lot.ListPrice, 1)))
}
