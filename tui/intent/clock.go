package intent

import "time"

// Beat is how often a running [Clock] must be read.
const Beat = 25 * time.Millisecond

const (
	// A longer gap between two readings means that the program was not running.
	stall = 100 * time.Millisecond
	// No rule about keys looks further back than this, so an idle desk can stop reading the clock.
	memory = 1200 * time.Millisecond
)

// A Clock counts only the time in which the desk was drawing and taking keys.
// During a stall nobody can read a new screen, and keys pile up unseen. By this
// clock the stall hardly happened, so a reader's burst stays in one piece and a
// key that waited in the pile is as early as it really was.
type Clock struct {
	lastReading time.Time
	now         time.Time
	runsUntil   time.Time
}

// Advance moves the clock on to a reading of the real one.
func (c *Clock) Advance(reading time.Time) {
	passed := reading.Sub(c.lastReading)
	switch {
	case c.lastReading.IsZero():
		c.now = reading
	case passed < 0 || passed > stall:
		c.now = c.now.Add(Beat)
	default:
		c.now = c.now.Add(passed)
	}
	c.lastReading = reading
}

// Now is the time at the last [Clock.Advance].
func (c *Clock) Now() time.Time { return c.now }

// Wind keeps the clock running for a little longer. Call it on a key or a new screen, since the guard measures time from those.
func (c *Clock) Wind() { c.runsUntil = c.now.Add(memory) }

// Running reports whether the clock must be advanced again after a [Beat].
func (c *Clock) Running() bool { return c.now.Before(c.runsUntil) }
