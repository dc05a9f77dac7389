package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"time"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
)

// deskSkews is how wrong each desk's clock is.
var deskSkews = []time.Duration{0, 11 * time.Minute, -7 * time.Minute, 8 * time.Hour, -40 * 24 * time.Hour, 400 * 24 * time.Hour}

// With this variable set to a skew, the test binary is a desk without a screen.
const beADesk = "PUNCHCARD_TEST_AS_DESK"

// runDesk puts each job that it reads into the outbox in its folder, and prints
// a line when it would tell the cashier so. At the end it empties its queue.
func runDesk(skew string) error {
	ahead, err := time.ParseDuration(skew)
	if err != nil {
		return err
	}
	box, err := outbox.Open(".", outbox.Options{Clock: func() time.Time { return time.Now().Add(ahead) }})
	if err != nil {
		return err
	}
	go box.Run(context.Background())
	until := func(done func() bool) error {
		for giveUp := time.Now().Add(2 * time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
			if box.SendNow(); time.Now().After(giveUp) {
				return fmt.Errorf("gave up with %+v", box.Status())
			}
		}
		return nil
	}
	if err := until(func() bool { return box.Status().Today != "" }); err != nil { // until it has seen HQ's clock once
		return err
	}
	for jobs := json.NewDecoder(os.Stdin); jobs.More(); fmt.Println() {
		var j job
		if err := jobs.Decode(&j); err != nil {
			return err
		}
		if _, saved := box.Entry(j.Key); saved { // by its last life, which died before it could say so
			continue
		}
		at := box.Now()
		if err := box.Add(outbox.Entry{Operation: j.operation(&at), Who: api.Who{Card: j.Card}, At: at}); err != nil {
			return err
		}
		box.Leave(j.Key)
	}
	return until(func() bool {
		return !slices.ContainsFunc(
			box.Entries(),
			func(e *outbox.Entry) bool { return e.State == outbox.Queued || e.Review == outbox.ReviewPending },
		)
	})
}

// A faultyDesk keeps a desk's process running, and feeds it.
type faultyDesk struct {
	machine
	line    *badLine
	jobs    chan job
	taken   atomic.Int64
	process atomic.Pointer[os.Process]
}

func newFaultyDesk(m machine, c *Chain, line *badLine, skew time.Duration) *faultyDesk {
	credentials, err := api.ParseCode(c.Code("east"))
	Check(m, err)
	credentials.URL = line.url()
	box, err := outbox.Open(m.dir, outbox.Options{})
	Check(m, err)
	Check(m, errors.Join(box.Enrol(m.Context(), string(credentials.Code())), box.Close()))
	m.env = append(m.env, beADesk+"="+skew.String(), "GOGC=400", "GOMAXPROCS=1")
	return &faultyDesk{machine: m, line: line, jobs: make(chan job, 1024)}
}

// kill may first lose the desk's replies, so that it dies not knowing what HQ has charged.
func (d *faultyDesk) kill(inDoubt bool) {
	var process *os.Process
	Eventually(d, "the desk is running", func() bool {
		process = d.process.Swap(nil)
		return process != nil
	})
	if !inDoubt {
		Check(d, process.Kill())
		return
	}
	d.line.suffer(loseReplies, func() {
		for taken, giveUp := d.taken.Load(), time.Now().Add(time.Second); d.taken.Load() < taken+3 && time.Now().Before(giveUp); {
			time.Sleep(5 * time.Millisecond)
		}
		Check(d, process.Kill())
	})
}

func (d *faultyDesk) work(ctx context.Context) error {
	for inHand := new(job); ctx.Err() == nil; {
		err := d.live(ctx, inHand)
		if ended, is := errors.AsType[*exec.ExitError](err); !is || ended.Exited() { // in any way but by a signal
			return err
		}
	}
	return ctx.Err()
}

// live is one life of the process. A job that it does not answer stays in hand.
func (d *faultyDesk) live(ctx context.Context, inHand *job) error {
	command := d.command()
	command.Stderr = os.Stderr
	keyboard, noInput := command.StdinPipe()
	screen, noOutput := command.StdoutPipe()
	if err := errors.Join(noInput, noOutput, command.Start()); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = command.Process.Kill() })()
	d.process.Store(command.Process)
	for said := bufio.NewScanner(screen); ; *inHand = (job{}) {
		if inHand.Key == "" {
			select {
			case *inHand = <-d.jobs:
			case <-ctx.Done():
			}
		}
		if inHand.Key == "" || json.NewEncoder(keyboard).Encode(inHand) != nil || !said.Scan() {
			break
		}
		d.taken.Add(1)
	}
	_ = keyboard.Close() // the process may be dead
	return command.Wait()
}
