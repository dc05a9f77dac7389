// Package bell wakes one listener without ever waiting for it.
package bell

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
