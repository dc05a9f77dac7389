package kit

import (
	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/tui/intent"
)

// An Option is one answer in a [Dialog].
type Option struct {
	Cells []string
	Do    func()
	Care  intent.Care
	Key   string // a function key that chooses it too, if any

	declines bool
}

// Answer is an option with one cell.
func Answer(label string, do func()) Option { return Option{Cells: []string{label}, Do: do} }

// Decline is an answer that takes nothing, though it has something to do.
func Decline(label string, do func()) Option {
	return Option{Cells: []string{label}, Do: do, declines: true}
}

func (o Option) takesNothing() bool { return o.Do == nil || o.declines || o.Care == intent.Harmless }

// A Dialog asks for one of some options.
type Dialog struct {
	Base
	title   string
	lines   []string
	options []Option
	list    List
}

// Choose opens a dialog. It closes before the chosen option runs. It starts on
// the first option only if that takes nothing, so a stray Enter cannot commit.
func (d *Desk) Choose(title string, lines []string, options ...Option) {
	dialog := &Dialog{Base: Base{d}, title: title, lines: lines, options: options}
	if len(options) > 0 && !options[0].takesNothing() {
		dialog.list.At = -1
	}
	d.Open(dialog)
}

// Browse opens a dialog whose options are all harmless: none takes anything until a later screen is confirmed.
func (d *Desk) Browse(title string, lines []string, options ...Option) {
	d.Choose(title, lines, Each(options, func(option Option) Option {
		option.Care = intent.Harmless
		return option
	})...)
}

// Input implements [Screen].
func (g *Dialog) Input(key tea.KeyPressMsg) { g.list.Move(key, len(g.options)) }

// Actions implements [Screen].
func (g *Dialog) Actions() []Action {
	actions := []Action{g.UpDown()}
	if option, chosen := Chosen(g.list, g.options); chosen {
		actions = append(actions, g.choosing(option, "enter", g.T("key.choose")))
	}
	for _, option := range g.options {
		if option.Key != "" {
			actions = append(actions, g.choosing(option, option.Key, ""))
		}
	}
	return append(actions, g.BackAction())
}

func (g *Dialog) choosing(option Option, key, label string) Action {
	return Action{Key: key, Label: label, Care: option.Care, Do: func() {
		g.Back()
		if option.Do != nil {
			option.Do()
		}
	}}
}

// Draw implements [Screen].
func (g *Dialog) Draw(p *Page) {
	p.Title(g.title)
	p.Line(g.lines...)
	if len(g.lines) > 0 {
		p.Gap()
	}
	if g.list.At < 0 {
		p.Line(g.T("choice.with_arrows"))
	}
	Table(p, g.list, p.Room(), nil, g.options, func(o Option) []string { return o.Cells })
}
