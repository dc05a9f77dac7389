package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/outbox/cache"
)

const (
	backlog      = 10_000
	backlogCards = 1000
	backlogKey   = "backlog-"
	ownersPIN    = "2468"
	timedSwipes  = 100
)

// A counter is a desk's folder, and a line to HQ that can hold a backlog up or be slow.
type counter struct {
	*chain
	dir     string
	stalled atomic.Bool
	delay   atomic.Int64
}

func (b *bench) desk(c *chain) error {
	d := &counter{chain: c, dir: filepath.Join(b.scratch, "desk")}
	line := d.startLine()
	defer line.Close()
	if err := d.enrol(line.URL); err != nil {
		return fmt.Errorf("enrolling: %w", err)
	}
	if err := d.withOutbox(d.timeCopying); err != nil {
		return fmt.Errorf("copying the members: %w", err)
	}
	if err := d.timeSwipes("Desk: confirming key to CONFIRMED on the screen", true); err != nil {
		return err
	}
	if err := d.queueBacklog(); err != nil {
		return fmt.Errorf("queueing the backlog: %w", err)
	}
	if err := d.timeSwipes("The same with 10,000 queued entries", false); err != nil {
		return err
	}
	return d.drain()
}

// startLine starts the proxy through which the desk reaches HQ.
func (d *counter) startLine() *httptest.Server {
	hq := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: d.address})
	hq.Transport = client.Transport(api.Address{})
	hq.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {}
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(time.Duration(d.delay.Load()))
		if d.stalled.Load() && strings.HasPrefix(r.Header.Get(api.KeyHeader), backlogKey) {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		hq.ServeHTTP(w, r)
	}))
}

func (d *counter) withOutbox(use func(*outbox.Outbox) error) error {
	box, err := outbox.Open(d.dir, outbox.Options{})
	if err != nil {
		return err
	}
	err = use(box)
	return errors.Join(err, box.Close())
}

func (d *counter) enrol(line string) error {
	owner := api.StaffForm{Staff: api.Staff{Code: "bench", Name: "Owner", Role: api.Owner}, PIN: ownersPIN}
	// The edit fails on a new chain, which does not have this owner yet.
	if err := do(d.chain, api.StaffEdits, owner); err != nil {
		if err := do(d.chain, api.StaffAdditions, owner); err != nil {
			return err
		}
	}
	issued, err := client.Do(d.ctx, d.owner, api.EnrolmentCodes, api.NewEnrolment{Branch: "b0"})
	if err != nil {
		return err
	}
	credentials, err := api.ParseCode(string(issued.Secret))
	if err != nil {
		return err
	}
	credentials.URL = line
	return d.withOutbox(func(box *outbox.Outbox) error { return box.Enrol(d.ctx, string(credentials.Code())) })
}

// timeCopying fills a cache in another folder, so that the real program's is still empty when it starts.
func (d *counter) timeCopying(box *outbox.Outbox) error {
	copies, err := cache.Open(d.scratch, box, cache.DefaultLimit)
	if err != nil {
		return err
	}
	defer copies.Close()
	refresh := func() error { return copies.Refresh(d.ctx) }
	first, err := timed(1, refresh)
	if err != nil {
		return err
	}
	if _, err := d.newMembers(backlogCards); err != nil {
		return err
	}
	next, err := timed(1, refresh)
	if err != nil {
		return err
	}
	search, _ := timed(3, func() error {
		copies.Find("8000")
		return nil
	})
	note(
		"The desk's copy of the members",
		fmt.Sprintf("the first %s; 1,000 changes %s; a search of it %s", ms(first), ms(next), ms(search)),
	)
	return nil
}

// newMembers adds members with a pack. They have had no visit, so that no swipe of theirs is taken for a repeat.
func (d *counter) newMembers(n int) ([]api.CardNumber, error) {
	cards := make([]api.CardNumber, n)
	err := together(n, func(i int) error {
		added, err := client.Do(d.ctx, d.owner, api.Members, api.NewMember{Name: "Member"})
		if err != nil {
			return err
		}
		cards[i] = added.Card
		sale := api.Sell{Who: api.Who{Card: added.Card}, Where: api.Where{Branch: "b0"}, Lines: []api.SaleLine{{Product: "facials"}}}
		return do(d.chain, api.Sales, sale)
	})
	return cards, err
}

// queueBacklog swipes each card ten times, while the line holds those swipes up.
func (d *counter) queueBacklog() error {
	d.stalled.Store(true)
	cards, err := d.newMembers(backlogCards)
	if err != nil {
		return err
	}
	return d.withOutbox(func(box *outbox.Outbox) error {
		for i := range backlog {
			if err := box.Add(backlogEntry(cards, i, box.Now())); err != nil {
				return err
			}
		}
		return nil
	})
}

// backlogEntry is one swipe of the backlog. It names the card's earlier swipes, as a
// cashier would who meant each of them, so that HQ refuses none as a repeat.
func backlogEntry(cards []api.CardNumber, i int, at api.Instant) outbox.Entry {
	keyOf := func(i int) api.Key { return api.Key(fmt.Sprint(backlogKey, cards[0], "-", i)) }
	swipe := api.Redeem{Who: api.Who{Card: cards[i%len(cards)]}, Where: api.Where{Branch: "b0"}, Service: "facial"}
	swipe.At = &at
	for earlier := i - len(cards); earlier >= 0; earlier -= len(cards) {
		swipe.Again = append(swipe.Again, keyOf(earlier))
	}
	op := client.Prepare(api.Redemptions, swipe)
	op.Key = keyOf(i)
	return outbox.Entry{Operation: op, Who: swipe.Who, At: at}
}

// timeSwipes starts the real desk, and times it from the confirming key to the verdict.
func (d *counter) timeSwipes(name string, thenIdleAndScreens bool) error {
	cards, err := d.newMembers(timedSwipes)
	if err != nil {
		return err
	}
	t, err := d.open()
	if err != nil {
		return err
	}
	defer t.close()
	if err := t.signIn(); err != nil {
		return err
	}
	var waits []time.Duration
	for _, card := range cards {
		wait, err := t.timeSwipe(card)
		if err != nil {
			return err
		}
		waits = append(waits, wait)
		d.redeemed++
	}
	p99 := percentile(waits, 98) // of a hundred, the worst but one
	report(name, fmt.Sprintf("median %s, p99 %s", ms(percentile(waits, 50)), ms(p99)), "p99 under 50 ms", p99 < 50*time.Millisecond)
	t.reportMemory()
	if !thenIdleAndScreens {
		return nil
	}
	t.timeIdling()
	return t.timeScreens()
}

// drain lets the backlog go, and times its delivery over a slow line.
func (d *counter) drain() error {
	d.stalled.Store(false)
	d.delay.Store(int64(50 * time.Millisecond))
	began := time.Now()
	t, err := d.open()
	if err != nil {
		return err
	}
	defer t.close()
	if err := t.press("", "Queued: 0"); err != nil {
		return err
	}
	took := time.Since(began)
	d.redeemed += backlog
	report("Draining them over a 50 ms round trip", took.Round(100*time.Millisecond).String(), "under 30 s", took < 30*time.Second)
	return nil
}
