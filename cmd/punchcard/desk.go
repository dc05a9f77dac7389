package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"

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
		return c.explain(err)
	}
	defer desk.Close()
	return show(ctx, desk)
}

// explain says why the desk could not open, in the cashier's language.
func (c deskCommand) explain(err error) error {
	w := words.New(cmp.Or(c.Lang, kit.LoadSettings(c.path()).Language, words.LanguageOf(systemLocale())), api.Chain{})
	if errors.Is(err, outbox.ErrInUse) {
		return errors.New(w.T("error.in_use", "Path", c.path()))
	}
	return fmt.Errorf("%s\n%w", w.T("error.cannot_open", "Path", c.path()), err)
}

func inTerminal() bool { return term.IsTerminal(os.Stdin.Fd()) && term.IsTerminal(os.Stdout.Fd()) }

// show runs the desk on the terminal until the cashier quits or ctx ends.
func show(ctx context.Context, desk *tui.Root) error {
	_, err := tea.NewProgram(desk, tea.WithContext(ctx), tea.WithoutSignalHandler()).Run()
	if ctx.Err() != nil {
		return nil //nolint:nilerr // being told to stop is no failure
	}
	return err
}
