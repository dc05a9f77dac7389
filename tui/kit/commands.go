package kit

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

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

// Complain shows a notice and rings the bell.
func (d *Desk) Complain(notice string) {
	d.Notice = notice
	d.Bell()
}

// Background does work off the UI loop, and hands its result back on it.
func Background[Result any](d *Desk, work func(context.Context) (Result, error), then func(Result, error)) {
	d.Run(func() tea.Msg {
		result, err := work(d.Context)
		return Then(func() { then(result, err) })
	})
}

// Attempt is [Background] for work that has no result.
func Attempt(d *Desk, work func(context.Context) error, then func(error)) {
	d.Run(func() tea.Msg {
		err := work(d.Context)
		return Then(func() { then(err) })
	})
}

// Lookup is [Background] for work that cannot fail, such as reading the cache.
func Lookup[Result any](d *Desk, work func() Result, then func(Result)) {
	d.Run(func() tea.Msg {
		result := work()
		return Then(func() { then(result) })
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
