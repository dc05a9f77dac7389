// Package bell wakes one listener without ever waiting for it.
package bell

import (
	"context"
	"time"
)

// A Bell is heard by receiving from it. Rings that nobody has heard yet count as one.
type Bell chan struct{}

// New makes a bell that has not rung.
func New() Bell { return make(Bell, 1) }

// Ring returns at once.
func (b Bell) Ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// Wait returns true when the bell rings or the limit has passed, and false when ctx ends.
func (b Bell) Wait(ctx context.Context, limit time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(limit):
		return true
	case <-b:
		return true
	}
}
