package checkout

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/rules/packs"
)

// claimOrder claims the sale's order, and that of each service in it, so that a
// redemption cannot charge for the service again.
func (t *till) claimOrder() error {
	if t.request.Order == "" {
		return nil
	}
	key := ledger.SaleClaim(t.request.Order, 0)
	if t.member.ID == 0 {
		key = ledger.SaleClaim(t.request.Order, t.Op.Branch)
	}
	claim := t.ClaimOf(t.member, key)
	if claim.Turn > 0 {
		err := t.weighEarlierSale(claim)
		if err != nil || t.sale.Duplicate {
			return err
		}
	}
	t.Take(claim)
	for _, line := range t.request.Lines {
		if line.Service == "" || t.member.ID == 0 {
			continue
		}
		if err := t.claimService(t.Services.ID(line.Service)); err != nil {
			return err
		}
	}
	return nil
}

// weighEarlierSale is for an order that has been sold before. If this sale is a
// duplicate of that one, its result becomes that one's.
func (t *till) weighEarlierSale(claim ledger.Claim) error {
	record, _ := t.Record(claim.Holder)
	first, err := ledger.Result[api.Sale](record)
	if err != nil {
		return err
	}
	charge := ledger.Charge{Earlier: api.Earlier{ID: first.ID, At: first.At, Branch: first.Branch}, Reversed: true}
	for i := range first.Lines {
		charge.Reversed = t.Reversed(first.ID, i) && charge.Reversed
	}
	// A sale that was to replace another has taken money, and must not pass for a duplicate.
	replacing := t.request.Replaces != "" || slices.Contains(t.request.Again, first.ID)
	charge.Same = !replacing && slices.EqualFunc(first.Lines, t.request.Lines, sameThings)
	duplicate, err := t.IsDuplicateOf(charge, t.request.Again)
	if duplicate {
		t.sale = first
		t.sale.Verdict = api.Verdict{ID: t.Op.Key, Duplicate: true, Original: first.ID}
	}
	return err
}

func sameThings(a api.SoldLine, b api.SaleLine) bool {
	return a.Product == b.Product && a.Service == b.Service && a.Goods == b.Goods && a.Units() == b.Units()
}

// claimService claims one service of the order, and refuses if a pack or another sale has paid for it.
// A mere tie does not stop the sale: the order's redemption was refused as a possible repeat, and this
// sale may be how the member pays instead.
func (t *till) claimService(service ledger.ServiceID) error {
	claim := packs.OrderOf(t.Draft, t.member, t.request.Order, service)
	if claim.Holder == t.Op.Key {
		return nil
	}
	if claim.Sure() {
		_, charge, err := packs.ChargeOf(t.Draft, claim)
		if err != nil {
			return err
		}
		if _, err := t.IsDuplicateOf(charge, t.request.Again); err != nil {
			return err
		}
	}
	t.Take(claim)
	return nil
}
