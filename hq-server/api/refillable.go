package api

import "encoding/json"

// Refillable is what every result must be. After a restore, desks send HQ the
// operations that it has lost, and it decides each of them again. The result says
// which of its fields must then come out as they did the first time.
type Refillable[Result any] interface {
	// Matches compares the new result with the lost one. It should ignore running
	// balances, since they depend on the order in which the desks come back.
	Matches(lost Result) Match
}

// A Match is how near a refill has come to its lost result.
type Match int

const (
	// BreaksPromise means that the member would pay or be given something else. HQ
	// waits for other desks, and in the end refuses the refill.
	BreaksPromise Match = iota
	// KeepsPromise means that only a detail differs, such as which pack paid. HQ
	// waits for other desks, and in the end stores the new result.
	KeepsPromise
	// SameAsLost has HQ store the lost verdict again, byte for byte.
	SameAsLost
)

// promised is for fields that the member was promised, such as a price. If they differ, the promise is
// broken.
func promised(same bool) Match {
	if same {
		return SameAsLost
	}
	return BreaksPromise
}

// preferred is for fields that should come out the same but need not, such as which pack paid.
func preferred(same bool) Match {
	if same {
		return SameAsLost
	}
	return KeepsPromise
}

// Match compares two accepted verdicts of this kind.
func (k Kind) Match(verdict, lost string) Match { return declarations[k].match(verdict, lost) }

func matchVerdicts[Result Refillable[Result]](verdict, lost string) Match {
	var now, then Result
	// HQ wrote both of them.
	_ = json.Unmarshal([]byte(verdict), &now)
	_ = json.Unmarshal([]byte(lost), &then)
	return now.Matches(then)
}
