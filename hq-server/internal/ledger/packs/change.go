package packs

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// ChangeService gives a redemption's visits back and redeems another service in
// its place, at its time and branch. If that is refused, the first stands.
func ChangeService(view *ledger.View, op ledger.Operation, change api.ChangeService) (api.Redemption, ledger.Effects, error) {
	if err := op.CheckTime(); err != nil {
		return api.Redemption{}, ledger.Effects{}, err
	}
	target, _ := view.Record(change.Operation)
	wrong := view.Redemption(target.ID)
	if err := MayCorrect(op, wrong); err != nil {
		return api.Redemption{}, ledger.Effects{}, err
	}
	undone, err := ledger.Undo(view, op, target)
	if err != nil {
		return api.Redemption{}, ledger.Effects{}, err
	}
	op.At, op.Day, op.Branch = wrong.At, wrong.Day, wrong.Branch
	restore := view.Suppose(undone)
	defer restore()
	result, effects, err := Redeem(view, op, api.Redeem{
		Who: api.Who{Card: wrong.Card}, Where: api.Where{Branch: view.Branches.Get(wrong.Branch).Code},
		Service: change.Service, Order: wrong.Order, Count: wrong.Visits, Again: change.Again,
		Performer: view.Staff.Get(wrong.Performer).Code,
	})
	if err != nil {
		return api.Redemption{}, ledger.Effects{}, err
	}
	if result.Duplicate && !op.May(ledger.MayReverse) {
		return api.Redemption{}, ledger.Effects{}, api.NewProblem(
			api.NeedsManager, "that service is charged already, so this would only be a reversal",
		)
	}
	undone.Entries, undone.Uses = append(undone.Entries, effects.Entries...), append(undone.Uses, effects.Uses...)
	undone.Claims, undone.Redemptions = append(undone.Claims, effects.Claims...), effects.Redemptions
	return result, undone, nil
}

// MayCorrect lets a cashier correct a redemption of their branch on its
// business day, because a wrong pick is noticed after the treatment.
func MayCorrect(op ledger.Operation, r ledger.Redemption) error {
	switch {
	case r.Operation == 0 || !op.Reaches(r.Branch):
		return api.NewProblem(api.UnknownOperation, "there is no such redemption at your branches")
	case !op.May(ledger.MayReverse) && op.Day != r.Day:
		return api.NewProblem(api.NeedsManager, "only a manager can correct an earlier day")
	default:
		return nil
	}
}
