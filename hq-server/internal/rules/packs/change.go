package packs

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// ChangeService gives a redemption's visits back and redeems another service in
// its place, at its time and branch. If that is refused, the first stands.
func ChangeService(d *ledger.Draft, change api.ChangeService) (api.Redemption, error) {
	target, wrong, err := Correctable(d, change.Operation)
	if err != nil {
		return api.Redemption{}, err
	}
	first, err := ledger.Result[api.Redemption](target)
	if err != nil {
		return first, err
	}
	service, err := d.Services.Find(change.Service)
	if err != nil {
		return first, err
	}
	if err := d.Undo(target); err != nil {
		return first, err
	}
	member := d.MemberWithID(wrong.Member)
	member.Card = wrong.Card
	d.Op.At = wrong.At
	d.Op.Day = wrong.Day
	d.Op.Branch = wrong.Branch
	swipe := api.Redeem{
		Where: api.Where{Branch: first.Branch}, Service: change.Service, Order: wrong.Order, Count: first.Count, Again: change.Again,
	}
	result, err := redeem(d, member, swipe, service, wrong.Performer)
	if err != nil {
		return result, err
	}
	if result.Duplicate && !d.Op.May(ledger.MayReverse) {
		return result, api.NewProblem(api.NeedsManager, "that service is charged already, so this would only be a reversal")
	}
	return result, nil
}

// Correctable finds a redemption that stands and that the caller may correct. A cashier may correct
// any at their branch on the same business day, until that day is closed. That is longer than they
// have for an undo, because a wrongly chosen service is often noticed only after the treatment.
func Correctable(d *ledger.Draft, key api.Key) (target ledger.Record, r ledger.Redemption, err error) {
	if err := d.Op.CheckTime(); err != nil {
		return target, r, err
	}
	target, _ = d.Record(key)
	r = d.Redemption(target.ID)
	switch {
	case r.Operation == 0 || !d.Op.Reaches(r.Branch):
		err = api.NewProblem(api.UnknownOperation, "there is no such redemption at your branches")
	case !d.Op.May(ledger.MayReverse) && (d.Op.Day != r.Day || d.ClosedBefore(r.Day, r.Branch)):
		err = api.NewProblem(api.NeedsManager, "only a manager can correct an earlier or a closed day")
	case d.Reversed(key, 0):
		err = api.NewProblem(api.AlreadyReversed, "that redemption was reversed")
	}
	return target, r, err
}
