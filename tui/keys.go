package tui

// This file sorts what comes from the keyboard into swipes, text and presses.

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/tui/counter"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/reader"
)

// The keys that end a reader's burst. Its LF arrives as ctrl+j.
var endings = map[string]string{"enter": "\r", "ctrl+j": "\n", "tab": "\t"}

// isModifier reports a key that only goes with another, and so must not cut a
// reader's burst in two. Windows 10's console sends Shift as NUL, which arrives as ctrl+space.
func isModifier(key tea.KeyPressMsg) bool {
	switch key.Code {
	case tea.KeyCapsLock, tea.KeyNumLock:
		return true
	case tea.KeySpace:
		return key.Mod.Contains(tea.ModCtrl)
	default:
		return key.Code >= tea.KeyLeftShift && key.Code <= tea.KeyIsoLevel5Shift
	}
}

// isEscapeThenText reports Esc with a swipe close behind it, which a terminal joins into one key.
func isEscapeThenText(key tea.KeyPressMsg) bool {
	return key.Mod == tea.ModAlt && key.Code < tea.KeyExtended && key.Code > ' ' && key.Code != tea.KeyBackspace
}

// sortKey gives the reader every key that a reader could have sent.
func (r *Root) sortKey(key tea.KeyPressMsg) {
	if isModifier(key) {
		return
	}
	if isEscapeThenText(key) {
		r.sortKey(tea.KeyPressMsg{Code: tea.KeyEscape})
		key = tea.KeyPressMsg{Code: key.Code, Text: string(key.Code)}
	}
	if key.Text != "" {
		r.actOnWaiting() // it may open the screen that this text is for
	}
	text := key.Text + endings[key.String()]
	switch {
	case text == "", key.IsRepeat && key.Code == tea.KeyEnter:
		r.deliver(r.reader.Flush())
		r.press(key)
	case r.typing().kind == kit.Secrets:
		// The reader is bypassed. It would take a quickly typed PIN for a swipe, which would be shown and looked up.
		r.deliver(r.reader.Flush())
		r.typeIn(reader.Event{Typed: strings.ReplaceAll(text, "\n", "")})
	default:
		for _, letter := range text {
			r.deliver(r.reader.Key(letter, r.awake.Now()))
		}
	}
}

func (r *Root) paste(text string) {
	r.actOnWaiting()
	r.deliver(r.reader.Flush())
	event := reader.Pasted(text, r.awake.Now())
	if event.Swipe != nil && r.typing().kind == kit.Secrets {
		return
	}
	r.deliver([]reader.Event{event})
	r.line = reader.Line{} // the terminal says that this was pasted, so no reader typed it
}

func (r *Root) deliver(events []reader.Event) {
	for _, event := range events {
		switch {
		case event.Swipe != nil && event.EndedAt.IsZero():
			r.swipedWithoutEnter(*event.Swipe)
		case event.Swipe != nil:
			r.guard.Swiped(event.EndedAt)
			r.swiped(*event.Swipe)
		case event.Doubtful && !r.typing().accepted:
			// A burst where no text is taken can only be a reader's.
			r.swipedWithoutEnter(reader.Decode(event.Typed))
		default:
			r.typeIn(event)
		}
	}
}

// typing is what the top screen does with typed text.
type typing struct {
	accepted bool // a field has the cursor
	kind     kit.TextKind
}

// typing draws the top screen to find that out, so it should be called once for a key
// and its answer passed on. A window that is too small accepts no text.
func (r *Root) typing() typing {
	r.startTop()
	page := kit.Page{Width: minWidth, Height: minHeight}
	if !r.tooSmall() {
		r.Top().Draw(&page)
	}
	return typing{accepted: page.Cursor != nil, kind: page.Takes}
}

func (r *Root) typeIn(event reader.Event) {
	for _, letter := range event.Typed {
		endsLine := letter == '\r' || letter == '\t'
		switch {
		case endsLine && r.line.IsTrack():
			r.guard.Swiped(r.awake.Now())
			r.swiped(reader.Decode(r.line.Text()))
		case endsLine:
			r.press(tea.KeyPressMsg{Code: letter})
		default:
			r.typeLetter(tea.KeyPressMsg{Code: letter, Text: string(letter)}, event)
		}
	}
}

func (r *Root) typeLetter(key tea.KeyPressMsg, of reader.Event) {
	typing := r.typing()
	if !typing.accepted && key.Code == ' ' {
		r.press(key)
		return
	}
	if !typing.accepted {
		// This may be the next member's card, from a slow reader. It goes on into the first screen's search.
		before := r.Top()
		counter.MakeWay(r.Desk)
		if r.Top() != before {
			typing = r.typing()
		}
	}
	if typing.kind != kit.Secrets {
		r.line.Add(key.Code, of, r.awake.Now())
	}
	if !typing.accepted {
		r.guard.Owe(r.awake.Now())
		return
	}
	r.guard.Typed(r.awake.Now())
	r.obey(func() { r.Top().Input(key) })
}

func (r *Root) swipedWithoutEnter(swipe reader.Swipe) {
	r.guard.Owe(r.awake.Now())
	r.swiped(swipe)
}

func (r *Root) swiped(swipe reader.Swipe) {
	lostEnter := r.lostEnter
	r.lostEnter = false
	r.Notice = kit.When(lostEnter && counter.ShowsMember(r.Desk), r.T("ignored.not_charged"))
	r.line = reader.Line{}
	r.askAnew()
	if r.tooSmall() {
		counter.MakeWay(r.Desk)
		return
	}
	taken := r.Top().Swiped(swipe)
	if taken {
		return
	}
	_, atForm := r.Top().(*kit.Form)
	switch {
	case lostEnter && atForm && r.mayBePIN(swipe):
		// The cashier may be typing a PIN into the screen that the ignored Enter would have opened.
		r.Notice = r.T("ignored.not_yet")
	case r.gate == open || swipe.Fault != "":
		counter.Swiped(r.Desk, swipe)
	case r.mayBePIN(swipe):
		r.Notice = r.T("sign_in.first")
	default:
		r.heldSwipe = &swipe
		r.Notice = r.T("sign_in.card_waits")
	}
}

// mayBePIN reports a swipe that could be a PIN typed too early, which must never be shown or looked up.
func (r *Root) mayBePIN(swipe reader.Swipe) bool {
	return swipe.Fault == "" && !swipe.IsMagnetic() && !r.KnowsCard(swipe.Card)
}
