package ledger

import (
	"cmp"
	"encoding/json"
	"errors"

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

// RefuseWith returns a refusal, and has the given effects stored with it. A refusal that is returned
// any other way drops all of the draft's effects.
func (d *Draft) RefuseWith(refusal *api.Problem, effects Effects) error {
	d.refusal = refusal
	d.Effects = effects
	return refusal
}

// Outcome is the effects that go with what the rule returned.
func (d *Draft) Outcome(err error) Effects {
	if err == nil || errors.Is(err, d.refusal) {
		return d.Effects
	}
	return Effects{}
}

// Today is the business day on which the operation reached HQ, whatever time the request gives. Points
// and coupons expire by this day, so a backdated request cannot use expired ones. That is fair because
// desks never spend them offline.
func (d *Draft) Today() api.Day { return d.Calendar.Day(d.Op.Received) }

// Member finds a member, or refuses. A blocked card is refused, unless the operation is a desk's and
// happened before the block: the desk may have queued it while offline.
func (d *Draft) Member(who api.Who) (Member, error) {
	var member Member
	if who.Card != "" {
		member = d.Holder(who.Card)
	}
	if who.Member != "" {
		named := get(d.View, &d.Kept.Members, who.Member)
		if named.ID == 0 {
			return named, api.NewProblem(api.UnknownMember, "there is no such member")
		}
		// If the card is the named member's, keep it as the card that they were found by. If it is
		// someone else's, or unknown, go by the id.
		if named.ID != member.ID {
			member = named
		}
	}
	switch {
	case member.ID == 0:
		return member, api.NewProblem(api.UnknownCard, "no member has this card")
	case member.Blocked != 0 && (d.Op.At >= member.Blocked || d.Op.Source != api.FromDesk):
		return member, api.NewProblem(api.CardBlocked, "this card is blocked")
	default:
		return member, nil
	}
}

// Identify finds the member, records the operation as theirs, and refuses an implausible time.
func (d *Draft) Identify(who api.Who) (Member, error) {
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

// AddRedemption records a service that was performed and charged.
func (d *Draft) AddRedemption(visit Redemption) {
	d.Effects.Redemptions = append(d.Effects.Redemptions, visit)
}

// Flag opens a review of the operation, for a manager of its branch.
func Flag[Request any](d *Draft, request Request, card api.CardNumber, problem *api.Problem) {
	body, _ := json.Marshal(request) // the api types always marshal
	d.Effects.Review = &api.Review{
		Operation: d.Op.Key, Kind: d.Op.Kind, Happened: d.Op.At, Card: card,
		Staff: d.Staff.Get(d.Op.Staff).Code, Request: string(body), Problem: *problem,
	}
}
