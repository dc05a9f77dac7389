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
	code  string // for the desk to enrol with
	dir   string
	cut   atomic.Bool
	past  atomic.Pointer[time.Time] // HQ's time, while the history is made
}

func (d *demo) now() time.Time {
	if past := d.past.Load(); past != nil {
		return *past
	}
	return time.Now()
}

func (c demoCommand) Run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "punchcard-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	lang := cmp.Or(c.Lang, words.LanguageOf(systemLocale()))
	d := &demo{dir: dir, chain: sample.Chain{Chinese: lang == words.Chinese}}
	ledger, err := d.openHQ(ctx)
	if err != nil {
		return fmt.Errorf("making the demo's HQ: %w", err)
	}
	defer ledger.Close()
	listener, err := ledger.Listen(ctx, hq.Network{Listen: "127.0.0.1:0"})
	if err != nil {
		return fmt.Errorf("serving the demo's HQ: %w", err)
	}
	stopServing := background(ctx, func(ctx context.Context) { _ = listener.Serve(ctx) })
	defer stopServing()
	d.owner = client.Through(ledger, api.Credentials{})
	if err := d.setUpChain(ctx); err != nil {
		return fmt.Errorf("setting up the demo's chain: %w", err)
	}
	if !inTerminal() {
		return d.playIncident(ctx, listener.Address)
	}
	fmt.Printf("Making a chain of %d members and a month of visits...\n", sample.Members)
	if err := d.makeHistory(ctx); err != nil {
		return fmt.Errorf("making the demo's history: %w", err)
	}
	stopJobs := background(ctx, ledger.RunJobs)
	defer stopJobs()
	return d.openDesk(ctx, c.Lang)
}

func (d *demo) openHQ(ctx context.Context) (*hq.HQ, error) {
	database := filepath.Join(d.dir, "hq.db")
	if _, err := hq.Init(ctx, database, d.chain.Details()); err != nil {
		return nil, err
	}
	return hq.Open(ctx, database, hq.Options{Log: slog.New(slog.DiscardHandler), Now: d.now})
}

// setUpChain adds the catalogue, and makes the code with which the desk will enrol.
func (d *demo) setUpChain(ctx context.Context) error {
	if err := d.chain.Catalogue(ctx, d.owner); err != nil {
		return err
	}
	code, err := client.Do(ctx, d.owner, api.EnrolmentCodes, api.NewEnrolment{Branch: sample.Branch})
	if err != nil {
		return err
	}
	d.code = string(code.Secret)
	return nil
}

// makeHistory sets HQ's clock back for each past visit, and then returns it to the present.
func (d *demo) makeHistory(ctx context.Context) error {
	d.chain.Travel = func(at time.Time) { d.past.Store(&at) }
	if err := d.chain.History(ctx, d.owner, time.Now()); err != nil {
		return err
	}
	d.past.Store(nil)
	return nil
}

// cuttable is a line to HQ that fails every request while it is cut.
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
		Version: version(),
		Transport: func(hq api.Address) http.RoundTripper {
			return cuttable{RoundTripper: client.Transport(hq), cut: &d.cut}
		},
	}
}

func (d *demo) openDesk(ctx context.Context, lang words.Language) error {
	var desk *tui.Root
	desk, err := tui.Open(ctx, tui.Options{
		Dir: filepath.Join(d.dir, "desk"), Outbox: d.outboxOptions(), Locale: systemLocale(), Settings: kit.Settings{Language: lang},
		Hints: demoHints,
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
		return fmt.Errorf("enrolling the demo's desk: %w", err)
	}
	desk.Cache.Wake()
	stopTally := background(ctx, func(ctx context.Context) { tally.Run(ctx, desk.Outbox) })
	defer stopTally()
	desk.Session, err = client.Ask(ctx, desk.Outbox.Client(), api.SignIns, api.SignIn{Staff: sample.Manager, PIN: sample.PIN})
	if err != nil {
		return fmt.Errorf("signing in at the demo's desk: %w", err)
	}
	return show(ctx, desk)
}

// demoHints tell a newcomer which cards to try.
func demoHints(w *words.Words) []string {
	return []string{
		w.T("demo.cards"),
		kit.Join(
			w.T("demo.single", "Card", sample.OnePack), w.T("demo.several", "Card", sample.SeveralPacks),
			w.T("demo.empty", "Card", sample.UsedUp),
		),
		kit.Join(w.T("demo.wallet", "Card", sample.WithWallet), w.T("demo.barcode", "Card", sample.Barcode)),
		w.T("demo.try", "PIN", sample.PIN),
	}
}
