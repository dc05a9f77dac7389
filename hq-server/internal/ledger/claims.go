package ledger

import (
	"cmp"
	"slices"
	"time"

	"example.com/punchcard/hq-server/api"
)

// ClaimKind is what a claim is on. The function that makes each kind's key says more.
type ClaimKind string

// The kinds of claim.
const (
	OnOrder    ClaimKind = "order"
	OnSale     ClaimKind = "sale"
	OnReversal ClaimKind = "reversal"
	OnStandIn  ClaimKind = "stand_in"
	OnInSpite  ClaimKind = "in_spite"
	OnReview   ClaimKind = "review"
	OnLate     ClaimKind = "late"
	OnClose    ClaimKind = "close"
	OnImport   ClaimKind = "import"
)

// A ClaimKey is something that only one operation can have at a time.
type ClaimKey struct {
	Kind   ClaimKind
	Ref    string
	Member MemberID
	Part   int64
}

// OrderClaim is held by whatever paid for one service of one order.
func OrderClaim(order api.Order, service ServiceID) ClaimKey {
	return ClaimKey{Kind: OnOrder, Ref: string(order), Part: int64(service)}
}

// SaleClaim is held by the sale of an order. Walk-ins' orders are told apart by their branch.
func SaleClaim(order api.Order, walkInAt BranchID) ClaimKey {
	return ClaimKey{Kind: OnSale, Ref: string(order), Part: int64(walkInAt)}
}

// ReversalClaim is held by the reversal of one line of an operation.
func ReversalClaim(operation api.Key, line int) ClaimKey {
	return ClaimKey{Kind: OnReversal, Ref: string(operation), Part: int64(line)}
}

// StandInClaim is held by whatever took an operation's place: the sale that
// replaced it, or the operation that completed its review.
func StandInClaim(operation api.Key) ClaimKey {
	return ClaimKey{Kind: OnStandIn, Ref: string(operation)}
}

// InSpiteClaim says that a person saw the earlier redemption and chose to charge the later one too.
// Only a refill of the later one takes it. After a restore the earlier one may reach HQ second, and
// the claim keeps the pair from being taken for a repeat.
func InSpiteClaim(earlier, later api.Key) ClaimKey {
	return ClaimKey{Kind: OnInSpite, Ref: string(earlier) + " " + string(later)}
}

// ReviewClaim is held by whatever ended a review.
func ReviewClaim(review api.Key) ClaimKey { return ClaimKey{Kind: OnReview, Ref: string(review)} }

// LateClaim is held by the first capture that came after a hold's time-out.
func LateClaim(hold api.Key) ClaimKey { return ClaimKey{Kind: OnLate, Ref: string(hold)} }

// CloseClaim is held by the close of a branch's day.
func CloseClaim(day api.Day, branch BranchID) ClaimKey {
	return ClaimKey{Kind: OnClose, Ref: string(day), Part: int64(branch)}
}

// A Claim is a key and the operation that has it. Claims are never updated. When one changes hands, as
// when a reversed order is charged again, a row is added with the next turn.
type Claim struct {
	ClaimKey
	Turn      int // 0 while nobody has it
	Operation OperationID
	Holder    api.Key
	Tied      bool // see [Claim.Sure]
}

// PassTo returns the claim's next turn, held by the given operation. A unique index lets only one
// operation store each turn.
func (c Claim) PassTo(operation OperationID, key api.Key) Claim {
	return Claim{ClaimKey: c.ClaimKey, Turn: c.Turn + 1, Operation: operation, Holder: key}
}

// Claim reads a claim's latest turn.
func (d *Draft) Claim(key ClaimKey) Claim {
	for _, claim := range slices.Backward(d.Effects.Claims) {
		if claim.ClaimKey == key {
			return claim
		}
	}
	claim := guess(d.View, &d.Loaded.Claims, key)
	claim.ClaimKey = key
	return claim
}

// ClaimOf reads a member's claim. A member who was merged from several records may have the claim
// under each of them. It then prefers one that is [Claim.Sure] to a tie, and otherwise the latest.
func (d *Draft) ClaimOf(member Member, key ClaimKey) Claim {
	key.Member = member.ID
	claim := d.Claim(key)
	for _, id := range member.Former {
		key.Member = id
		former := d.Claim(key)
		surer := former.Sure() && !claim.Sure()
		later := former.Sure() == claim.Sure() && former.Operation > claim.Operation
		if surer || later {
			claim = former
		}
	}
	return claim
}

// Sure reports whether the claim is held by an operation that asked for it, rather than by a tie. A
// tie is only a suspicion: when a callback for order 1001 is refused as a possible repeat of a swipe
// that had no order, order 1001 is tied to that swipe.
func (c Claim) Sure() bool { return c.Turn > 0 && !c.Tied }

// Take gives the operation a claim's next turn.
func (d *Draft) Take(claim Claim) {
	d.Effects.Claims = append(d.Effects.Claims, claim.PassTo(d.Op.ID, d.Op.Key))
}

// Reversed reports whether a line of an operation has been reversed.
func (d *Draft) Reversed(operation api.Key, line int) bool {
	return d.Claim(ReversalClaim(operation, line)).Turn > 0
}

// ClosedBefore reports whether a branch's day had been closed when the operation happened.
func (d *Draft) ClosedBefore(day api.Day, branch BranchID) bool {
	claim := d.Claim(CloseClaim(day, branch))
	if claim.Turn == 0 {
		return false
	}
	closing, _ := d.Record(claim.Holder)
	return closing.At <= d.Op.At
}

// A Charge is the redemption or sale that holds an order's claim.
type Charge struct {
	api.Earlier
	Reversed bool
	Same     bool // it was for just what is asked for now
}

// IsDuplicateOf decides a request whose order was charged before. It returns true if the request asks for
// the same again, within 24 hours. It returns false, to let the request go ahead, if the first charge
// was reversed and the request's "again" names it. Anything else is refused.
func (d *Draft) IsDuplicateOf(first Charge, again []api.Key) (bool, error) {
	earlier := []api.Earlier{first.Earlier}
	switch {
	case first.Reversed && slices.Contains(again, first.ID):
		return false, nil
	case first.Reversed:
		return false, InTheWay(api.OrderReversed, "this order was charged and then reversed", earlier)
	case !first.Same || first.At.Apart(d.Op.At) > 24*time.Hour:
		return false, InTheWay(api.OrderConflict, "this order was charged for something else, or more than 24 hours away", earlier)
	default:
		return true, nil
	}
}

// RefuseAsTaken makes a refusal that lists the operation which holds a claim. If that operation has no
// branch, it is listed under the given one.
func (d *Draft) RefuseAsTaken(claim Claim, branch BranchID, code api.Code, detail string) *api.Problem {
	holder, _ := d.Record(claim.Holder)
	earlier := api.Earlier{ID: claim.Holder, At: holder.At, Branch: d.Branches.Get(cmp.Or(holder.Branch, branch)).Code}
	return InTheWay(code, detail, []api.Earlier{earlier})
}

// InTheWay is a refusal that lists earlier charges.
func InTheWay(code api.Code, detail string, earlier []api.Earlier) *api.Problem {
	refusal := api.NewProblem(code, "%s", detail)
	refusal.Earlier = earlier
	return refusal
}
