package tui

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/counter"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/manager"
	"example.com/punchcard/tui/owner"
	"example.com/punchcard/tui/reader"
)

// The keys that end a reader's burst. Its LF arrives as ctrl+j.
var endings = map[string]string{"enter": "\r", "ctrl+j": "\n", "tab": "\t"}

// sift gives the reader every key that a reader could have sent.
func (r *Root) sift(key tea.KeyPressMsg) {
	text := key.Text + endings[key.String()]
	if key.Mod == tea.ModAlt && key.Code < tea.KeyExtended && key.Code > ' ' && key.Code != tea.KeyBackspace { // Esc, then a swipe at once
		r.sift(tea.KeyPressMsg{Code: tea.KeyEscape})
		text = string(key.Code)
	}
	if text == "" {
		r.deliver(r.reader.Flush())
		r.press(key)
		return
	}
	idle := r.reader.Due().IsZero()
	for _, letter := range text {
		r.deliver(r.reader.Key(letter, r.Clock()))
	}
	if idle {
		r.awaitReader()
	}
}

// awaitReader looks often, because the next key may bring the reader's time forward.
func (r *Root) awaitReader() {
	if !r.reader.Due().IsZero() {
		r.After(reader.Poll, func() {
			r.deliver(r.reader.Tick(r.Clock()))
			r.awaitReader()
		})
	}
}

func (r *Root) deliver(events []reader.Event) {
	for _, event := range events {
		if event.Swipe != nil {
			r.swiped(*event.Swipe)
		}
		// Text where none is taken is a reader that is slow or has stalled, and its Enter is on the way.
		if strings.Trim(event.Typed, "\r\t ") != "" && !r.takesText() {
			if event.Doubtful {
				r.swiped(reader.Decode(event.Typed))
			}
			r.PauseFor(time.Second)
			continue
		}
		for _, letter := range event.Typed {
			if letter == '\r' || letter == '\t' {
				r.press(tea.KeyPressMsg{Code: letter})
			} else {
				r.press(tea.KeyPressMsg{Code: letter, Text: string(letter)})
			}
		}
	}
}

func (r *Root) takesText() bool {
	r.startTop()
	page := kit.Page{Width: minWidth, Height: minHeight}
	r.Top().Draw(&page)
	return page.Cursor != nil
}

func (r *Root) swiped(swipe reader.Swipe) {
	switch r.Notice = ""; {
	case r.Top().Swiped(swipe):
	case r.gate == open || swipe.Fault != "":
		counter.Swiped(r.Desk, swipe)
	default:
		r.heldSwipe, r.Notice = &swipe, r.T("sign_in.card_waits")
	}
}

func (r *Root) press(key tea.KeyPressMsg) {
	r.startTop()
	name := key.String()
	if name == "enter" && r.Paused() {
		return
	}
	if r.Notice = ""; r.Top() == r.menuShown && key.Code >= tea.KeyF3 && key.Code <= tea.KeyF9 {
		r.Back() // the menu shows these keys, so they work there
	}
	for _, action := range append(r.Top().Actions(), r.everywhere()...) {
		if action.Key == name && action.Do != nil {
			action.Do()
			return
		}
	}
	r.Top().Input(key)
}

// everywhere is the actions that every screen has. Esc opens the menu where it
// has nothing else to do, for keyboards without function keys.
func (r *Root) everywhere() []kit.Action {
	actions := []kit.Action{{Key: "f2", Label: r.T("key.menu"), Do: r.menu}, {Key: "ctrl+o", Do: r.menu}, {Key: "esc", Do: r.menu}}
	if r.options.Keys != nil {
		actions = append(actions, r.options.Keys(r.Words)...)
	}
	return append(actions,
		kit.Action{Key: "f9", Label: r.T("key.language"), Do: func() {
			r.Settings.Language = r.Settings.Language.Other()
			r.SaveSettings()
		}},
		kit.Action{Label: r.T("key.quit"), Do: func() { r.Run(tea.Quit) }},
		kit.Action{Key: "ctrl+c", Do: func() { r.Run(tea.Quit) }})
}

func (r *Root) homeActions() []kit.Action {
	actions := []kit.Action{{Key: "f6", Label: r.T("day.title"), Do: func() { manager.Day(r.Desk) }}}
	if r.Session.Staff.Code != "" {
		actions = append(actions, kit.Action{Key: "f7", Label: r.T("sign_in.switch"), Do: func() { r.Session = api.Session{} }})
	}
	actions = append(actions, kit.Action{Label: r.T("review.title"), Do: func() { manager.Reviews(r.Desk, r.Here().Branch) }},
		kit.Action{Label: r.T("reports.title"), Do: func() { manager.Reports(r.Desk) }})
	if r.IsManager() && len(r.Cache.Catalogue().Goods) > 0 {
		actions = append(actions, kit.Action{Label: r.T("stock.title"), Do: func() { manager.Stock(r.Desk) }})
	}
	if r.IsOwner() {
		actions = append(actions, kit.Action{Label: r.T("owner.title"), Do: func() { owner.Open(r.Desk) }})
	}
	return append(actions, kit.Action{Label: r.T("enrol.again"), Do: func() { r.Open(counter.NewEnrol(r.Desk)) }})
}

// menu lists all that a function key does here, and what has no key.
func (r *Root) menu() {
	if r.Top() == r.menuShown {
		r.Back()
		return
	}
	var options []kit.Option
	for _, action := range append(r.Top().Actions(), r.everywhere()[1:]...) {
		if action.Do != nil && action.Label != "" && (action.Key == "" || action.Key == "tab" || strings.HasPrefix(action.Key, "f")) {
			options = append(options, kit.Option{Cells: []string{action.Label, keyName(action.Key)}, Do: action.Do})
		}
	}
	r.Choose(r.T("key.menu"), nil, options...)
	r.menuShown = r.Top()
}

func keyName(key string) string {
	if key == "" || key[0] < 'a' || key[0] > 'z' {
		return key
	}
	return strings.ToUpper(key[:1]) + key[1:]
}
