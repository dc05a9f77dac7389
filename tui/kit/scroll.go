package kit

import tea "charm.land/bubbletea/v2"

// A Scroll is a screen to read, which may be longer than the terminal.
type Scroll struct {
	Base
	Body     func(*Page)
	Keys     func() []Action
	top, end int // the first line that is shown, and the furthest that it can go
}

// Read opens a scroll. It may have no keys of its own.
func (d *Desk) Read(body func(*Page), keys func() []Action) {
	d.Open(&Scroll{Base: Base{d}, Body: body, Keys: keys})
}

// Input implements [Screen].
func (s *Scroll) Input(key tea.KeyPressMsg) { s.top = max(0, min(s.top, s.end)+steps[key.String()]) }

// Actions implements [Screen].
func (s *Scroll) Actions() (actions []Action) {
	if s.Keys != nil {
		actions = s.Keys()
	}
	return append(actions, s.BackAction())
}

// Draw implements [Screen].
func (s *Scroll) Draw(p *Page) {
	const tall = 10_000
	whole := Page{Width: p.Width, Height: tall}
	s.Body(&whole)
	s.end = max(0, len(whole.Lines)-p.Room())
	lines := whole.Lines[min(s.top, s.end):]
	if len(lines) > p.Room() && p.Room() > 0 {
		lines = append(lines[:p.Room()-1], Quiet.Render(more+s.T("key.more")))
	}
	p.Lines = append(p.Lines, lines...)
}
