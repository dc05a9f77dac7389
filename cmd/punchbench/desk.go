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
	backlog, backlogCards = 10_000, 1000
	backlogKey            = "backlog-"
	ownersPIN             = "2468"
	timedSwipes           = 100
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
	hq := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: c.address})
	hq.Transport = client.Transport(api.Address{})
	hq.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {}
	line := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(time.Duration(d.delay.Load()))
		if d.stalled.Load() && strings.HasPrefix(r.Header.Get(api.KeyHeader), backlogKey) {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		hq.ServeHTTP(w, r)
	}))
	defer line.Close()
	for _, step := range []func() error{
		func() error { return d.enrol(line.URL) }, func() error { return d.withOutbox(d.timeCopying) },
		func() error { return d.timeSwipes("Desk: confirming key to CONFIRMED on the screen", true) },
		d.queueBacklog, func() error { return d.timeSwipes("The same with 10,000 queued entries", false) }, d.drain,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (d *counter) withOutbox(use func(*outbox.Outbox) error) error {
	box, err := outbox.Open(d.dir, outbox.Options{})
	if err != nil {
		return err
	}
	return errors.Join(use(box), box.Close())
}

func (d *counter) enrol(line string) error {
	owner := api.StaffForm{Staff: api.Staff{Code: "bench", Name: "Owner", Role: api.Owner}, PIN: ownersPIN}
	if do(d.chain, api.StaffEdits, owner) != nil { // a kept chain has them already
		if err := do(d.chain, api.StaffAdditions, owner); err != nil {
			return err
		}
	}
	issued, err := client.Do(d.ctx, d.owner, api.EnrolmentCodes, api.NewEnrolment{Branch: "b0"})
	if err != nil {
		return err
	}
	credentials, err := api.ParseCode(string(issued.Secret))
	credentials.URL = line
	return errors.Join(err, d.withOutbox(func(box *outbox.Outbox) error { return box.Enrol(d.ctx, string(credentials.Code())) }))
}

// timeCopying fills a cache of its own, so that the real program still has its to fill.
func (d *counter) timeCopying(box *outbox.Outbox) error {
	copies, err := cache.Open(d.scratch, box, cache.DefaultLimit)
	if err != nil {
		return err
	}
	refresh := func() error { return copies.Refresh(d.ctx) }
	first, noFirst := timed(1, refresh)
	_, noMembers := d.newMembers(backlogCards)
	next, noNext := timed(1, refresh)
	search, _ := timed(3, func() error { copies.Find("8000"); return nil })
	measured := fmt.Sprintf("the first %s; 1,000 changes %s; a search of it %s", ms(first), ms(next), ms(search))
	report("The desk's copy of the members", measured, "", false)
	return errors.Join(noFirst, noMembers, noNext, copies.Close())
}

// newMembers have had no visit, so that no swipe of theirs is taken for a repeat.
func (d *counter) newMembers(n int) ([]api.CardNumber, error) {
	cards := make([]api.CardNumber, n)
	return cards, together(n, func(i int) error {
		added, err := client.Do(d.ctx, d.owner, api.Members, api.NewMember{Name: "Member"})
		cards[i] = added.Card
		sale := api.Sell{Who: api.Who{Card: added.Card}, Where: api.Where{Branch: "b0"}, Lines: []api.SaleLine{{Product: "facials"}}}
		return errors.Join(err, do(d.chain, api.Sales, sale))
	})
}

// queueBacklog has each card come ten times, each on purpose.
func (d *counter) queueBacklog() error {
	d.stalled.Store(true)
	cards, err := d.newMembers(backlogCards)
	return errors.Join(err, d.withOutbox(func(box *outbox.Outbox) (err error) {
		for i := 0; i < backlog && err == nil; i++ {
			swipe := api.Redeem{Who: api.Who{Card: cards[i%len(cards)]}, Where: api.Where{Branch: "b0"}, Service: "facial"}
			entry := outbox.Entry{Who: swipe.Who, At: box.Now()}
			for earlier := i - len(cards); earlier >= 0; earlier -= len(cards) {
				swipe.Again = append(swipe.Again, api.Key(fmt.Sprint(backlogKey, cards[0], "-", earlier)))
			}
			swipe.At = &entry.At
			entry.Operation = client.Prepare(api.Redemptions, swipe)
			entry.Key = api.Key(fmt.Sprint(backlogKey, cards[0], "-", i))
			err = box.Add(entry)
		}
		return err
	}))
}

func (d *counter) timeSwipes(name string, thenIdle bool) error {
	cards, noCards := d.newMembers(timedSwipes)
	t, err := d.open()
	if err != nil {
		return err
	}
	defer t.close()
	err = errors.Join(noCards, t.signIn())
	var waits []time.Duration
	for _, card := range cards {
		if err == nil {
			err = t.press(string(card)+"\r", "Redeem Facial")
		}
		if err != nil {
			return err
		}
		pause()
		began := time.Now()
		err = t.press("\r", "CONFIRMED")
		waits = append(waits, time.Since(began))
		d.redeemed += 1
	}
	p99 := percentile(waits, 98) // of a hundred, the worst but one
	report(name, fmt.Sprintf("median %s, p99 %s", ms(percentile(waits, 50)), ms(p99)), "p99 under 50 ms", p99 < 50*time.Millisecond)
	if peak, known := megabytes(t.pid, "VmHWM"); known {
		own, _ := megabytes(t.pid, "RssAnon")
		report("Its peak memory", fmt.Sprintf("%.0f MB; now %.0f MB without mapped files", peak, own), "under 60 MB", peak < 60)
	}
	if err != nil || !thenIdle {
		return err
	}
	if before := busyFor(t.pid); before > 0 {
		const idle = 20 * time.Second
		time.Sleep(idle)
		share := 100 * (busyFor(t.pid) - before).Seconds() / idle.Seconds()
		report("An idle desk", fmt.Sprintf("%.2f%% of a core", share), "under 1%", share < 1)
	}
	return t.timeScreens()
}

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
