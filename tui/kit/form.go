package kit

import (
	"slices"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/tui/reader"
	"example.com/punchcard/tui/words"
)

// A Field takes text, or one of some choices.
type Field struct {
	Label     string
	Choices   []string
	Chosen    int
	TakesCard bool // while it has the focus, a swipe fills it
	input     textinput.Model
	suggested bool // the first key replaces the text
}

// Text makes a field for up to limit characters.
func Text(label string, limit int) *Field {
	f := &Field{Label: label, input: textinput.New()}
	f.input.Prompt, f.input.CharLimit = "", limit
	f.input.SetStyles(textinput.Styles{Cursor: textinput.CursorStyle{Blink: true}})
	f.input.SetVirtualCursor(false) // an input method's window follows the real one
	f.input.Focus()
	return f
}

// Secret makes a field that shows stars.
func Secret(label string, limit int) *Field {
	f := Text(label, limit)
	f.input.EchoMode = textinput.EchoPassword
	return f
}

// Suggest fills the field with text that typing will replace.
func (f *Field) Suggest(text string) *Field {
	f.input.SetValue(text)
	f.input.CursorEnd()
	f.suggested = true
	return f
}

// Value is the field's text, tidied.
func (f *Field) Value() string { return words.Typed(f.input.Value()) }

// Input takes a key.
func (f *Field) Input(key tea.KeyPressMsg) {
	if f.Choices != nil {
		f.Chosen = (f.Chosen + len(f.Choices) + map[string]int{"left": -1, "right": 1, "space": 1}[key.String()]) % len(f.Choices)
		return
	}
	if f.suggested && key.Text != "" {
		f.input.Reset()
	}
	f.suggested = false
	f.input, _ = f.input.Update(key)
}

// Fields are a column of fields, of which one may have the focus.
type Fields struct {
	All   []*Field
	Focus int // -1 for none
}

// Input moves the focus on Tab, and gives any other key to the field that has it.
func (f *Fields) Input(key tea.KeyPressMsg) {
	switch key.String() {
	case "tab":
		f.Focus = (f.Focus + 1) % len(f.All)
	case "shift+tab":
		f.Focus = (max(f.Focus, 0) + len(f.All) - 1) % len(f.All)
	default:
		if f.Focus >= 0 {
			f.All[f.Focus].Input(key)
		}
	}
}

// Draw adds the fields, and puts the cursor in the one that has the focus.
func (f *Fields) Draw(p *Page) {
	labels := 0
	for _, field := range f.All {
		labels = max(labels, Width(field.Label))
	}
	for i, field := range f.All {
		style, label := Ordinary, "  "+Fit(field.Label, labels)+"  "
		if i == f.Focus {
			style = Strong
		}
		room := max(4, min(p.Width-Width(label)-3, 44))
		if field.Choices != nil {
			choice := "< " + Fit(field.Choices[field.Chosen], min(room-2, Width(words.Plain(field.Choices[field.Chosen])))) + " >"
			p.Lines = append(p.Lines, style.Render(label)+Ordinary.Reverse(i == f.Focus).Render(choice))
			continue
		}
		field.input.SetWidth(min(room, 2*field.input.CharLimit))
		field.input.SetCursor(field.input.Position()) // scrolls it for the width
		if i == f.Focus {
			p.Cursor = field.input.Cursor()
			p.Cursor.X, p.Cursor.Y = p.Cursor.X+Width(label)+1, len(p.Lines)
		}
		p.Lines = append(p.Lines, style.Render(label)+"["+field.input.View()+"]")
	}
}

// A Form is a screen of fields. Enter goes to the next, and from the last submits.
type Form struct {
	Base
	Title  string
	Lines  []string
	Fields Fields
	Verb   string
	// Submit closes the form, or calls Reject, now or after calling Wait.
	Submit func()

	problem string
	waiting bool
}

// NewForm makes a form, for the caller to give its Submit and open.
func (d *Desk) NewForm(title, verb string, fields ...*Field) *Form {
	return &Form{Base: Base{d}, Title: title, Verb: verb, Fields: Fields{All: fields}}
}

// Reject says what is wrong, and in which field.
func (f *Form) Reject(field *Field, problem string) {
	f.problem, f.waiting, f.Fields.Focus = problem, false, max(0, slices.Index(f.Fields.All, field))
}

// Wait keeps the form from being submitted twice.
func (f *Form) Wait() { f.problem, f.waiting = "", true }

// Input implements [Screen].
func (f *Form) Input(key tea.KeyPressMsg) {
	if f.waiting {
		return
	}
	switch key.String() {
	case "down":
		key = tea.KeyPressMsg{Code: tea.KeyTab}
	case "up":
		key = tea.KeyPressMsg{Code: tea.KeyTab, Mod: tea.ModShift}
	}
	f.Fields.Input(key)
}

// Swiped implements [Screen].
func (f *Form) Swiped(swipe reader.Swipe) bool {
	field := f.Fields.All[f.Fields.Focus]
	if field.TakesCard && swipe.Card != "" {
		field.Suggest(string(swipe.Card))
	}
	return field.TakesCard && swipe.Card != ""
}

// Actions implements [Screen].
func (f *Form) Actions() (actions []Action) {
	switch {
	case f.waiting:
	case f.Fields.Focus < len(f.Fields.All)-1:
		actions = append(actions, Action{"enter", f.T("key.next"), func() { f.Fields.Focus++ }})
	default:
		actions = append(actions, Action{"enter", f.Verb, f.Submit})
	}
	if f.Fields.All[f.Fields.Focus].Choices != nil {
		actions = append(actions, f.LeftRight(f.T("key.change")))
	}
	if len(f.Fields.All) > 1 {
		actions = append(actions, f.UpDown())
	}
	if f.AtHome() {
		return actions
	}
	return append(actions, f.BackAction())
}

// Draw implements [Screen].
func (f *Form) Draw(p *Page) {
	p.Title(f.Title)
	if p.Line(f.Lines...); len(f.Lines) > 0 {
		p.Gap()
	}
	f.Fields.Draw(p)
	p.Gap()
	if p.Warn(f.problem); f.waiting {
		p.Line(f.T("asking"))
	}
}

// LeftRight is the help for the left and right keys.
func (d *Desk) LeftRight(label string) Action {
	return Action{Key: d.T("key.left_right"), Label: label}
}
