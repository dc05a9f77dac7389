package kit

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/tui/words"
)

// Fields are a column of fields, of which one may have the focus.
type Fields struct {
	All   []*Field
	Focus int // -1 for none
}

// Input moves the focus on Tab, and gives any other key to the field that has it.
func (f *Fields) Input(key tea.KeyPressMsg) {
	switch key.String() {
	case "tab":
		f.step(1)
	case "shift+tab":
		f.Focus = max(f.Focus, 0)
		f.step(-1)
	default:
		if f.Focus >= 0 {
			f.All[f.Focus].Input(key)
		}
	}
}

func (f *Fields) step(by int) {
	for range f.All {
		f.Focus = (f.Focus + by + len(f.All)) % len(f.All)
		if !f.All[f.Focus].hidden() {
			return
		}
	}
}

// Draw adds as many fields as fit, and puts the cursor in the one that has the focus.
func (f *Fields) Draw(p *Page) {
	var shown []*Field
	labels := 0
	focus := -1
	for i, field := range f.All {
		if i == f.Focus {
			focus = len(shown)
		}
		if !field.hidden() {
			shown = append(shown, field)
			labels = max(labels, Width(words.Plain(field.Label)))
		}
	}
	p.Takes = textKind(shown, focus)
	first, last := window(focus, len(shown), p.Room())
	for i := first; i < last; i++ {
		margin := "  "
		if (i == first && first > 0) || (i == last-1 && last < len(shown)) {
			margin = more
		}
		shown[i].draw(p, margin+Fit(shown[i].Label, min(labels, p.Width/2))+"  ", i == focus)
	}
}

// textKind expects a secret even while a choice beside it has the focus, since people type a PIN too early.
func textKind(shown []*Field, focus int) TextKind {
	if focus >= 0 && shown[focus].Choices == nil {
		if shown[focus].TakesCard {
			return Numbers
		}
		return shown[focus].kind
	}
	if slices.ContainsFunc(shown, func(field *Field) bool { return field.kind == Secrets }) {
		return Secrets
	}
	return Prose
}
