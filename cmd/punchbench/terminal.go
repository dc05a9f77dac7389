package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/charmbracelet/x/xpty"

	"example.com/punchcard/hq-server/api"
)

// A terminal is the real program in a pseudo-terminal, with an emulator reading it.
type terminal struct {
	*counter
	pty    xpty.Pty
	screen *vt.SafeEmulator
	pid    int
	close  func()
}

func (d *counter) open() (*terminal, error) {
	pty, err := xpty.NewPty(80, 24)
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(d.ctx, d.program, "desk", "--dir", d.dir, "--lang", "en")
	command.Env = append(os.Environ(), "TERM=xterm-256color")
	if err := pty.Start(command); err != nil {
		return nil, errors.Join(err, pty.Close())
	}
	t := &terminal{counter: d, pty: pty, screen: vt.NewSafeEmulator(80, 24), pid: command.Process.Pid}
	t.close = func() {
		_ = command.Process.Kill()
		_ = xpty.WaitProcess(d.ctx, command)
		_ = pty.Close()
	}
	go func() { _, _ = io.Copy(t.screen, pty) }()
	go func() { _, _ = io.Copy(pty, t.screen) }() // its answers to the program's questions
	return t, nil
}

// press sends keys, and waits for the screen to show some text.
func (t *terminal) press(keys, awaited string) error {
	if _, err := io.WriteString(t.pty, keys); err != nil {
		return err
	}
	isShown := func() bool { return strings.Contains(t.screen.Render(), awaited) }
	if err := waitUntil(t.ctx, 2*time.Minute, isShown); err != nil {
		return fmt.Errorf("%w for %q:\n%s", err, awaited, t.screen.Render())
	}
	return nil
}

// pause is long enough that the desk takes the next key for a person's.
func pause() { time.Sleep(700 * time.Millisecond) }

// typeIn types as slowly as a person, so that the desk does not take it for a card reader.
func (t *terminal) typeIn(text string) error {
	for _, letter := range text {
		if err := t.press(string(letter), ""); err != nil {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
	pause()
	return nil
}

func (t *terminal) signIn() error {
	if err := t.press("", "Who is at the desk?"); err != nil {
		return err
	}
	pause()
	if err := t.press("\r", "PIN"); err != nil {
		return err
	}
	if err := t.typeIn(ownersPIN); err != nil {
		return err
	}
	return t.press("\r", "Swipe a card")
}

func (t *terminal) timeSwipe(card api.CardNumber) (time.Duration, error) {
	if err := t.press(string(card)+"\r", "Redeem Facial"); err != nil {
		return 0, err
	}
	pause()
	return timed(1, func() error { return t.press("\r", "CONFIRMED") })
}

func (t *terminal) reportMemory() {
	peak, known := megabytes(t.pid, "VmHWM")
	if !known {
		return
	}
	own, _ := megabytes(t.pid, "RssAnon")
	report("Its peak memory", fmt.Sprintf("%.0f MB; now %.0f MB without mapped files", peak, own), "under 60 MB", peak < 60)
}

func (t *terminal) timeIdling() {
	const idle = 20 * time.Second
	before := busyFor(t.pid)
	if before == 0 { // the system does not say
		return
	}
	time.Sleep(idle)
	share := 100 * (busyFor(t.pid) - before).Seconds() / idle.Seconds()
	report("An idle desk", fmt.Sprintf("%.2f%% of a core", share), "under 1%", share < 1)
}

// timeScreens times each screen, from the key that opens it until its data is shown.
func (t *terminal) timeScreens() error {
	const (
		f5     = "\x1b[15~"
		f6     = "\x1b[17~"
		left   = "\x1b[D"
		escape = "\x1b"
	)
	member := personOf(rand.IntN(t.members))
	steps := []struct{ name, typed, key, awaited string }{ // one without a name only leads to the next
		{"a swipe", "", string(member.Card) + "\r", "Redeem Facial"},
		{"a statement", "", f6, "Integration owner"},
		{key: escape, awaited: "Choose the service"},
		{key: escape, awaited: "Swipe a card"},
		{"a search", string(member.Phone[7:]), "\r", "Which member?"},
		{key: escape, awaited: "Swipe a card"},
		{"today's list", "", f6, "in all"},
		{"yesterday's list", "", left, "Integration owner"},
		{"the day's totals", "", f5, "Facial  "},
	}
	for _, step := range steps {
		if err := t.typeIn(step.typed); err != nil {
			return err
		}
		took, err := timed(1, func() error { return t.press(step.key, step.awaited) })
		if err != nil {
			return err
		}
		if step.name != "" {
			note("Desk: "+step.name, ms(took))
		}
	}
	return nil
}
