// Package kit is what screens are made of: the desk that they share, a page to
// draw on, and lists, dialogs and forms.
package kit

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/outbox/cache"
	"example.com/punchcard/tui/intent"
	"example.com/punchcard/tui/reader"
	"example.com/punchcard/tui/words"
)

// A Screen is one thing on the desk's stack. Only the top one is called.
type Screen interface {
	// Start is called each time the screen comes to the top.
	Start()
	// Refresh is called when the outbox has changed, and every few seconds.
	Refresh()
	// Leave is called when the screen is closed.
	Leave()
	// Input gets the keys that are no action's, and typed text.
	Input(tea.KeyPressMsg)
	// Swiped reports whether the screen has a use for a swipe other than a look-up.
	Swiped(reader.Swipe) bool
	// Actions drive the keys, their help and the menu.
	Actions() []Action
	Draw(*Page)
}

// Base is a screen that does nothing but go back.
type Base struct{ *Desk }

func (Base) Start()                   {}
func (Base) Refresh()                 {}
func (Base) Leave()                   {}
func (Base) Input(tea.KeyPressMsg)    {}
func (Base) Swiped(reader.Swipe) bool { return false }
func (b Base) Actions() []Action      { return []Action{b.BackAction()} }

// An Action is something that the cashier can do now. One without a key is only
// in the menu, and one with nothing to do is only help.
type Action struct {
	Key   string // never a plain letter or digit, which a reader could type
	Label string
	Do    func()
	Care  intent.Care // unless it is set, the key must be pressed deliberately
}

// Harmless is an action that takes nothing and hides nothing, such as opening a
// form. A brisk cashier may press its key before the screen could be read.
func Harmless(key, label string, do func()) Action {
	return Action{Key: key, Label: label, Do: do, Care: intent.Harmless}
}

// A Desk is what all screens share. It belongs to the UI loop: work that waits
// goes through [Background].
type Desk struct {
	*words.Words
	Context  context.Context
	Outbox   *outbox.Outbox
	Cache    *cache.Cache
	Dir      string
	Settings Settings
	Clock    func() time.Time // times keys, never operations

	Session api.Session
	Notice  string // shown until the next key

	stack    []Screen
	unread   []Screen
	commands []tea.Cmd
}

// Top is the screen that is showing.
func (d *Desk) Top() Screen { return d.stack[len(d.stack)-1] }

// Open puts a screen on top.
func (d *Desk) Open(screen Screen) { d.stack = append(d.stack, screen) }

// Back closes the top screen, unless it is the last.
func (d *Desk) Back() {
	if len(d.stack) > 1 {
		d.Top().Leave()
		d.stack = d.stack[:len(d.stack)-1]
	}
}

// BackAction is Esc.
func (d *Desk) BackAction() Action { return Harmless("esc", d.T("key.back"), d.Back) }

// Home closes all screens but the first.
func (d *Desk) Home() {
	for len(d.stack) > 1 {
		d.Back()
	}
}

// AtHome reports whether the first screen is showing.
func (d *Desk) AtHome() bool { return len(d.stack) == 1 }

// Reset starts the stack again with one screen.
func (d *Desk) Reset(first Screen) {
	d.Home()
	d.stack = []Screen{first}
}

// IsOpen reports whether a screen is still on the stack, for an answer that comes late.
func (d *Desk) IsOpen(screen Screen) bool { return slices.Contains(d.stack, screen) }

// BackTo closes the screens above the topmost one of a type, if there is one.
func BackTo[Kind Screen](d *Desk) (screen Kind, found bool) {
	for _, open := range slices.Backward(d.stack) {
		screen, found = open.(Kind)
		if found {
			for d.Top() != open {
				d.Back()
			}
			break
		}
	}
	return screen, found
}

// Insist has a screen come back, whatever closes it, until [Desk.MarkRead].
// It is for bad news that nobody else will ever hear of.
func (d *Desk) Insist(screen Screen) { d.unread = append(d.unread, screen) }

// MarkRead lets a screen that was insisted on stay closed.
func (d *Desk) MarkRead(screen Screen) {
	d.unread = slices.DeleteFunc(d.unread, func(other Screen) bool { return other == screen })
}

// ReopenUnread puts back on top what was insisted on, and has been closed.
func (d *Desk) ReopenUnread() {
	for _, screen := range d.unread {
		if !d.IsOpen(screen) {
			d.Open(screen)
		}
	}
}

// Then is a message that the root runs on the UI loop.
type Then func()

// Run queues a command.
func (d *Desk) Run(command tea.Cmd) { d.commands = append(d.commands, command) }

// Commands hands over what has been queued.
func (d *Desk) Commands() (commands []tea.Cmd) {
	commands = d.commands
	d.commands = nil
	return commands
}

// After calls then on the UI loop, later.
func (d *Desk) After(wait time.Duration, then func()) {
	d.Run(tea.Tick(wait, func(time.Time) tea.Msg { return Then(then) }))
}

// Bell rings the terminal's bell.
func (d *Desk) Bell() { d.Run(tea.Raw("\a")) }

// Background does work off the UI loop, and hands its result back on it.
func Background[Result any](d *Desk, work func(context.Context) (Result, error), then func(Result, error)) {
	d.Run(func() tea.Msg {
		result, err := work(d.Context)
		return Then(func() { then(result, err) })
	})
}

// How long a call may take: a member at the counter is served from the cache
// rather than kept waiting.
const (
	Briefly   = 1500 * time.Millisecond
	Patiently = 8 * time.Second
)

// Ask calls HQ as whoever is signed in.
func Ask[Request, Result any](d *Desk, limit time.Duration, call api.Call[Request, Result], request Request, then func(Result, error)) {
	hq := d.Outbox.Client().As(d.Session)
	reachable := d.Reachable()
	Background(d, func(ctx context.Context) (result Result, err error) {
		if !reachable && limit == Briefly {
			return result, client.ErrNotHQ
		}
		ctx, stop := context.WithTimeout(ctx, limit)
		defer stop()
		return client.Ask(ctx, hq, call, request)
	}, then)
}

// Connected reports whether HQ was answering a moment ago.
func (d *Desk) Connected() bool { return d.Outbox.Status().Connected() }

// Reachable reports whether it was also giving verdicts, which after a restore it does not for a while.
func (d *Desk) Reachable() bool { return d.Outbox.Status().Reachable() }

// IsManager reports whether a manager or the owner has signed in with a PIN.
// It only saves asking: HQ checks every right.
func (d *Desk) IsManager() bool {
	return d.Session.Secret != "" && d.Session.Staff.Role.AtLeast(api.Manager)
}

// IsOwner reports whether the owner has signed in with a PIN.
func (d *Desk) IsOwner() bool { return d.IsManager() && d.Session.Staff.Role == api.Owner }

// Here is the desk's branch, for a request.
func (d *Desk) Here() api.Where { return api.Where{Branch: d.Outbox.Enrolment().Branch} }

// Now is HQ's time, for a request.
func (d *Desk) Now() api.When { return api.When{At: new(d.Outbox.Now())} }

// Today is the business day.
func (d *Desk) Today() api.Day { return d.Outbox.Status().Today }
