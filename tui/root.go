// Package tui is the desk's terminal interface. Its root only routes: keys go
// to the top screen, and swipes, from any screen, to a look-up.
package tui

import (
	"cmp"
	"context"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/outbox/cache"
	"example.com/punchcard/outbox/tally"
	"example.com/punchcard/tui/counter"
	"example.com/punchcard/tui/intent"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/reader"
	"example.com/punchcard/tui/words"
)

// Options are all optional but Dir.
type Options struct {
	Dir      string
	Outbox   outbox.Options
	Locale   string       // picks the language, unless one is set or saved
	Settings kit.Settings // what is set overrides what is saved
	Clock    func() time.Time

	// For the demo.
	Hints func(*words.Words) []string
	Keys  func(*words.Words) []kit.Action
}

// Root is the Bubble Tea model.
type Root struct {
	*kit.Desk
	options       Options
	width, height int
	stop          func()

	gate      gate
	started   kit.Screen
	menuShown kit.Screen
	chain     api.Chain
	news      news

	reader    reader.Reader
	line      reader.Line
	lastKey   time.Time
	heldSwipe *reader.Swipe // came while the desk was locked

	awake   intent.Clock
	beating bool
	guard   intent.Guard
	asked   question
	waiting waitingPress
	// lostEnter says that the last press was an Enter that a person may have meant, and that did nothing.
	lostEnter bool
}

// Open opens a desk's folder, and starts delivering its queue.
func Open(ctx context.Context, options Options) (*Root, error) {
	box, err := outbox.Open(options.Dir, options.Outbox)
	if err != nil {
		return nil, err
	}
	copies, err := cache.Open(options.Dir, box, cache.DefaultLimit)
	if err != nil {
		return nil, cmp.Or(err, box.Close())
	}
	ctx, cancel := context.WithCancel(ctx)
	var background sync.WaitGroup
	background.Go(func() { box.Run(ctx) })
	background.Go(func() { tally.Run(ctx, box) })
	background.Go(func() { copies.Run(ctx) })
	copies.Wake()

	settings := kit.LoadSettings(options.Dir)
	settings.Language = cmp.Or(options.Settings.Language, settings.Language, words.LanguageOf(options.Locale))
	settings.Printer.Target = cmp.Or(options.Settings.Printer.Target, settings.Printer.Target)
	settings.Printer.Paper = cmp.Or(options.Settings.Printer.Paper, settings.Printer.Paper)
	r := &Root{options: options, width: 80, height: 24, Desk: &kit.Desk{
		Context: ctx, Outbox: box, Cache: copies, Dir: options.Dir, Settings: settings, Clock: options.Clock,
	}}
	if r.Clock == nil {
		r.Clock = time.Now
	}
	r.lastKey = r.Clock()
	r.Words = words.New(settings.Language, api.Chain{})
	r.stop = sync.OnceFunc(func() {
		cancel()
		background.Wait()
		_, _ = copies.Close(), box.Close() // every write was synced when it was made
	})
	return r, nil
}

// Close stops delivery and closes the folder.
func (r *Root) Close() { r.stop() }

const tickEvery = 3 * time.Second

// Init implements [tea.Model].
func (r *Root) Init() tea.Cmd {
	r.awake.Advance(r.Clock())
	r.listen()
	r.tick()
	return r.settle()
}

func (r *Root) listen() {
	r.Run(func() tea.Msg {
		select {
		case <-r.Outbox.Changed():
		case <-r.Context.Done():
			return nil
		}
		return kit.Then(func() {
			r.listen()
			r.Top().Refresh()
		})
	})
}

func (r *Root) tick() {
	r.After(tickEvery, func() {
		r.tick()
		r.Top().Refresh()
	})
}

// Update implements [tea.Model].
func (r *Root) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	r.lockIfIdle()
	r.catchUp()
	switch message := message.(type) {
	case kit.Then:
		message()
	case tea.WindowSizeMsg:
		r.width = message.Width
		r.height = message.Height
	case tea.KeyPressMsg:
		r.lastKey = r.Clock()
		r.awake.Wind()
		r.sift(message)
	case tea.PasteMsg:
		r.awake.Wind()
		r.paste(message.Content)
	}
	return r, r.settle()
}

// settle puts the right screen on top, starts it, and collects what was asked for.
func (r *Root) settle() tea.Cmd {
	if chain := r.Cache.Catalogue().Chain; chain != r.chain || r.Settings.Language != r.Language() {
		r.chain = chain
		r.Words = words.New(r.Settings.Language, chain)
	}
	r.passGate()
	if r.gate == open {
		r.ReopenUnread()
	}
	r.startTop()
	r.watchQuestion()
	r.keepBeating()
	r.fetchNews()
	return tea.Batch(r.Commands()...)
}

func (r *Root) startTop() {
	for r.started != r.Top() {
		r.started = r.Top()
		r.started.Start()
	}
}

// A gate is what stands between the cashier and the counter.
type gate int

const (
	starting gate = iota
	enrolling
	connecting
	locked
	open
)

func (r *Root) passGate() {
	now := open
	switch link := r.Outbox.Status().Link; {
	case link == outbox.NotEnrolled || link == outbox.Revoked:
		now = enrolling
	case r.Cache.Catalogue().Edition == "":
		now = connecting
	case r.Session.Staff.Code == "" && len(r.Staff(api.Cashier)) > 0:
		now = locked
	}
	if now == r.gate {
		return
	}
	r.gate = now
	r.news = news{}
	switch base := (kit.Base{Desk: r.Desk}); now {
	case enrolling:
		r.Session = api.Session{}
		r.Reset(counter.NewEnrol(r.Desk))
	case starting, connecting:
		r.Reset(&firstContact{base})
	case locked:
		r.Reset(&counter.SignIn{Base: base})
	case open:
		r.Reset(counter.NewHome(r.Desk, r.homeActions, r.hints))
		r.startTop()
		if r.heldSwipe != nil {
			counter.Swiped(r.Desk, *r.heldSwipe)
			r.heldSwipe = nil
		}
	}
}

func (r *Root) lockIfIdle() {
	idle := time.Duration(r.Cache.Catalogue().Settings.IdleLockMinutes) * time.Minute
	expired := r.Session.Secret != "" && r.Outbox.Now() > r.Session.Since.Add(api.SessionFor)
	if expired || (idle > 0 && r.Clock().Sub(r.lastKey) > idle) {
		r.Session = api.Session{}
		r.heldSwipe = nil
		r.passGate()
	}
}

type firstContact struct{ kit.Base }

func (s *firstContact) Actions() []kit.Action { return nil }
func (s *firstContact) Draw(p *kit.Page)      { p.Line(s.T("enrol.connecting")) }

func (r *Root) hints() []string {
	if r.options.Hints == nil {
		return nil
	}
	return r.options.Hints(r.Words)
}

// news is what waits for the manager who is signed in.
type news struct {
	summary api.Summary
	asked   time.Time
	on      kit.Screen
}

func (r *Root) fetchNews() {
	if _, home := r.Top().(*counter.Home); !home {
		r.news.on = nil
		return
	}
	if r.IsManager() && r.Connected() && (r.news.on != r.Top() || r.Clock().Sub(r.news.asked) > 5*tickEvery) {
		r.news.on, r.news.asked = r.Top(), r.Clock()
		today := api.SummaryQuery{Day: r.Today(), Branch: r.Here().Branch}
		kit.Ask(r.Desk, kit.Patiently, api.GetSummary, today, func(summary api.Summary, _ error) { r.news.summary = summary })
	}
}
