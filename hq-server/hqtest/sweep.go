package hqtest

import hq "example.com/punchcard/hq-server"

// Sweeper opens one more HQ on the chain's database, for a test to call its
// Sweep. The HQs that a chain serves never sweep.
func (c *Chain) Sweeper() *hq.HQ {
	c.Helper()
	sweeper, err := hq.Open(c.Context(), c.Database, hq.Options{Now: c.Now, Log: c.Logger, NoCache: *noCache})
	Check(c, err)
	c.Cleanup(sweeper.Close)
	return sweeper
}
