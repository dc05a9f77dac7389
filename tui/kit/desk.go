// Package kit is what screens are made of: the desk that they share, a page to
// draw on, and lists, dialogs and forms.
package kit

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/outbox/cache"
	"example.com/punchcard/tui/words"
)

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

// Connected reports whether HQ was answering a moment ago.
func (d *Desk) Connected() bool { return d.Outbox.Status().Connected() }

// Reachable reports whether HQ was answering and giving verdicts. For a while after a restore it answers but gives none.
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
