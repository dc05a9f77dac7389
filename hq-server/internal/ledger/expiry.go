package ledger

import (
	"cmp"
	"crypto/hmac"
	"slices"

	"example.com/punchcard/hq-server/api"
)

// BringUpToDate writes what time has done to a member's lots: holds time out, points
// pay off a shortfall, and the rest expire. Every rule that reads money or points
// calls it first, and it goes in the order in which they fell due, so no answer
// depends on the sweeper having run.
func (d *Draft) BringUpToDate(member MemberID) {
	d.payShortfall(member)
	holds := d.LotsOf(member, HeldMoney, HeldPoints)
	slices.SortStableFunc(holds, func(a, b Lot) int { return cmp.Compare(a.Due, b.Due) })
	for _, held := range holds {
		if held.Due <= d.Op.Received {
			d.GiveBack(held, TimedOut)
			d.payShortfall(member)
		}
	}
	for _, lot := range d.LotsOf(member, Points) {
		if lot.Due != 0 && lot.Expired(d.Today()) {
			d.Post(lot.ID, Expired, -lot.Remaining, 0)
		}
	}
}

// payShortfall comes before expiry, or points that came back late would leave
// the member owing what they never had the use of.
func (d *Draft) payShortfall(member MemberID) {
	for _, owed := range d.LotsOf(member, Shortfall) {
		points := d.LotsOf(member, Points)
		if paid := min(-owed.Remaining, Sum(points)); paid > 0 {
			d.Draw(points, Offset, paid)
			d.Post(owed.ID, Offset, paid, 0)
		}
	}
}

// GiveBack closes a held lot, and returns all of it to where it came from.
func (d *Draft) GiveBack(held Lot, cause Cause) {
	d.Close(held.ID, cause)
	d.Post(held.Parent, cause, held.Remaining, held.Value)
}

// coverPoints mends an earning that a reversal has taken below zero. What had
// expired is not owed; what had been spent becomes a shortfall.
func (d *Draft) coverPoints(target Record, lot Lot) {
	lapsed := -lot.Issued
	for _, entry := range d.EntriesOf(target.ID) {
		if entry.Lot == lot.ID && entry.Cause == Earned && !d.Reversed(target.Key, entry.Line) {
			lapsed += entry.Quantity
		}
	}
	lapsed = min(lapsed, -lot.Remaining)
	if lapsed > 0 {
		lot = d.Post(lot.ID, Expired, lapsed, 0)
	}
	if lot.Remaining < 0 {
		d.Post(lot.ID, Offset, -lot.Remaining, 0)
		d.Open(Lot{Kind: Shortfall, Member: lot.Member, Ref: Ref(d.Op.Key), Branch: lot.Branch, SoldOn: d.Op.Day}, Offset, lot.Remaining, 0)
	}
}

// Spendable is a member's money or points, if there is enough. Money that a PIN
// guards also takes the member's consent.
func (d *Draft) Spendable(member Member, kind LotKind, wanted Quantity, consent api.Consent) ([]Lot, error) {
	d.BringUpToDate(member.ID)
	lots := d.LotsOf(member.ID, kind)
	var refusal *api.Problem
	switch has := Sum(lots); {
	// Spending is never queued, so an earlier time is no excuse, unless HQ itself sealed that time.
	case member.Blocked != 0 && d.Op.Refill == nil:
		refusal = api.NewProblem(api.CardBlocked, "this card is blocked")
	case has < wanted && kind == Points:
		refusal = api.NewProblem(api.NotEnoughPoints, "%d points are available", has)
		refusal.Points = api.Points(has)
	case has < wanted:
		refusal = api.NewProblem(api.NotEnoughMoney, "the wallet holds %d", has)
		refusal.Amount = api.Money(has)
	case kind == Money && member.HasPIN && !hmac.Equal([]byte(consent), []byte(d.ConsentTo(d.Op.Key, member.Card))):
		refusal = api.NewProblem(api.NeedsPIN, "spending this member's money takes their PIN")
	default:
		return lots, nil
	}
	return nil, refusal
}
