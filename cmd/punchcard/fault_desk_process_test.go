package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
)

// With this variable set to a [deskComputer] in JSON, the test binary is a desk without a screen.
const beADesk = "PUNCHCARD_TEST_AS_DESK"

// A deskComputer is what a desk's process finds when it starts.
type deskComputer struct {
	Boot    outbox.Boot
	Booted  time.Duration // the real uptime at which this pretended one began
	Skew    time.Duration // how wrong its wall clock is
	Manager api.Session
}

// A deskInput is a job, and how wrong the wall clock is by the time that the cashier types it.
type deskInput struct {
	Job  job
	Skew time.Duration
}

// A screenlessDesk is a real outbox on a pretended computer.
type screenlessDesk struct {
	*outbox.Outbox
	computer deskComputer
	skew     atomic.Int64
}

// runDesk puts each job that it reads into the outbox in its folder, and prints
// a line when it would tell the cashier so. At the end it empties its queue.
func runDesk(computer string) error {
	d, err := openScreenlessDesk(computer)
	if err != nil {
		return err
	}
	go d.Run(context.Background())
	go d.keepRedialling()
	if err := d.until(func() bool { return d.Status().Today != "" }); err != nil { // until it has seen HQ's clock once
		return err
	}
	inputs := json.NewDecoder(os.Stdin)
	for inputs.More() {
		var input deskInput
		if err := inputs.Decode(&input); err != nil {
			return err
		}
		d.skew.Store(int64(input.Skew))
		if err := d.take(input.Job); err != nil {
			return err
		}
		fmt.Println()
	}
	return d.until(d.finished)
}

func openScreenlessDesk(computer string) (d *screenlessDesk, err error) {
	d = &screenlessDesk{}
	if err := json.Unmarshal([]byte(computer), &d.computer); err != nil {
		return nil, err
	}
	d.skew.Store(int64(d.computer.Skew))
	d.Outbox, err = outbox.Open(".", outbox.Options{Clock: d.wallClock, Uptime: d.uptime})
	return d, err
}

func (d *screenlessDesk) wallClock() time.Time {
	return time.Now().Round(0).Add(time.Duration(d.skew.Load()))
}

func (d *screenlessDesk) uptime() outbox.Uptime {
	return outbox.Uptime{Boot: d.computer.Boot, Elapsed: outbox.SystemUptime().Elapsed - d.computer.Booted}
}

// keepRedialling is an impatient cashier, so that the run does not spend its time in the desk's pauses.
func (d *screenlessDesk) keepRedialling() {
	for range time.Tick(200 * time.Millisecond) {
		if d.Status().Link == outbox.Offline {
			d.SendNow()
		}
	}
}

func (d *screenlessDesk) take(j job) error {
	_, saved := d.Entry(j.Key) // by its last life, which died before it could say so
	if !saved {
		at := d.Now()
		op := j.operation(&at)
		if j.needsManager() {
			op.Staff = d.computer.Manager.Sign(op.Digest())
		}
		if err := d.Add(outbox.Entry{Operation: op, Who: api.Who{Card: j.Card}, At: at}); err != nil {
			return err
		}
		d.Leave(j.Key)
	}
	if !j.Watched {
		return nil
	}
	return d.until(func() bool {
		entry, _ := d.Entry(j.Key)
		return entry.State != outbox.Queued
	})
}

func (d *screenlessDesk) finished() bool {
	unfinished := func(e *outbox.Entry) bool { return e.State == outbox.Queued || e.Review == outbox.ReviewPending }
	return d.Status().Refilling == 0 && !slices.ContainsFunc(d.Entries(), unfinished)
}

func (d *screenlessDesk) until(done func() bool) error {
	giveUp := time.Now().Add(2 * time.Minute)
	for !done() {
		if time.Now().After(giveUp) {
			return fmt.Errorf("gave up with %+v", d.Status())
		}
		d.SendNow()
		time.Sleep(100 * time.Millisecond)
	}
	return nil
}
