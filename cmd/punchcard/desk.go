package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/adrg/xdg"
	"github.com/charmbracelet/x/term"
	"github.com/jeandeaual/go-locale"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/receipt"
	"example.com/punchcard/tui/words"
)

type language struct {
	Lang words.Language `enum:"en,zh," default:"" placeholder:"en|zh" help:"The default is the one last chosen with F9, or else the system's."`
}

func systemLocale() string {
	name, _ := locale.GetLocale() // without one, the desk speaks English
	return name
}

type folder struct {
	Dir string `type:"path" help:"The desk's folder, which holds its outbox. The default is in the user's application data."`
}

func (f folder) path() string { return cmp.Or(f.Dir, filepath.Join(xdg.DataHome, "punchcard", "desk")) }

type deskCommand struct {
	folder
	language
	Printer string        `placeholder:"TARGET" help:"An ESC/POS printer: tcp://host:9100, a device or a file. The menu can save one."`
	Paper   receipt.Paper `enum:"58,80,0" default:"0" placeholder:"58|80" help:"The roll's width in millimetres."`
}

func (c deskCommand) Run(ctx context.Context) error {
	if !inTerminal() {
		return errors.New("the desk needs a terminal")
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(40) // a desk's PC is short of memory, and has time to spare
	}
	desk, err := tui.Open(ctx, tui.Options{
		Dir: c.path(), Locale: systemLocale(), Outbox: outbox.Options{Version: version()},
		Settings: kit.Settings{Language: c.Lang, Printer: receipt.Printer{Target: c.Printer, Paper: c.Paper}},
	})
	if err != nil {
		w := words.New(cmp.Or(c.Lang, kit.LoadSettings(c.path()).Language, words.LanguageOf(systemLocale())), api.Chain{})
		if errors.Is(err, outbox.ErrInUse) {
			return errors.New(w.T("error.in_use", "Path", c.path()))
		}
		return fmt.Errorf("%s\n%w", w.T("error.cannot_open", "Path", c.path()), err)
	}
	defer desk.Close()
	return show(ctx, desk)
}

func inTerminal() bool { return term.IsTerminal(os.Stdin.Fd()) && term.IsTerminal(os.Stdout.Fd()) }

func show(ctx context.Context, desk *tui.Root) error {
	_, err := tea.NewProgram(desk, tea.WithContext(ctx), tea.WithoutSignalHandler()).Run()
	if ctx.Err() != nil {
		return nil //nolint:nilerr // being told to stop is no failure
	}
	return err
}

type outboxCommand struct {
	folder
	output
	All bool `help:"Also list what has been settled."`
}

func (c outboxCommand) Run() error {
	if _, err := os.Stat(filepath.Join(c.path(), outbox.File)); err != nil {
		return fmt.Errorf("there is no outbox in %s", c.path())
	}
	box, err := outbox.Open(c.path(), outbox.Options{})
	if err != nil {
		return err
	}
	defer box.Close()
	if damaged := box.Status().Damaged; damaged != "" {
		fmt.Fprintln(os.Stderr, "The outbox was damaged. This is what could be read from", damaged)
	}
	entries := slices.DeleteFunc(box.Entries(), func(e *outbox.Entry) bool {
		return !c.All && e.State != outbox.Queued && e.Review != outbox.ReviewPending
	})
	return list(c.output, entries, "AT\tSTATE\tKEY\tKIND\tREQUEST", func(e *outbox.Entry) []any {
		return []any{e.At.Time().Local().Format(time.DateTime), e.State, e.Key, e.Kind, e.Body}
	})
}
