package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/charmbracelet/x/xpty"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

// With this variable set, the test binary is the real program.
const beTheProgram = "PUNCHCARD_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if skew := os.Getenv(beADesk); skew != "" {
		if err := runDesk(skew); err != nil {
			log.Fatal(err)
		}
		return
	}
	if folder := os.Getenv(beAnOutbox); folder != "" {
		log.Fatal(runOutbox(folder))
	}
	if os.Getenv(beTheProgram) != "" {
		main()
		return
	}
	Main(m)
}

// A machine is a folder in which commands are run.
type machine struct {
	*testing.T
	dir string
	env []string
}

func newMachine(t *testing.T, env ...string) machine {
	return machine{t, t.TempDir(), append(env, beTheProgram+"=1", "TERM=xterm-256color", "LC_ALL=en_US.UTF-8", "LANGUAGE=")}
}

func (m machine) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	Check(m, err)
	command := exec.CommandContext(context.Background(), self, args...)
	command.Dir = m.dir
	command.Env = append(append(os.Environ(), "XDG_DATA_HOME="+filepath.Join(m.dir, "data")), m.env...)
	return command
}

func (m machine) try(args ...string) (output string, exit int) {
	m.Helper()
	text, err := m.command(args...).CombinedOutput()
	if failed, is := errors.AsType[*exec.ExitError](err); is {
		return string(text), failed.ExitCode()
	}
	Check(m, err)
	return string(text), 0
}

func (m machine) run(args ...string) string {
	m.Helper()
	output, exit := m.try(args...)
	if exit != 0 {
		m.Fatalf("punchcard %s: exit %d\n%s", strings.Join(args, " "), exit, output)
	}
	return output
}

func (m machine) says(words string, args ...string) {
	m.Helper()
	if output, _ := m.try(args...); !strings.Contains(output, words) {
		m.Fatalf("punchcard %s does not say %q:\n%s", strings.Join(args, " "), words, output)
	}
}

// killer is kill -9, and runs at the latest when the test ends.
func (m machine) killer(command *exec.Cmd) func() {
	kill := sync.OnceFunc(func() {
		_ = command.Process.Kill()
		_ = xpty.WaitProcess(context.Background(), command)
	})
	m.Cleanup(kill)
	return kill
}

func (m machine) serve(port int) (kill func()) { return m.startHQ(port, "--tls").kill }

// A server is a running `punchcard serve`.
type server struct {
	*exec.Cmd
	api.Address
	kill func()
	log  func() string
}

func (m machine) startHQ(port int, flags ...string) server {
	m.Helper()
	s := m.launchHQ(port, flags...)
	Eventually(m, "HQ says how it started", func() bool { return s.log() != "" })
	if !strings.Contains(s.log(), "HQ is serving") {
		m.Fatal(s.log())
	}
	return s
}

func (m machine) launchHQ(port int, flags ...string) server {
	listen := fmt.Sprint("127.0.0.1:", port)
	log := &transcript{}
	command := m.command(append([]string{"serve", "--listen", listen}, flags...)...)
	command.Stderr = log
	Check(m, command.Start())
	return server{command, api.Address{URL: "http://" + listen}, m.killer(command), log.String}
}

// A transcript can be read while it is being written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(more []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(more)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

func freePort(t testing.TB) int {
	port, err := FreePort()
	Check(t, err)
	return port
}

// A terminal is a pseudo-terminal with an emulator reading it.
type terminal struct {
	*testing.T
	pty    xpty.Pty
	screen *vt.SafeEmulator
	pid    int
	kill   func()
}

func (m machine) terminal(args ...string) terminal {
	pty, err := xpty.NewPty(80, 24)
	Check(m, err)
	m.Cleanup(func() { _ = pty.Close() })
	command := m.command(args...)
	screen := vt.NewSafeEmulator(80, 24)
	Check(m, pty.Start(command))
	go func() { _, _ = io.Copy(screen, pty) }()
	go func() { _, _ = io.Copy(pty, screen) }() // its answers to the program's questions
	return terminal{m.T, pty, screen, command.Process.Pid, m.killer(command)}
}

const f3, f6, f8 = "\x1bOR", "\x1b[17~", "\x1b[19~"

// send is a key, or a reader's burst, after as long as a person would take.
func (t terminal) send(keys string) {
	time.Sleep(400 * time.Millisecond)
	_, err := io.WriteString(t.pty, keys)
	Check(t, err)
}

func (t terminal) paste(text string) { t.send("\x1b[200~" + text + "\x1b[201~") }

func (t terminal) see(texts ...string) {
	t.Helper()
	for _, text := range texts {
		for giveUp := time.Now().Add(time.Minute); !strings.Contains(t.screen.Render(), text); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(giveUp) {
				t.Fatalf("the screen never showed %q:\n%s", text, t.screen.Render())
			}
		}
	}
}
