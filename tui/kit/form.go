package kit

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/tui/reader"
)

// A Form is a screen of fields. Enter goes to the next, and from the last submits.
type Form struct {
	Base
	Title  string
	Lines  []string
	Fields Fields
	Verb   string
	// Note says what the fields come to so far.
	Note func() string
	// Submit is called once every typed field is valid. It closes the form, or
	// calls Reject, now or after calling Wait.
	Submit func()

	problem string
	waiting bool
}

// NewForm makes a form, for the caller to give its Submit and open.
func (d *Desk) NewForm(title, verb string, fields ...*Field) *Form {
	return &Form{Base: Base{d}, Title: title, Verb: verb, Fields: Fields{All: withNested(fields)}}
}

// withNested puts the fields that a [Desk.Switch] controls after that switch.
func withNested(fields []*Field) (all []*Field) {
	for _, field := range fields {
		all = append(all, field)
		all = append(all, withNested(field.nested)...)
	}
	return all
}

// Fill opens a form of typed fields. It closes before then runs.
func (d *Desk) Fill(title string, lines []string, then func(), fields ...*Field) *Form {
	form := d.NewForm(title, d.T("key.confirm"), fields...)
	form.Lines = lines
	form.Submit = func() {
		d.Back()
		then()
	}
	d.Open(form)
	return form
}

// Check keeps the form's Submit from running while there is a problem between fields.
func (f *Form) Check(field *Field, problem func() string) {
	submit := f.Submit
	f.Submit = func() {
		if problem() != "" {
			f.Reject(field, problem())
		} else {
			submit()
		}
	}
}

// Reject shows a problem, and moves the focus to the field unless that is nil. It also ends a [Form.Wait].
func (f *Form) Reject(field *Field, problem string) {
	f.problem = problem
	f.waiting = false
	if field != nil {
		f.Fields.Focus = slices.Index(f.Fields.All, field)
	}
}

// Wait keeps the form from being submitted twice.
func (f *Form) Wait() {
	f.problem = ""
	f.waiting = true
}

// Start implements [Screen].
func (f *Form) Start() {
	f.store()
	if f.focused().hidden() {
		f.Fields.step(1)
	}
}

func (f *Form) focused() *Field { return f.Fields.All[f.Fields.Focus] }

// store updates every field's variable, and returns the first field that is wrong.
// It goes from the top, since a field may depend on those above it.
func (f *Form) store() (wrong *Field, problem string) {
	for _, field := range f.Fields.All {
		fieldProblem := field.store()
		if fieldProblem != "" && wrong == nil {
			wrong = field
			problem = fieldProblem
		}
	}
	return wrong, problem
}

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
	f.store()
}

// Swiped implements [Screen].
func (f *Form) Swiped(swipe reader.Swipe) bool {
	if !f.focused().TakesCard || swipe.Card == "" {
		return false
	}
	f.focused().Suggest(string(swipe.Card))
	f.store()
	// The focus moves on, or else whatever is typed next would replace the card.
	if next := f.next(); next >= 0 {
		f.Fields.Focus = next
	}
	return true
}

// next is the field that Enter leads to, or -1 if it submits.
func (f *Form) next() int {
	for i := f.Fields.Focus + 1; i < len(f.Fields.All); i++ {
		if field := f.Fields.All[i]; !field.hidden() && !field.aside {
			return i
		}
	}
	return -1
}

func (f *Form) enter() {
	wrong, problem := f.store()
	next := f.next()
	switch {
	case wrong == f.focused() && wrong.checklist != nil:
		f.Open(wrong.checklist)
	case wrong == f.focused(), wrong != nil && next < 0:
		f.Reject(wrong, problem)
	case next >= 0:
		f.problem = ""
		f.Fields.Focus = next
	default:
		f.submitUnlessDoubted(f.Fields.All)
	}
}

// submitUnlessDoubted submits the form, after a question about each of the fields that may hold a typing mistake.
func (f *Form) submitUnlessDoubted(fields []*Field) {
	for i, field := range fields {
		if field.doubt == nil || field.hidden() || field.suggested {
			continue
		}
		doubt := field.doubt()
		if doubt == "" {
			continue
		}
		retype := func() { f.Reject(field.Suggest(""), "") }
		f.Question(doubt, retype, func() { f.submitUnlessDoubted(fields[i+1:]) })
		return
	}
	f.Submit()
}

// Actions implements [Screen].
func (f *Form) Actions() (actions []Action) {
	if !f.waiting {
		actions = append(actions, f.enterAction())
	}
	field := f.focused()
	if field.checklist != nil {
		actions = append(actions, Harmless("space", f.T("key.choose"), func() { f.Open(field.checklist) }))
	} else if field.Choices != nil {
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

// enterAction is harmless while it only moves to the next field.
func (f *Form) enterAction() Action {
	if f.next() >= 0 {
		return Harmless("enter", f.T("key.next"), f.enter)
	}
	return Action{Key: "enter", Label: f.Verb, Do: f.enter}
}

// Draw implements [Screen].
func (f *Form) Draw(p *Page) {
	p.Title(f.Title)
	p.Line(f.Lines...)
	if len(f.Lines) > 0 {
		p.Gap()
	}
	p.Above(f.Fields.Draw, func(foot *Page) {
		foot.Gap()
		if f.Note != nil {
			foot.Text(Strong, f.Note())
		}
		foot.Warn(f.problem)
		if f.waiting {
			foot.Line(f.T("asking"))
		}
	})
}

// LeftRight is the help for the left and right keys.
func (d *Desk) LeftRight(label string) Action {
	return Action{Key: d.T("key.left_right"), Label: label}
}
