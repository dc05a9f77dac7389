package outbox_test

import (
	"testing"
	"time"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
)

// workOffline queues a swipe, a cash top-up and a cash sale.
func (d *desk) workOffline() []api.Key {
	who := api.Who{Card: card}
	now := api.When{At: new(d.Now())}
	sold := sale(card, api.SaleLine{Service: "massage"})
	sold.When = now
	return []api.Key{
		d.swipe(card),
		add(d, api.TopUps, api.TopUp{Who: who, Where: east, When: now, Cash: 100_00}, who),
		add(d, api.Sales, sold, who),
	}
}

// toTheMinute drops the time that a pulse took on its way, which a desk allows for though HQ's clock stands still.
func toTheMinute(at api.Instant) api.Instant { return api.InstantOf(at.Time().Round(time.Minute)) }

// postedAt is the time that HQ has for each of some operations, which must have been accepted.
func postedAt(c *Chain, keys ...api.Key) (times []api.Instant) {
	events := map[api.Key]api.Event{}
	for _, event := range Ask(c, api.GetEvents, api.After{}).Items {
		events[event.ID] = event
	}
	for _, key := range keys {
		Equal(c, events[key].Status, 201)
		times = append(times, toTheMinute(events[key].At))
	}
	return times
}

func TestSettingTheClockOfflineChangesNoTime(t *testing.T) {
	t.Parallel()
	for name, after := range map[string]func(d *desk){
		"the desk goes on":        func(*desk) {},
		"the desk restarts":       func(d *desk) { d.stop(); d.start() },
		"the computer restarts":   func(d *desk) { d.reboot(time.Hour) },
		"it sleeps for the night": func(d *desk) { d.chain.Pass(20 * time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			withDesk(t, func(c *Chain, _ *desk) {
				putRight := newDesk(c, 8*time.Hour)
				putRight.cut()
				putRight.slow.Store(0)
				after(putRight)
				served := c.Instant()
				keys := putRight.workOffline()
				c.Pass(30 * time.Minute)
				putRight.drain()
				Equal(c, postedAt(c, keys...), []api.Instant{served, served, served})
				entry, _ := putRight.Entry(keys[0])
				Equal(c, toTheMinute(entry.At), served)
				Equal(c, entry.NotBefore, 0)
			})
		})
	}
}

func TestADeskThatIsCutOffOvernightKnowsTheNewDay(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		d.cut()
		c.Set("2027-01-16T03:59:00+08:00")
		before := d.Status().Today
		c.Set("2027-01-17T04:00:00+08:00")
		Equal(c, before, today)
		Equal(c, d.Status().Today, "2027-01-17")
	})
}

// jumpBack cuts a desk off overnight, and then sets its computer's clock back to the day before.
func (d *desk) jumpBack() {
	d.cut()
	d.chain.Pass(23 * time.Hour)
	d.slow.Store(int64(16 * time.Hour))
}

func TestAClockThatJumpsBackOfflineDoesNotChargeTwice(t *testing.T) {
	t.Parallel()
	for name, restart := range map[string]func(d *desk){"on": func(*desk) {}, "restarted": func(d *desk) { d.reboot(0) }} {
		t.Run(name, func(t *testing.T) {
			withDesk(t, func(c *Chain, d *desk) {
				d.jumpBack()
				restart(d)
				second := d.swipe(card)
				decide(newDesk(c, 0), api.Redemptions, Swipe(card, ""))
				d.drain()
				Equal(c, d.fate(second), []string{"refused possible_repeat"})
				Equal(c, c.Left(card), 9)
			})
		})
	}
}

func TestATimeThatTheDeskCannotKnowIsDoubtfulAndItsRepeatIsSeen(t *testing.T) {
	t.Parallel()
	for name, wrongBy := range map[string]time.Duration{"behind": 16 * time.Hour, "ahead": -400 * 24 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			withDesk(t, func(c *Chain, d *desk) {
				c.Member("other", "ten")
				d.jumpBack()
				d.slow.Store(int64(wrongBy))
				d.reboot(0)
				doubtful := d.swipe(card)
				alone := d.swipe("other")
				sure, _ := decide(newDesk(c, 0), api.Redemptions, Swipe(card, ""))
				d.reboot(5 * time.Hour) // and with that, nothing can say how long ago the swipes were
				d.drain()
				Equal(c, d.fate(doubtful, alone), []string{"confirmed", "confirmed"})

				Equal(c, Ask(c, api.GetReconciliation, api.Nothing{}).Reviews, 1)
				review := Ask(c, api.GetReviews, api.ReviewQuery{}).Items[0]
				Equal(c, review.Problem.Code, api.ChargedTwice)
				Equal(c, review.Operation, doubtful)
				Equal(c, review.Problem.Earlier[0].ID, sure)
				marked := map[api.Key]bool{}
				for _, row := range append(c.Redemptions(today), c.Redemptions(today.Plus(1))...) {
					marked[row.ID] = row.Doubtful
				}
				Equal(c, marked, map[api.Key]bool{doubtful: true, alone: true, sure: false})
			})
		})
	}
}

func TestADoubtfulSwipeIsHeldAgainstItsOwnDesksLastSureOnes(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		c.Member("regular", "ten")
		d.cut()
		d.swipe(card)
		d.slow.Store(int64(-16 * time.Hour))
		d.reboot(time.Minute)
		repeat := d.swipe(card)
		d.swipe("regular")
		d.reboot(24 * time.Hour)
		d.swipe("regular")
		d.drain()
		Equal(c, Ask(c, api.GetReconciliation, api.Nothing{}).Reviews, 1)
		Equal(c, underReview(c), []api.Key{repeat})
	})
}

func TestTheRealUptimeCarriesTheTimeAcrossARestartOfTheDesk(t *testing.T) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	d := newDesk(c, 0)
	d.stop()
	// Each opening finds the computer's clock in another year.
	year := 2001
	open := func() *outbox.Outbox {
		year++
		wrong := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)
		box, err := outbox.Open(d.dir, outbox.Options{Clock: func() time.Time { return wrong }, Uptime: outbox.SystemUptime})
		Check(t, err)
		return box
	}
	box := open()
	first := box.Now()
	Check(t, box.Close())
	year += 50
	box = open()
	defer box.Close()
	Equal(t, box.Now() >= first && box.Now().Apart(first) < time.Hour, true)
}

func TestATimeThatWasGuessedJustBeforeTheLineCameBackIsCorrected(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		d.cut()
		d.slow.Store(int64(-8 * time.Hour))
		d.reboot(time.Minute)
		swipe := Swipe(card, "")
		swipe.At = new(d.Now())
		d.Mend()
		d.await(outbox.Online)
		key := add(d, api.Redemptions, swipe, swipe.Who)
		d.drain()
		Equal(c, d.fate(key), []string{"confirmed"})
	})
}
