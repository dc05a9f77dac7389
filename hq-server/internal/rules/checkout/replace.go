package checkout

import (
	"cmp"
	"net/http"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/rules/packs"
)

// An original is a sale that stands, and is being paid another way.
type original struct {
	record      ledger.Record
	sale        api.Sale
	packEntries []ledger.Entry
}

// findOriginal finds the sale that the request replaces, and claims its place. It sets t.original only
// if that sale stands. If it was refused, has not arrived or is wholly reversed, this one is rung up
// as a new sale.
func (t *till) findOriginal() error {
	key := t.request.Replaces
	if key == "" {
		return nil
	}
	if key == t.Op.Key {
		return api.BadField("replaces", "is this request's own key")
	}
	record, seen := t.Record(key)
	if err := t.Op.MayReplace(record); err != nil {
		return err
	}
	if err := t.StandIn(key); err != nil {
		return err
	}
	if t.request.Seller == "" && record.Kind == api.Sales.Kind {
		t.seller = cmp.Or(t.SellerOf(record), t.seller)
	}
	if record.Status != http.StatusCreated {
		// The packs get the ids that the original would have given them. So they are the
		// same whichever sale arrives first, as a refill after a restore needs them to be.
		t.packKey = key
	}
	if !seen || record.Status == http.StatusConflict {
		return nil
	}
	return t.takeOver(record)
}

// takeOver checks a replaced sale that HQ accepted or answered as a duplicate, and sets t.original if it stands.
func (t *till) takeOver(record ledger.Record) error {
	sale, err := ledger.Result[api.Sale](record)
	if err != nil {
		return err
	}
	if !t.sameSale(record, sale) {
		return api.NewProblem(api.DifferentSale, "only the payments and the coupon may differ from those of the sale that this replaces")
	}
	if sale.Duplicate { // it took nothing, and claimOrder will meet the sale that did
		return nil
	}
	// Name the original in "again", because a reversed sale's order can be charged again only by a
	// request that names it.
	t.request.Again = append(slices.Clone(t.request.Again), record.Key)
	reversed := 0
	for i := range sale.Lines {
		if t.Reversed(record.Key, i) {
			reversed++
		}
	}
	switch reversed {
	case 0:
		t.original = &original{record: record, sale: sale}
		// The packs that are kept name their seller, and their takings must agree.
		t.seller = t.SellerOf(record)
		return nil
	case len(sale.Lines):
		return nil
	default:
		return api.NewProblem(api.AlreadyReversed, "part of that sale has been reversed")
	}
}

func (t *till) sameSale(record ledger.Record, sale api.Sale) bool {
	sameMember := record.Member == t.member.ID || slices.Contains(t.member.Former, record.Member)
	sameLines := slices.EqualFunc(sale.Lines, t.request.Lines, func(was api.SoldLine, now api.SaleLine) bool {
		return sameThings(was, now) && (now.Price == nil || *now.Price == *was.Price)
	})
	return sameMember && sameLines && record.Branch == t.Op.Branch && sale.Order == t.request.Order
}

func (t *till) coupon() ledger.Ref { return ledger.Ref(t.request.Coupon.Folded()) }

func (t *till) undoOriginal() (err error) {
	t.original.packEntries, err = t.UndoPayments(t.original.record, t.coupon())
	t.Effects.Member = t.member.ID // the original may name a record that has been merged since
	return err
}

// priceAsBefore keeps the prices that were agreed and approved, and what the
// coupon took off, whatever has become of the catalogue or the coupon since.
func (t *till) priceAsBefore() error {
	was := t.original.sale
	sameCoupon := t.UsedCoupon(t.original.record, t.coupon())
	for _, sold := range was.Lines {
		total := *sold.Price * api.Money(sold.Units())
		if sameCoupon {
			total = sold.Total
		}
		t.lines = append(t.lines, line{SaleLine: sold.SaleLine, purpose: purposeOf(sold.SaleLine), total: total})
		t.sale.Total += total
	}
	t.sale.Reason = cmp.Or(t.sale.Reason, was.Reason)
	if !sameCoupon {
		return t.useCoupon()
	}
	t.sale.CouponOff = was.CouponOff
	return nil
}

// keepPacks gives the original's packs the value that has now been paid. The
// verdict lists them as they were sold, so it does not depend on how many
// visits reached HQ first.
func (t *till) keepPacks() error {
	t.sale.Packs = t.original.sale.Packs
	var shares []api.Money
	for _, line := range t.lines {
		shares = append(shares, line.paidForPacks()...)
	}
	for i, pack := range t.sale.Packs {
		if err := packs.SellAgain(t.Draft, t.original.packEntries, pack.ID, shares[i]); err != nil {
			return err
		}
	}
	return nil
}
