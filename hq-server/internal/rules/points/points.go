// Package points holds the rules for loyalty points.
package points

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// Give earns points by hand.
func Give(d *ledger.Draft, request api.Earn) (api.PointsMoved, error) {
	result := api.PointsMoved{Verdict: d.Op.Verdict(), Points: request.Points, Reason: request.Reason}
	member, err := d.Identify(request.Who)
	switch {
	case err != nil:
		return result, err
	case !d.Op.MayGive(request.Reason):
		return result, api.NewProblem(api.NeedsManager, "points by hand need a reason and a manager")
	case request.ExpiresOn != "" && request.ExpiresOn < d.Op.Day:
		return result, api.BadField("expires_on", "is past")
	case Of(d, member.ID).Total > 1000*api.MaxMoney:
		return result, api.BadField("points", "would be more than one member can hold")
	}
	Earn(d, member.ID, request.ExpiresOn, request.Points)
	result.Balance = Of(d, member.ID)
	return result, nil
}

// Earn opens one earning, from so many points for each of the operation's lines.
func Earn(d *ledger.Draft, member ledger.MemberID, lastDay api.Day, byLine ...api.Points) {
	lot := ledger.Lot{Kind: ledger.Points, Member: member, Ref: ledger.Ref(d.Op.Key), Branch: d.Op.Branch, SoldOn: d.Op.Day}
	d.BringUpToDate(member)
	if d.Settings.PointsDays > 0 {
		lot.LastDay = d.Op.Day.Plus(d.Settings.PointsDays - 1)
	}
	lot.LastDay = cmp.Or(lastDay, lot.LastDay)
	for line, points := range byLine {
		d.Line = line
		if points == 0 {
			continue
		}
		if lot.ID == 0 {
			lot = d.Open(lot, ledger.Earned, ledger.Quantity(points), 0)
		} else {
			d.Post(lot.ID, ledger.Earned, ledger.Quantity(points), 0)
		}
	}
	d.BringUpToDate(member) // the new points may have a shortfall to pay
}

// Spend takes points, the soonest to expire first.
func Spend(d *ledger.Draft, request api.Spend) (api.PointsMoved, error) {
	result := api.PointsMoved{Verdict: d.Op.Verdict(), Points: request.Points, Reason: request.Reason}
	member, err := d.Identify(request.Who)
	if err != nil {
		return result, err
	}
	lots, err := d.Spendable(member, ledger.Points, ledger.Quantity(request.Points), "")
	if err != nil {
		return result, err
	}
	for _, entry := range d.Draw(lots, ledger.Used, ledger.Quantity(request.Points)) {
		result.From = append(result.From, api.Drawn{Earning: api.Key(d.Lot(entry.Lot).Ref), Points: api.Points(-entry.Quantity)})
	}
	result.Balance = Of(d, member.ID)
	return result, nil
}

// Of is a member's points.
func Of(d *ledger.Draft, member ledger.MemberID) api.PointsBalance {
	sum := func(kind ledger.LotKind) api.Points { return api.Points(ledger.Sum(d.LotsOf(member, kind))) }
	available := sum(ledger.Points)
	return api.PointsBalance{Total: available + sum(ledger.HeldPoints), Available: available, Shortfall: -sum(ledger.Shortfall)}
}
