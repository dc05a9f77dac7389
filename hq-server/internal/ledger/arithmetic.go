package ledger

import (
	"math/big"
	"math/bits"
)

// Portion is amount × part ÷ whole, rounded half up, and kept between 0 and the amount. It is exact
// even if amount × part does not fit in 64 bits.
func Portion[Amount, Part ~int64](amount Amount, part, whole Part) Amount {
	switch {
	case part <= 0 || amount <= 0:
		return 0
	case part >= whole:
		return amount
	}
	high, low := bits.Mul64(uint64(amount), uint64(part))
	portion, rest := bits.Div64(high, low, uint64(whole))
	if rest >= uint64(whole)-rest {
		portion++
	}
	return Amount(portion)
}

// Split shares an amount out by weight, so that the shares add up to it exactly: 100 by 1, 1, 1 gives
// 33, 33, 34. If the amount is no more than the weights' sum, no share is more than its weight.
func Split[Amount, Weight ~int64](amount Amount, weights []Weight) []Amount {
	shares := make([]Amount, len(weights))
	whole := new(big.Int)
	for _, weight := range weights {
		whole.Add(whole, big.NewInt(int64(weight)))
	}
	for i, weight := range weights {
		if weight == 0 {
			continue
		}
		share := big.NewInt(int64(amount))
		part := big.NewInt(int64(weight))
		shares[i] = Amount(share.Quo(share.Mul(share, part), whole).Int64())
		amount -= shares[i]
		whole.Sub(whole, part)
	}
	return shares
}
