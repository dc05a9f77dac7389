package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
)

// deskSkews is how wrong each desk's clock is at first.
var deskSkews = []time.Duration{0, 11 * time.Minute, -7 * time.Minute, 8 * time.Hour, -40 * 24 * time.Hour, 400 * 24 * time.Hour}

// A faultyDesk keeps a desk's process running, and feeds it.
type faultyDesk struct {
	machine
	name    api.TokenName
	line    *badLine
	jobs    chan job
	dealt   atomic.Int64
	taken   atomic.Int64
	inHand  *job // given to the process, which has not said yet that it has it
	process atomic.Pointer[os.Process]

	mu       sync.Mutex
	computer deskComputer
}

func newFaultyDesk(m machine, c *Chain, line *badLine, skew time.Duration) *faultyDesk {
	credentials, err := api.ParseCode(c.Code("east"))
	Check(m, err)
	credentials.URL = line.url()
	box, err := outbox.Open(m.dir, outbox.Options{})
	Check(m, err)
	Check(m, box.Enrol(m.Context(), string(credentials.Code())))
	manager, err := client.Ask(m.Context(), box.Client(), api.SignIns, api.SignIn{Staff: faultManager, PIN: PIN})
	Check(m, err)
	Check(m, box.Close())
	m.env = append(m.env, "GOGC=400", "GOMAXPROCS=1")
	return &faultyDesk{
		machine: m, name: box.Enrolment().Desk, line: line, jobs: make(chan job, 1024),
		computer: deskComputer{Boot: "first", Skew: skew, Manager: manager},
	}
}

// catchUp waits until the desk has taken the jobs that were dealt to it so far.
func (d *faultyDesk) catchUp() {
	dealt := d.dealt.Load()
	Eventually(d, "the desk takes its jobs", func() bool { return d.taken.Load() >= dealt })
}

func (d *faultyDesk) cutOff() {
	d.catchUp()
	d.line.unplug()
}

func (d *faultyDesk) reconnect() {
	d.catchUp()
	d.line.plugIn()
}

func (d *faultyDesk) setClock(jump time.Duration) {
	d.catchUp()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.computer.Skew += jump
}

// restartComputer has the desk's next life begin in another boot, with no uptime.
func (d *faultyDesk) restartComputer() {
	d.mu.Lock()
	d.computer.Boot = outbox.Boot(client.NewKey())
	d.computer.Booted = outbox.SystemUptime().Elapsed
	d.mu.Unlock()
	d.kill(false)
}

func (d *faultyDesk) computerNow() deskComputer {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.computer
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
		enough := d.taken.Load() + 3
		giveUp := time.Now().Add(time.Second)
		for d.taken.Load() < enough && time.Now().Before(giveUp) {
			time.Sleep(5 * time.Millisecond)
		}
		Check(d, process.Kill())
	})
}

func (d *faultyDesk) work(ctx context.Context) error {
	for ctx.Err() == nil {
		err := d.live(ctx)
		ended, hasEnded := errors.AsType[*exec.ExitError](err)
		killed := hasEnded && !ended.Exited()
		if !killed {
			return err
		}
	}
	return ctx.Err()
}

// live is one life of the process.
func (d *faultyDesk) live(ctx context.Context) error {
	computer, err := json.Marshal(d.computerNow())
	if err != nil {
		return err
	}
	command := d.command()
	command.Env = append(command.Env, beADesk+"="+string(computer))
	command.Stderr = os.Stderr
	keyboard, noInput := command.StdinPipe()
	screen, noOutput := command.StdoutPipe()
	if err := errors.Join(noInput, noOutput, command.Start()); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = command.Process.Kill() })()
	d.process.Store(command.Process)
	d.feed(keyboard, linesOn(screen))
	_ = keyboard.Close() // the process may be dead
	return command.Wait()
}

// feed types jobs until there are no more, or the process dies. It notices a death
// between jobs too, since a recovery that waits for this desk holds the next job up.
func (d *faultyDesk) feed(keyboard io.Writer, said <-chan struct{}) {
	for {
		if d.inHand == nil {
			select {
			case <-said:
				return
			case next, more := <-d.jobs:
				if !more {
					return
				}
				d.inHand = &next
			}
		}
		if err := json.NewEncoder(keyboard).Encode(deskInput{Job: *d.inHand, Skew: d.computerNow().Skew}); err != nil {
			return
		}
		_, alive := <-said
		if !alive {
			return
		}
		d.inHand = nil
		d.taken.Add(1)
	}
}

// linesOn receives once for each line, and is closed when the process ends.
func linesOn(screen io.Reader) <-chan struct{} {
	lines := make(chan struct{}, 1)
	go func() {
		defer close(lines)
		scanner := bufio.NewScanner(screen)
		for scanner.Scan() {
			lines <- struct{}{}
		}
	}()
	return lines
}
