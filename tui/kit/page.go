package kit

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"example.com/punchcard/tui/words"
)

// The theme keeps the terminal's own colours for text, so it reads on light and
// dark alike. It draws no lines or arrows, which are two cells wide on some
// Chinese consoles.
var (
	Ordinary = lipgloss.NewStyle()
	Strong   = Ordinary.Bold(true)
	Quiet    = Ordinary.Faint(true)
	Inverse  = Ordinary.Reverse(true)
	Good     = Strong.Foreground(lipgloss.Color("231")).Background(lipgloss.Color("28"))
	Bad      = Strong.Foreground(lipgloss.Color("231")).Background(lipgloss.Color("160"))
	Unsure   = Ordinary.Foreground(lipgloss.Color("16")).Background(lipgloss.Color("220"))
)

// A Page is the space that a screen draws in. It takes only plain text, so no
// name can bring an escape sequence with it.
type Page struct {
	Width, Height int
	Lines         []string
	Cursor        *tea.Cursor // nil unless the screen takes text
	Takes         TextKind
}

// A TextKind is what a screen expects to be typed, which decides how text is told from a swipe.
type TextKind int

const (
	// Prose is free text, in which a long number may be a slow reader's.
	Prose TextKind = iota
	// Numbers are expected to be long: an amount, a date, a phone or a card.
	Numbers
	// Secrets are never taken for a swipe, however quickly they are typed.
	Secrets
)

// Room is how many lines are left.
func (p *Page) Room() int { return p.Height - len(p.Lines) }

// Text adds text, wrapped. Empty text adds nothing.
func (p *Page) Text(style lipgloss.Style, text string) {
	if text == "" {
		return
	}
	for line := range strings.SplitSeq(ansi.Wrap(words.Plain(text), p.Width, ""), "\n") {
		p.Lines = append(p.Lines, style.Render(line))
	}
}

// Line adds ordinary lines.
func (p *Page) Line(texts ...string) {
	for _, text := range texts {
		p.Text(Ordinary, text)
	}
}

// Title adds a heading and a gap.
func (p *Page) Title(text string) {
	p.Text(Strong, text)
	p.Gap()
}

// Warn adds a warning, if there is one.
func (p *Page) Warn(text string) {
	if text != "" {
		p.Text(Unsure, "! "+text)
	}
}

// Gap adds an empty line.
func (p *Page) Gap() { p.Lines = append(p.Lines, "") }

// Above draws a body and then a foot. The body gets only the room that the foot does not need.
func (p *Page) Above(body, foot func(*Page)) {
	below := Page{Width: p.Width}
	foot(&below)
	p.Height -= len(below.Lines)
	body(p)
	p.Height += len(below.Lines)
	p.Lines = append(p.Lines, below.Lines...)
}

// When is the text if the condition holds, and otherwise empty, which takes no room.
func When(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

// Right pads a figure so that a column of them lines up.
func Right(figure string) string { return strings.Repeat(" ", max(0, 9-Width(figure))) + figure }

// Fit cuts or pads text to a width in cells.
func Fit(text string, width int) string {
	text = ansi.Truncate(words.Plain(text), width, "~")
	return text + strings.Repeat(" ", max(0, width-Width(text)))
}

// Width is the one measure of text, in cells.
func Width(text string) int { return ansi.StringWidth(text) }

// Join puts the parts that are not empty on one line.
func Join(parts ...string) string { return strings.Join(Filled(parts...), "   ") }

// Filled is the parts that are not empty.
func Filled(parts ...string) []string {
	return Where(parts, func(part string) bool { return part != "" })
}
