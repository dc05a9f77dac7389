package ledger

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"example.com/punchcard/hq-server/api"
)

// A Draft is one operation being decided. It reads as the view would if its
// effects so far had happened, so rules can build on each other. It changes
// nothing: the journal applies its effects, or throws it away.
type Draft struct {
	*View
	Op      Operation
	Line    int // the line that new entries, uses and takings belong to
	Effects Effects

	// Completing says that a manager is posting a refused sale or top-up from its
	// review. The money is in the till, so what has changed since does not stop it.
	Completing bool
	// FirstCashier made the operation that this one stands in for.
	FirstCashier StaffID

	refusal *api.Problem
}

// Effects are all that a rule can do.
type Effects struct {
	Member      MemberID
	Branch      BranchID // if the request did not name it
	Reverses    OperationID
	Cancels     []api.Key // keys to refuse when they come
	Members     []NewMember
	Entries     []Entry
	Uses        []Use
	Claims      []Claim
	Takings     []Taking
	Redemptions []Redemption
	Review      *api.Review

	lots   map[LotID]Lot // as they will be
	opened int
}

// RefuseWith is a refusal that has some effects all the same.
func (d *Draft) RefuseWith(refusal *api.Problem, effects Effects) error {
	d.refusal = refusal
	d.Effects = effects
	return refusal
}

// Outcome is the effects that go with what the rule returned.
func (d *Draft) Outcome(err error) Effects {
	if err != nil && !errors.Is(err, d.refusal) {
		return Effects{}
	}
	return d.Effects
}

// Today is the business day on which the operation arrived. Points, coupons and
// goods are spent only online, so a backdated request cannot revive them.
func (d *Draft) Today() api.Day { return d.Calendar.Day(d.Op.Received) }

// Serve finds the member whom the operation is for, if its time is plausible.
func (d *Draft) Serve(who api.Who) (Member, error) {
	member, err := d.Member(who)
	if err != nil {
		return member, err
	}
	d.Effects.Member = member.ID
	return member, d.CheckTime()
}

// CheckTime is [Operation.CheckTime], but a review can be completed however long it has waited.
func (d *Draft) CheckTime() error {
	if d.Completing && d.Op.At <= d.Op.Received {
		return nil
	}
	return d.Op.CheckTime()
}

// Seller is who a request says made the sale, or else the cashier who first rang it up.
func (d *Draft) Seller(code api.StaffCode) (StaffID, error) {
	seller, err := d.Staff.Find(code)
	return cmp.Or(seller, d.FirstCashier, d.Op.Staff), err
}

// AddMember adds a member with one card, which must be free.
func (d *Draft) AddMember(member NewMember) MemberID {
	member.ID = d.LastMember + MemberID(len(d.Effects.Members)) + 1
	d.Effects.Members = append(d.Effects.Members, member)
	return member.ID
}

// Lot reads one lot.
func (d *Draft) Lot(id LotID) Lot {
	if lot, changed := d.Effects.lots[id]; changed {
		return lot
	}
	return get(d.View, &d.Kept.Lots, id)
}

// LotsOf lists a member's live lots of some kinds, in the order in which they are spent.
func (d *Draft) LotsOf(member MemberID, kinds ...LotKind) []Lot {
	var stored []LotID
	if member != 0 && member <= d.LastMember {
		stored = get(d.View, &d.Kept.Holdings, member)
	}
	return d.among(stored, d.Pending.held[member], func(lot Lot) bool {
		return lot.Member == member && lot.Live() && slices.Contains(kinds, lot.Kind)
	})
}

// Named lists the lots of some kinds that have a public name, closed ones too.
func (d *Draft) Named(ref Ref, kinds ...LotKind) []Lot {
	return d.among(get(d.View, &d.Kept.Named, ref), d.Pending.named[ref], func(lot Lot) bool {
		return lot.Ref == ref && slices.Contains(kinds, lot.Kind)
	})
}

// among looks through the lots that are stored, the batch's and the draft's.
func (d *Draft) among(stored, pending []LotID, wanted func(Lot) bool) (lots []Lot) {
	for _, ids := range [][]LotID{stored, pending} {
		for _, id := range ids {
			if lot := d.Lot(id); wanted(lot) {
				lots = append(lots, lot)
			}
		}
	}
	for _, lot := range d.Effects.lots {
		if wanted(lot) {
			lots = append(lots, lot)
		}
	}
	slices.SortFunc(lots, ByExpiry)
	return slices.CompactFunc(lots, func(a, b Lot) bool { return a.ID == b.ID })
}

// Open adds a lot, and the entry that fills it.
func (d *Draft) Open(lot Lot, cause Cause, quantity Quantity, value api.Money) Lot {
	d.Effects.opened++
	lot.ID = d.LastLot + LotID(d.Effects.opened)
	lot.Operation = d.Op.ID
	lot.Issued = 0
	lot.Paid = 0
	lot.Balance = Balance{}
	put(&d.Effects.lots, lot.ID, lot)
	return d.Post(lot.ID, cause, quantity, value)
}

// Post moves a lot, and returns it as it then is.
func (d *Draft) Post(id LotID, cause Cause, quantity Quantity, value api.Money) Lot {
	lot := d.Lot(id)
	entry := Entry{
		Operation: d.Op.ID, Lot: id, Number: len(d.Effects.Entries), Line: d.Line, Cause: cause,
		Quantity: quantity, Value: value, Previous: lot.Version,
	}
	lot.Remaining += quantity
	lot.Value += value
	if cause.Traits().Issuing {
		lot.Issued += quantity
		lot.Paid += value
	}
	if lot.InPack() {
		entry.LastDay = lot.Expiry()
	}
	if lot.Kind == Points && lot.LastDay != "" {
		lot.Due = 0
		if lot.Remaining > 0 {
			lot.Due = d.Calendar.End(lot.LastDay)
		}
	}
	d.Effects.Entries = append(d.Effects.Entries, entry)
	put(&d.Effects.lots, id, lot)
	return lot
}

// Draw takes a quantity from lots in their order, with the value that goes with
// it, and returns the entries. The lots must hold enough.
func (d *Draft) Draw(lots []Lot, cause Cause, wanted Quantity) []Entry {
	first := len(d.Effects.Entries)
	for _, lot := range lots {
		taken := wanted
		lot = d.Lot(lot.ID)
		if lot.Kind != Pass {
			taken = min(wanted, lot.Remaining)
		}
		if taken > 0 {
			d.Post(lot.ID, cause, -taken, -lot.valueOf(taken))
			wanted -= taken
		}
	}
	return d.Effects.Entries[first:]
}

// ValueOf is the value that some entries took.
func ValueOf(entries []Entry) (value api.Money) {
	for _, entry := range entries {
		value -= entry.Value
	}
	return value
}

// Amend changes what a lot says of itself. The operation must also post to it.
func (d *Draft) Amend(id LotID, change func(*Lot)) {
	lot := d.Lot(id)
	change(&lot)
	put(&d.Effects.lots, id, lot)
}

// Close empties a lot for good. A pass keeps its count of uses.
func (d *Draft) Close(id LotID, cause Cause) {
	lot := d.Lot(id)
	d.Post(id, cause, -max(lot.Remaining, 0), -lot.Value)
	d.Amend(id, func(lot *Lot) {
		lot.Closed = true
		lot.Due = 0
	})
}

// Redate changes the dates of some lots, or pauses them.
func (d *Draft) Redate(lots []Lot, change func(*Lot)) {
	for _, lot := range lots {
		lot = d.Lot(lot.ID)
		d.Post(lot.ID, Redated, -lot.Remaining, -lot.Value)
		d.Amend(lot.ID, change)
		d.Post(lot.ID, Redated, lot.Remaining, lot.Value)
	}
}

// Collect notes money that changed hands.
func (d *Draft) Collect(taking Taking) {
	taking.Operation = d.Op.ID
	taking.Number = len(d.Effects.Takings)
	taking.Line = d.Line
	d.Effects.Takings = append(d.Effects.Takings, taking)
}

// Flag opens a review of the operation, for a manager of its branch.
func Flag[Request any](d *Draft, request Request, card api.CardNumber, problem *api.Problem) *api.Review {
	body, _ := json.Marshal(request) // the api types always marshal
	return &api.Review{
		Operation: d.Op.Key, Kind: d.Op.Kind, Happened: d.Op.At, Card: card,
		Staff: d.Staff.Get(d.Op.Staff).Code, Request: string(body), Problem: *problem,
	}
}
