// Package holds sets points or money aside for a payment that is confirmed
// later. A hold moves them into lots of its own, and ends by closing those, so
// that only one ending can win.
package holds

import (
	"cmp"
	"slices"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// Hold sets points or money aside.
func Hold(d *ledger.Draft, request api.NewHold) (api.Hold, error) {
	due := d.Op.Received.Add(cmp.Or(time.Duration(request.Seconds)*time.Second, api.HoldFor))
	result := api.Hold{Verdict: d.Op.Verdict(), Stake: request.Stake, Hold: d.Op.Key, State: api.Held, ExpiresAt: due}
	member, err := d.Identify(request.Who)
	if err != nil {
		return result, err
	}
	kind := ledger.Points
	heldKind := ledger.HeldPoints
	quantity := ledger.Quantity(request.Points)
	if request.Amount > 0 {
		kind = ledger.Money
		heldKind = ledger.HeldMoney
		quantity = ledger.Quantity(request.Amount)
	}
	lots, err := d.Spendable(member, kind, quantity, request.Consent)
	if err != nil {
		return result, err
	}
	for _, entry := range d.Draw(lots, ledger.Held, quantity) {
		held := ledger.Lot{
			Kind:   heldKind,
			Member: member.ID,
			Ref:    ledger.Ref(d.Op.Key),
			Parent: entry.Lot,
			Branch: d.Lot(entry.Lot).Branch,
			Due:    due,
		}
		d.Open(held, ledger.Held, -entry.Quantity, -entry.Value)
	}
	return result, nil
}

// Release gives all of a hold back.
func Release(d *ledger.Draft, request api.Release) (api.Hold, error) {
	result, held, err := end(d, request.Hold)
	if err != nil {
		return result, err
	}
	d.BringUpToDate(held[0].Member) // points that expired while they were held go now
	return result, nil
}

// Capture spends a hold, or part of it. What it spends comes from the lots that
// were held, even if they have expired since, so a reversal puts it back there.
func Capture(d *ledger.Draft, request api.Capture) (api.Hold, error) {
	result, held, err := end(d, request.Hold)
	if err != nil {
		return result, reviewIfLate(d, request, held, err)
	}
	if request.Points > result.Points || request.Amount > result.Amount {
		return result, api.NewProblem(api.OverHold, "the hold is of %d points and %d in money", result.Points, result.Amount)
	}
	result.State = api.Captured
	result.Stake = cmp.Or(request.Stake, result.Stake)
	wanted := ledger.Quantity(result.Points) + ledger.Quantity(result.Amount)
	for _, lot := range held {
		taken := min(wanted, lot.Remaining)
		d.Draw([]ledger.Lot{{ID: lot.Parent}}, ledger.Captured, taken)
		wanted -= taken
	}
	d.BringUpToDate(held[0].Member)
	return result, nil
}

// end gives an open hold back, and returns its lots as they were.
func end(d *ledger.Draft, key api.Key) (result api.Hold, held []ledger.Lot, err error) {
	record, _ := d.Record(key)
	held = d.Named(ledger.Ref(key), ledger.HeldMoney, ledger.HeldPoints)
	if len(held) == 0 || !d.Op.Reaches(record.Branch) {
		return result, nil, api.NewProblem(api.UnknownHold, "there is no such hold at your branches")
	}
	d.Effects.Member = held[0].Member
	d.Effects.Branch = record.Branch
	if held[0].Closed || held[0].Due <= d.Op.Received {
		return result, held, api.NewProblem(api.HoldClosed, "the hold has been captured or released, or has timed out")
	}
	d.BringUpToDate(held[0].Member)
	for _, lot := range held {
		d.GiveBack(lot, ledger.Released)
	}
	result, err = ledger.Result[api.Hold](record)
	result.Verdict = d.Op.Verdict()
	result.State = api.Released
	return result, held, err
}

// reviewIfLate opens a review for the first capture that comes after its hold has
// timed out, since the member may have had the goods without paying.
func reviewIfLate(d *ledger.Draft, request api.Capture, held []ledger.Lot, refusal error) error {
	if len(held) == 0 {
		return refusal
	}
	// If the hold was refused although its lots are still open, it is past its time and the sweeper
	// has not closed it yet.
	timedOut := !held[0].Closed || slices.ContainsFunc(d.EntriesOf(held[0].Version), func(entry ledger.Entry) bool {
		return entry.Lot == held[0].ID && entry.Cause == ledger.TimedOut
	})
	claim := d.Claim(ledger.LateClaim(request.Hold))
	if !timedOut || claim.Turn > 0 {
		return refusal
	}
	record, _ := d.Record(request.Hold)
	hold, err := ledger.Result[api.Hold](record)
	if err != nil {
		return err
	}
	request.Stake = cmp.Or(request.Stake, hold.Stake)
	d.Take(claim)
	ledger.Flag(d, request, d.MemberWithID(held[0].Member).Card,
		api.NewProblem(api.LateCapture, "captured after the hold had timed out, so nothing was taken"))
	return d.RefuseWith(api.NewProblem(api.HoldClosed, "the hold has timed out; a manager will review it"), d.Effects)
}
