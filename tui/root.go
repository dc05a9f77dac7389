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
		_ = box.Close() // the cache's error is the one to report
		return nil, err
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
		// An error in closing loses nothing, since every write was synced when it was made.
		_ = copies.Close()
		_ = box.Close()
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
	return r.finishUpdate()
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
		r.sortKey(message)
	case tea.PasteMsg:
		r.awake.Wind()
		r.paste(message.Content)
	}
	return r, r.finishUpdate()
}

// finishUpdate puts the right screen on top, starts it, and collects what was asked for.
func (r *Root) finishUpdate() tea.Cmd {
	chain := r.Cache.Catalogue().Chain
	if chain != r.chain || r.Settings.Language != r.Language() {
		r.chain = chain
		r.Words = words.New(r.Settings.Language, chain)
	}
	r.updateGate()
	if r.gate == open {
		r.ReopenUnread()
	}
	r.startTop()
	r.watchQuestion()
	r.scheduleBeat()
	r.fetchNews()
	return tea.Batch(r.Commands()...)
}

// startTop starts the top screen if it has just come to the top. Starting one may open or close another.
func (r *Root) startTop() {
	for r.started != r.Top() {
		r.started = r.Top()
		r.started.Start()
	}
}

func (r *Root) hints() []string {
	if r.options.Hints == nil {
		return nil
	}
	return r.options.Hints(r.Words)
}
