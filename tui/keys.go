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

// sift gives the reader every key that a reader could have sent.
func (r *Root) sift(key tea.KeyPressMsg) {
	if isModifier(key) {
		return
	}
	if isEscapeThenText(key) {
		r.sift(tea.KeyPressMsg{Code: tea.KeyEscape})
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
	case r.page().Takes == kit.Secrets:
		// A quick PIN looks like a swipe, and a swipe is shown and looked up.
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
	if event.Swipe != nil && r.page().Takes == kit.Secrets {
		return
	}
	r.deliver([]reader.Event{event})
	r.line = reader.Line{} // the terminal vouches that no reader typed this
}

func (r *Root) deliver(events []reader.Event) {
	for _, event := range events {
		switch {
		case event.Swipe != nil && event.EndedAt.IsZero():
			r.swipedWithoutEnter(*event.Swipe)
		case event.Swipe != nil:
			r.guard.Swiped(event.EndedAt)
			r.swiped(*event.Swipe)
		case event.Doubtful && r.page().Cursor == nil:
			// A burst where no text is taken can only be a reader's.
			r.swipedWithoutEnter(reader.Decode(event.Typed))
		default:
			r.typeIn(event)
		}
	}
}

// page is the top screen as drawn, to learn what text it takes. A window that is too small takes none.
func (r *Root) page() kit.Page {
	r.startTop()
	page := kit.Page{Width: minWidth, Height: minHeight}
	if !r.tooSmall() {
		r.Top().Draw(&page)
	}
	return page
}

func (r *Root) typeIn(event reader.Event) {
	for _, letter := range event.Typed {
		key := tea.KeyPressMsg{Code: letter, Text: string(letter)}
		endsLine := letter == '\r' || letter == '\t'
		switch {
		case endsLine && r.line.IsTrack():
			r.guard.Swiped(r.awake.Now())
			r.swiped(reader.Decode(r.line.Text()))
		case endsLine:
			r.press(tea.KeyPressMsg{Code: letter})
		case letter == ' ' && r.page().Cursor == nil:
			r.press(key)
		default:
			r.typeLetter(key, event)
		}
	}
}

func (r *Root) typeLetter(key tea.KeyPressMsg, of reader.Event) {
	if r.page().Cursor == nil {
		// This may be the next member's card, from a slow reader. It goes on into the first screen's search.
		counter.CloseMember(r.Desk)
	}
	page := r.page()
	if page.Takes != kit.Secrets {
		r.line.Add(key.Code, of, r.awake.Now())
	}
	if page.Cursor == nil {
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
	r.Notice = ""
	r.line = reader.Line{}
	r.askAnew()
	if r.tooSmall() {
		counter.CloseMember(r.Desk)
		return
	}
	taken := r.Top().Swiped(swipe)
	switch {
	case taken:
	case r.gate == open || swipe.Fault != "":
		counter.Swiped(r.Desk, swipe)
	case swipe.IsMagnetic() || r.KnowsCard(swipe.Card):
		r.heldSwipe = &swipe
		r.Notice = r.T("sign_in.card_waits")
	default:
		// It may be a PIN that was typed too early, which must never be shown or looked up.
		r.Notice = r.T("sign_in.first")
	}
}
