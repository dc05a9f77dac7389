package kit

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/words"
)

// A Field takes text, or one of some choices.
type Field struct {
	Label     string
	Choices   []string
	Chosen    int
	TakesCard bool // while it has the focus, a swipe fills it
	kind      TextKind
	input     textinput.Model
	suggested bool // the first key replaces the text

	// A typed field keeps a variable up to date: see typed.go.
	read  func() (problem string)
	clear func()
	doubt func() string
	usual api.Money

	optional, aside bool
	shown           func() bool
	follow          func() string
	nested          []*Field
	checklist       *checklist
}

// Text makes a field for up to limit characters.
func Text(label string, limit int) *Field {
	f := &Field{Label: label, input: textinput.New()}
	f.input.Prompt = ""
	f.input.CharLimit = limit
	f.input.SetStyles(textinput.Styles{Cursor: textinput.CursorStyle{Blink: true}})
	f.input.SetVirtualCursor(false) // an input method puts its window at the terminal's real cursor
	f.input.Focus()
	return f
}

// Secret makes a field that shows stars.
func Secret(label string, limit int) *Field {
	f := Text(label, limit)
	f.kind = Secrets
	f.input.EchoMode = textinput.EchoPassword
	return f
}

// Numeric says that a long number is expected here, and is no sign of a slow reader.
func (f *Field) Numeric() *Field {
	f.kind = Numbers
	return f
}

// Doubt has the form ask before it submits what was typed here, if why gives a
// reason. It replaces the field's own doubts.
func (f *Field) Doubt(why func() string) *Field {
	f.doubt = why
	return f
}

// Usually says what amount to expect in a money field, where that is more than any one price.
func (f *Field) Usually(amount api.Money) *Field {
	f.usual = amount
	return f
}

// Suggest fills the field with text that typing will replace.
func (f *Field) Suggest(text string) *Field {
	f.input.SetValue(text)
	f.input.CursorEnd()
	f.suggested = true
	return f
}

// Follow keeps the suggestion in step with the fields above, until someone types here.
func (f *Field) Follow(suggestion func() string) *Field {
	f.follow = suggestion
	f.suggested = true
	return f
}

// Optional lets the field stay empty. Use a [Desk.Switch] for a limit, so that "no limit" is never chosen by accident.
func (f *Field) Optional() *Field {
	f.optional = true
	return f
}

// Aside is for what is seldom changed: Enter passes over it, and Down reaches it.
func (f *Field) Aside() *Field {
	f.aside = true
	return f
}

// If shows the field only while a condition holds. A hidden field's variable is zero.
func (f *Field) If(holds func() bool) *Field {
	before := f.shown
	f.shown = func() bool { return holds() && (before == nil || before()) }
	for _, field := range f.nested {
		field.If(holds)
	}
	return f
}

// Only is [Field.If] for a condition that does not change while the form is open.
func (f *Field) Only(shown bool) *Field { return f.If(func() bool { return shown }) }

func (f *Field) hidden() bool { return f.shown != nil && !f.shown() }

// Value is the field's text, tidied.
func (f *Field) Value() string { return words.Typed(f.input.Value()) }

// store updates the field's variable.
func (f *Field) store() (problem string) {
	if f.follow != nil && f.suggested {
		f.Suggest(f.follow())
	}
	if f.read == nil { // the field has no variable
		return ""
	}
	if f.hidden() {
		f.clear()
		return ""
	}
	return f.read()
}

// Input takes a key.
func (f *Field) Input(key tea.KeyPressMsg) {
	if f.Choices != nil {
		step := Sideways(key)
		if key.String() == "space" {
			step = 1
		}
		f.Chosen = (f.Chosen + step + len(f.Choices)) % len(f.Choices)
		return
	}
	if f.suggested && key.Text != "" {
		f.input.Reset()
	}
	f.suggested = false
	f.input, _ = f.input.Update(key)
}

func (f *Field) draw(p *Page, label string, focused bool) {
	style := Ordinary.Bold(focused)
	room := max(4, min(p.Width-Width(label)-3, 44))
	if f.Choices != nil {
		choice := "< " + Fit(f.Choices[f.Chosen], min(room-2, Width(words.Plain(f.Choices[f.Chosen])))) + " >"
		p.Lines = append(p.Lines, style.Render(label)+Ordinary.Reverse(focused).Render(choice))
		return
	}
	f.input.SetWidth(min(room, 2*f.input.CharLimit))
	f.input.SetCursor(f.input.Position()) // scrolls it for the width
	if focused {
		p.Cursor = f.input.Cursor()
		p.Cursor.X += Width(label) + 1
		p.Cursor.Y = len(p.Lines)
	}
	p.Lines = append(p.Lines, style.Render(label)+"["+f.input.View()+"]")
}
