package packs

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// Redeem takes visits from the member's pack that expires first, unless the
// same service has been charged already.
func Redeem(d *ledger.Draft, swipe api.Redeem) (api.Redemption, error) {
	member, err := d.Member(swipe.Who)
	if err != nil {
		return api.Redemption{}, err
	}
	service, err := d.Services.Find(swipe.Service)
	if err != nil {
		return api.Redemption{}, err
	}
	performer, err := d.Staff.Find(swipe.Performer)
	if err != nil {
		return api.Redemption{}, err
	}
	return redeem(d, member, swipe, service, performer)
}

func redeem(
	d *ledger.Draft, member ledger.Member, swipe api.Redeem, service ledger.ServiceID, performer ledger.StaffID,
) (api.Redemption, error) {
	d.Effects.Member = member.ID
	order := OrderOf(d, member, swipe.Order, service)
	if order.Sure() {
		first, err := duplicateOf(d, order, swipe)
		if err != nil || first.Duplicate {
			return first, err
		}
	}
	if err := d.Op.CheckTime(); err != nil {
		return api.Redemption{}, err
	}
	visit := ledger.Redemption{
		Operation: d.Op.ID, Key: d.Op.Key, Branch: d.Op.Branch, Day: d.Op.Day, At: d.Op.At,
		Member: member.ID, Card: member.Card, Service: service, Performer: performer,
		Order:     swipe.Order,
		SureOrder: swipe.Order != "" && d.Op.Source != api.FromDesk,
		Repeated:  len(swipe.Again) > 0,
	}
	result, err := draw(d, swipe, &visit)
	if err != nil {
		return result, err
	}
	// This check comes last, so that the cashier is offered "charge again" only when nothing else
	// would refuse it.
	if err := refuseRepeat(d, visit, order, swipe.Again); err != nil {
		return result, err
	}
	d.AddRedemption(visit)
	if swipe.Order != "" {
		d.Take(order)
	}
	return result, nil
}

// duplicateOf answers a swipe whose order has been charged with that first charge. It
// returns nothing if the swipe may go ahead all the same: see [ledger.Draft.IsDuplicateOf].
func duplicateOf(d *ledger.Draft, order ledger.Claim, swipe api.Redeem) (api.Redemption, error) {
	first, charge, err := ChargeOf(d, order)
	if err != nil {
		return api.Redemption{}, err
	}
	charge.Same = first.Count == swipe.Visits()
	duplicate, err := d.IsDuplicateOf(charge, swipe.Again)
	if err != nil || !duplicate {
		return api.Redemption{}, err
	}
	first.Verdict = api.Verdict{ID: d.Op.Key, Duplicate: true, Original: first.ID}
	return first, nil
}

// OrderOf is the claim on one service of a member's order. With no order it is the zero claim.
func OrderOf(d *ledger.Draft, member ledger.Member, order api.Order, service ledger.ServiceID) ledger.Claim {
	if order == "" {
		return ledger.Claim{}
	}
	return d.ClaimOf(member, ledger.OrderClaim(order, service))
}

// ChargeOf is what paid for an order's service: a redemption, or lines of a sale.
func ChargeOf(d *ledger.Draft, order ledger.Claim) (first api.Redemption, charge ledger.Charge, err error) {
	record, _ := d.Record(order.Holder)
	if record.Kind != api.Sales.Kind {
		first, err = ledger.Result[api.Redemption](record)
		charge.Reversed = d.Reversed(record.Key, 0)
	} else {
		var sale api.Sale
		sale, err = ledger.Result[api.Sale](record)
		service := d.Services.Get(ledger.ServiceID(order.Part)).Code
		first = api.Redemption{Verdict: sale.Verdict, Service: service, Branch: sale.Branch, At: sale.At, BusinessDay: sale.BusinessDay}
		for i, line := range sale.Lines {
			if line.Service == service && !d.Reversed(record.Key, i) {
				first.Count += api.Visits(line.Units())
			}
		}
		charge.Reversed = first.Count == 0
	}
	charge.Earlier = api.Earlier{ID: first.ID, At: first.At, Branch: first.Branch}
	return first, charge, err
}
