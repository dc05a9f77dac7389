package outbox_test

import (
	"context"
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
)

func TestMain(m *testing.M) {
	// These tests mostly wait for a desk's timers, so many can share a core. -parallel still overrides this.
	_ = flag.Set("test.parallel", "12")
	Main(m)
}

const (
	card  api.CardNumber = "0012345"
	today api.Day        = "2027-01-15"
)

// A desk is an enrolled outbox that is running, with its own line to HQ.
type desk struct {
	*outbox.Outbox
	*Line
	chain *Chain
	dir   string
	slow  atomic.Int64 // how far its computer's clock is behind, in nanoseconds
	boots int          // how often its computer has been restarted
	stop  func()
}

func withDesk(t *testing.T, test func(c *Chain, d *desk)) {
	t.Helper()
	OnBothEngines(t, func(t *testing.T, database string) {
		c := New(t, database, Shanghai)
		c.Member(card, "ten")
		test(c, newDesk(c, 0))
	})
}

func newDesk(c *Chain, slow time.Duration) *desk {
	d := &desk{Line: c.Line(), chain: c, dir: c.TempDir()}
	d.slow.Store(int64(slow))
	d.start()
	c.Cleanup(func() { d.stop() })
	Check(c, d.Enrol(c.Context(), d.Code("east")))
	d.await(outbox.Online)
	return d
}

func (d *desk) start() {
	boot := outbox.Boot(fmt.Sprint("boot ", d.boots))
	box, err := outbox.Open(d.dir, outbox.Options{
		Version: "v1",
		Clock:   func() time.Time { return d.chain.Now().Add(-time.Duration(d.slow.Load())) },
		Uptime:  func() outbox.Uptime { return outbox.Uptime{Boot: boot, Elapsed: d.chain.Now().Sub(time.UnixMilli(0))} },
	})
	Check(d.chain, err)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { box.Run(ctx) })
	d.Outbox = box
	d.stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		Check(d.chain, box.Close())
	})
}

// reboot restarts the desk's computer, which is off for a while.
func (d *desk) reboot(off time.Duration) {
	d.stop()
	d.chain.Pass(off)
	d.boots++
	d.start()
}

func (d *desk) await(link outbox.Link) {
	d.chain.Helper()
	d.SendNow()
	Eventually(d.chain, "the line is "+string(link), func() bool { return d.Status().Link == link })
}

func (d *desk) cut() {
	d.Break(Cut)
	d.await(outbox.Offline)
}

// add queues an operation that nobody stays to watch.
func add[Request, Result any](d *desk, route api.Route[Request, Result], request Request, who api.Who) api.Key {
	d.chain.Helper()
	entry := outbox.Entry{Operation: client.Prepare(route, request), Who: who, At: d.Now()}
	Check(d.chain, d.Add(entry))
	d.Leave(entry.Key)
	return entry.Key
}

func (d *desk) swipe(number api.CardNumber) api.Key {
	swipe := Swipe(number, "")
	swipe.At = new(d.Now())
	return add(d, api.Redemptions, swipe, swipe.Who)
}

func (d *desk) drain() {
	d.chain.Helper()
	d.Mend()
	d.SendNow()
	Eventually(d.chain, "the queue is empty", func() bool {
		for _, entry := range d.Entries() {
			if entry.State == outbox.Queued || entry.Review == outbox.ReviewPending {
				return false
			}
		}
		return true
	})
}

// fate is an entry's state, or the code that it failed with.
func (d *desk) fate(keys ...api.Key) (fates []string) {
	for _, key := range keys {
		if entry, _ := d.Entry(key); entry.Failed() {
			fates = append(fates, string(entry.State)+" "+string(entry.Problem.Code))
		} else {
			fates = append(fates, string(entry.State))
		}
	}
	return fates
}

func underReview(c *Chain) (keys []api.Key) {
	for _, review := range Ask(c, api.GetReviews, api.ReviewQuery{Branch: "east"}).Items {
		keys = append(keys, review.Operation)
	}
	return keys
}

func awaitAlarm(c *Chain, alarm api.Alarm) {
	c.Helper()
	Eventually(c, "HQ raises "+string(alarm), func() bool { return Ask(c, api.GetDesks, api.Nothing{}).Items[0].Alarm == alarm })
}
