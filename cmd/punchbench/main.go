// Command punchbench builds a chain through the real ledger, times the real
// program through each of its doors, checks its own counts against the books,
// and prints a table. All traffic is on loopback.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type bench struct {
	Size     string        `enum:"small,large,huge" default:"small" help:"small, large, or huge, which is ten times large."`
	Postgres string        `placeholder:"URL" help:"A PostgreSQL server on which to make databases. The default is SQLite."`
	Dir      string        `type:"path" help:"Keep the chain here, and use it again if it is there."`
	Only     []string      `enum:"baseline,writes,reads,features,commands,import,desk" default:"baseline,writes,reads,features,commands,import,desk" help:"Any of ${enum}."`
	Round    time.Duration `default:"2s" help:"How long each load runs."`
	Rounds   int           `default:"3" help:"How many rounds a figure is the median of."`

	ServeBaseline []string `hidden:""`

	ctx     context.Context
	scratch string
	program string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	b := &bench{ctx: ctx}
	parsed := kong.Parse(b, kong.Description("Times Punchcard. Run it from the repository, on a quiet machine."))
	err := b.run()
	stop()
	parsed.FatalIfErrorf(err)
}

func (b *bench) run() (err error) {
	if b.ServeBaseline != nil {
		return serveBaseline(b.ctx, b.ServeBaseline[0], b.ServeBaseline[1])
	}
	b.scratch, err = os.MkdirTemp("", "punchbench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	b.program = filepath.Join(b.scratch, "punchcard.exe")
	b.Dir = cmp.Or(b.Dir, b.scratch)
	output, err := exec.CommandContext(b.ctx, "go", "build", "-o", b.program, "./cmd/punchcard").CombinedOutput()
	if err != nil {
		return fmt.Errorf("building punchcard: %w\n%s", err, output)
	}
	fmt.Println("| what | measured | target | |\n| --- | --- | --- | --- |")
	if b.wants("baseline") {
		if err := b.againstBaseline(); err != nil {
			return fmt.Errorf("timing the baseline: %w", err)
		}
	}
	if b.wants("import") {
		if err := b.importing(); err != nil {
			return fmt.Errorf("timing the import: %w", err)
		}
	}
	return b.onChain()
}

func (b *bench) wants(part string) bool { return slices.Contains(b.Only, part) }

// A part is a group of timings that needs a chain with a history.
type part struct {
	name string
	run  func(*chain) error
}

// onChain runs the wanted parts on one chain, and then checks its books.
func (b *bench) onChain() error {
	parts := []part{{"reads", b.reads}, {"features", b.features}, {"commands", b.commands}, {"desk", b.desk}, {"writes", b.writes}}
	parts = slices.DeleteFunc(parts, func(p part) bool { return !b.wants(p.name) })
	if len(parts) == 0 {
		return nil
	}
	c, err := b.chainOf(sizes[b.Size])
	if err != nil {
		return err
	}
	defer c.stop()
	for _, p := range parts {
		if err := p.run(c); err != nil {
			return fmt.Errorf("timing %s: %w", p.name, err)
		}
	}
	peak, known := megabytes(c.pid, "VmHWM")
	if known {
		report("HQ's peak memory", fmt.Sprintf("%.0f MB", peak), "under 300 MB", peak < 300)
	}
	return c.checkBooks()
}
