package main

import (
	"errors"
	"fmt"
	"io"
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
