package main

import (
	"cmp"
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
	t := &terminal{d, pty, vt.NewSafeEmulator(80, 24), command.Process.Pid, func() {
		_ = command.Process.Kill()
		_ = xpty.WaitProcess(d.ctx, command)
		_ = pty.Close()
	}}
	go func() { _, _ = io.Copy(t.screen, pty) }()
	go func() { _, _ = io.Copy(pty, t.screen) }() // its answers to the program's questions
	return t, nil
}

// press sends keys, and waits for the screen to show some text.
func (t *terminal) press(keys, awaited string) error {
	if _, err := io.WriteString(t.pty, keys); err != nil {
		return err
	}
	if err := until(t.ctx, 2*time.Minute, func() bool { return strings.Contains(t.screen.Render(), awaited) }); err != nil {
		return fmt.Errorf("%w for %q:\n%s", err, awaited, t.screen.Render())
	}
	return nil
}

// pause is long enough that the desk takes the next key for a person's.
func pause() { time.Sleep(700 * time.Millisecond) }

func (t *terminal) typeIn(text string) (err error) {
	for _, letter := range text {
		err = errors.Join(err, t.press(string(letter), ""))
		time.Sleep(100 * time.Millisecond)
	}
	pause()
	return err
}

func (t *terminal) signIn() error {
	err := t.press("", "Who is at the desk?")
	pause()
	return cmp.Or(err, t.press("\r", "PIN"), t.typeIn(ownersPIN), t.press("\r", "Swipe a card"))
}

// timeScreens goes from each key to the screen with its data on it.
func (t *terminal) timeScreens() error {
	const f5, f6, left, escape = "\x1b[15~", "\x1b[17~", "\x1b[D", "\x1b"
	member := personOf(rand.IntN(t.members))
	for _, step := range []struct{ name, typed, key, awaited string }{
		{"a swipe", "", string(member.Card) + "\r", "Redeem Facial"},
		{"a statement", "", f6, "Integration owner"},
		{key: escape, awaited: "Choose the service"},
		{key: escape, awaited: "Swipe a card"},
		{"a search", string(member.Phone[7:]), "\r", "Which member?"},
		{key: escape, awaited: "Swipe a card"},
		{"today's list", "", f6, "in all"},
		{"yesterday's list", "", left, "Integration owner"},
		{"the day's totals", "", f5, "Facial  "},
	} {
		noKeys := t.typeIn(step.typed)
		took, err := timed(1, func() error { return t.press(step.key, step.awaited) })
		if err := errors.Join(noKeys, err); err != nil {
			return err
		}
		if step.name != "" {
			report("Desk: "+step.name, ms(took), "", false)
		}
	}
	return nil
}
