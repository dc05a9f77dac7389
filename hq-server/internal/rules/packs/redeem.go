package packs

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// Redeem takes visits from the member's pack that expires first, unless the
// same service has been charged already.
func Redeem(d *ledger.Draft, swipe api.Redeem) (api.Redemption, error) {
	member, noMember := d.Member(swipe.Who)
	service, noService := d.Services.Find(swipe.Service)
	performer, noPerformer := d.Staff.Find(swipe.Performer)
	if err := cmp.Or(noMember, noService, noPerformer); err != nil {
		return api.Redemption{}, err
	}
	return redeem(d, member, swipe, ledger.Redemption{Service: service, Performer: performer})
}

func redeem(d *ledger.Draft, member ledger.Member, swipe api.Redeem, visit ledger.Redemption) (api.Redemption, error) {
	visit.Operation = d.Op.ID
	visit.Key = d.Op.Key
	visit.Branch = d.Op.Branch
	visit.Day = d.Op.Day
	visit.At = d.Op.At
	visit.Member = member.ID
	visit.Card = member.Card
	d.Effects.Member = member.ID
	visit.Order = swipe.Order
	visit.SureOrder = swipe.Order != "" && d.Op.Source != api.FromDesk
	order := OrderOf(d, member, swipe.Order, visit.Service)
	if order.Turn > 0 && !order.Tied {
		first, charge, err := ChargeOf(d, order)
		if err != nil {
			return first, err
		}
		charge.Same = first.Count == swipe.Visits()
		if duplicate, err := d.Duplicates(charge, swipe.Again); duplicate || err != nil {
			first.Verdict = api.Verdict{ID: d.Op.Key, Duplicate: true, Original: first.ID}
			return first, err
		}
	}
	if err := d.Op.CheckTime(); err != nil {
		return api.Redemption{}, err
	}
	result, err := draw(d, swipe, &visit)
	if err != nil {
		return result, err
	}
	// Last, so that "again" is only offered when it would succeed.
	if err := refuseRepeat(d, visit, order, swipe.Again); err != nil {
		return result, err
	}
	visit.Repeated = len(swipe.Again) > 0
	d.Effects.Redemptions = append(d.Effects.Redemptions, visit)
	if swipe.Order != "" {
		d.Take(order)
	}
	return result, nil
}

// OrderOf is the claim on one service of a member's order. Nobody has that of no order.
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
