package ledger

import "example.com/punchcard/hq-server/api"

// A ClaimKey is something that only one operation can have at a time.
type ClaimKey struct {
	Kind   string
	Ref    string
	Member MemberID
	Part   int64
}

// OrderClaim is had by whatever paid for one service of one order.
func OrderClaim(order api.Order, member MemberID, service ServiceID) ClaimKey {
	return ClaimKey{"order", string(order), member, int64(service)}
}

// ReversalClaim is had by the reversal of one line of an operation.
func ReversalClaim(operation api.Key, line int) ClaimKey {
	return ClaimKey{"reversal", string(operation), 0, int64(line)}
}

// ReviewClaim is had by whatever ended a review.
func ReviewClaim(review api.Key) ClaimKey { return ClaimKey{Kind: "review", Ref: string(review)} }

// A Claim is a key and the operation that has it.
type Claim struct {
	ClaimKey
	Turn      int // 0 while nobody has it
	Operation OperationID
	Holder    api.Key
	Tied      bool // the holder did not name it, and is only suspected of being the same
}

// PassTo is the claim's next turn. Two operations cannot both write it.
func (c Claim) PassTo(operation OperationID, key api.Key) Claim {
	return Claim{ClaimKey: c.ClaimKey, Turn: c.Turn + 1, Operation: operation, Holder: key}
}

// A Window is one period of one lot's limit.
type Window struct {
	Lot      LotID
	Per      api.Period
	FirstDay api.Day
}

// A Counter is the uses in a window. Two operations cannot both write its next turn.
type Counter struct {
	Turn int
	Most Quantity // the limit
	Used Quantity
}

// A Use is one movement of one counter.
type Use struct {
	Operation OperationID
	Line      int
	Window
	Quantity Quantity
	Counter  // a rule gives only Most; the rest is as the use left it
}
