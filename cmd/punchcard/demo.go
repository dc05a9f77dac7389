package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/cmd/internal/sample"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/outbox/tally"
	"example.com/punchcard/tui"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/words"
)

type demoCommand struct{ language }

// A demo is a real HQ and a real desk in a temporary folder, with a line between them that can be cut.
type demo struct {
	chain sample.Chain
	owner *client.Client
	code  string
	dir   string
	cut   atomic.Bool
	past  atomic.Pointer[time.Time] // HQ's time, while the history is made
}

func (d *demo) now() time.Time { return *cmp.Or(d.past.Load(), new(time.Now())) }

func (c demoCommand) Run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "punchcard-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	d := &demo{dir: dir, chain: sample.Chain{Chinese: cmp.Or(c.Lang, words.LanguageOf(systemLocale())) == words.Chinese}}
	database := filepath.Join(dir, "hq.db")
	if _, err := hq.Init(ctx, database, d.chain.Details()); err != nil {
		return err
	}
	ledger, err := hq.Open(ctx, database, hq.Options{Log: slog.New(slog.DiscardHandler), Now: d.now})
	if err != nil {
		return err
	}
	defer ledger.Close()
	listener, err := ledger.Listen(ctx, hq.Network{Listen: "127.0.0.1:0"})
	if err != nil {
		return err
	}
	defer background(ctx, func(ctx context.Context) { _ = listener.Serve(ctx) })()
	d.owner = client.Through(ledger, api.Credentials{})
	if err := d.chain.Catalogue(ctx, d.owner); err != nil {
		return err
	}
	code, err := client.Do(ctx, d.owner, api.EnrolmentCodes, api.NewEnrolment{Branch: sample.Branch})
	if err != nil {
		return err
	}
	d.code = string(code.Secret)
	if !inTerminal() {
		return d.playIncident(ctx, listener.Address)
	}
	fmt.Printf("Making a chain of %d members and a month of visits...\n", sample.Members)
	d.chain.Travel = func(at time.Time) { d.past.Store(&at) }
	if err := d.chain.History(ctx, d.owner, time.Now()); err != nil {
		return err
	}
	d.past.Store(nil)
	defer background(ctx, ledger.RunJobs)()
	return d.openDesk(ctx, c.Lang)
}

// background runs work until stop is called, and stop waits for it.
func background(ctx context.Context, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		work(ctx)
	}()
	return func() {
		cancel()
		<-done
	}
}

type cuttable struct {
	http.RoundTripper
	cut *atomic.Bool
}

func (c cuttable) RoundTrip(request *http.Request) (*http.Response, error) {
	if c.cut.Load() {
		return nil, errors.New("the line is cut")
	}
	return c.RoundTripper.RoundTrip(request)
}

func (d *demo) outboxOptions() outbox.Options {
	return outbox.Options{
		Version:   version(),
		Transport: func(hq api.Address) http.RoundTripper { return cuttable{client.Transport(hq), &d.cut} },
	}
}

func (d *demo) openDesk(ctx context.Context, lang words.Language) error {
	var desk *tui.Root
	desk, err := tui.Open(ctx, tui.Options{
		Dir: filepath.Join(d.dir, "desk"), Outbox: d.outboxOptions(), Locale: systemLocale(), Settings: kit.Settings{Language: lang},
		Hints: func(w *words.Words) []string {
			return []string{
				w.T("demo.cards"),
				kit.Join(
					w.T("demo.single", "Card", sample.OnePack), w.T("demo.several", "Card", sample.SeveralPacks),
					w.T("demo.empty", "Card", sample.UsedUp),
				),
				kit.Join(w.T("demo.wallet", "Card", sample.WithWallet), w.T("demo.barcode", "Card", sample.Barcode)),
				w.T("demo.try", "PIN", sample.PIN),
			}
		},
		Keys: func(w *words.Words) []kit.Action {
			label := w.T("demo.cut")
			if d.cut.Load() {
				label = w.T("demo.restore")
			}
			return []kit.Action{{Key: "f8", Label: label, Do: func() {
				d.cut.Store(!d.cut.Load())
				desk.Outbox.SendNow()
			}}}
		},
	})
	if err != nil {
		return err
	}
	defer desk.Close()
	if err := desk.Outbox.Enrol(ctx, d.code); err != nil {
		return err
	}
	desk.Cache.Wake()
	defer background(ctx, func(ctx context.Context) { tally.Run(ctx, desk.Outbox) })()
	desk.Session, err = client.Ask(
		ctx, desk.Outbox.Client(), api.SignIns, api.SignIn{Staff: sample.Manager, PIN: sample.PIN},
	)
	if err != nil {
		return err
	}
	return show(ctx, desk)
}
