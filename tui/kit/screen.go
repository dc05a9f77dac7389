package kit

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/tui/reader"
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
		if !found {
			continue
		}
		for d.Top() != open {
			d.Back()
		}
		return screen, true
	}
	return screen, false
}

// Insist reopens a screen whenever it is closed, until [Desk.MarkRead] is called. It is
// for bad news that is recorded nowhere else, such as an entry that could not be saved.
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
