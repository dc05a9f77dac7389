package tui

// This file is the only way from a key to an action, so that every screen is guarded alike.

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/tui/counter"
	"example.com/punchcard/tui/intent"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/reader"
)

// A question is what a press would be the answer to. When it changes, the cashier needs time to read again.
type question struct {
	screen        kit.Screen
	actions       string // those that are guarded
	width, height int
}

// A waitingPress is an action that is held back until its key is known not to be repeating.
type waitingPress struct {
	key string
	do  func()
}

func (r *Root) press(key tea.KeyPressMsg) {
	press := intent.Press{Key: key.String(), IsRepeat: key.IsRepeat}
	if press.Key != r.waiting.key {
		r.actOnWaiting()
	}
	r.startTop()
	r.watchQuestion()
	action, bound := r.actionFor(press.Key)
	if press.Key == intent.Enter && bound {
		action, press.AfterCard = r.checkLineForCard(action)
	}
	textWasDropped := press.Key == intent.Enter && r.line.Text() != "" && !r.typing().accepted
	r.endLine(press.Key)
	press.Care = action.Care
	verdict := r.guard.Judge(press, r.awake.Now())
	switch {
	case textWasDropped && verdict == intent.FromReader:
		r.Notice = r.T("ignored.not_read")
	case bound:
		r.follow(verdict, press, action)
	case !r.tooSmall():
		r.pressUnbound(key, verdict)
	}
}

// pressUnbound gives the top screen a key that is no action's.
func (r *Root) pressUnbound(key tea.KeyPressMsg, verdict intent.Verdict) {
	if key.String() == intent.Enter && counter.ShowsMember(r.Desk) {
		// HQ has not answered yet, or no service is chosen. Either way the cashier may think that this charged.
		if verdict != intent.Repeated && verdict != intent.FromReader {
			r.Notice = r.T("ignored.no_service")
			r.lostEnter = true
		}
		return
	}
	r.obey(func() { r.Top().Input(key) })
}

func (r *Root) actionFor(key string) (kit.Action, bool) {
	actions := append(r.Top().Actions(), r.globalActions()...)
	if r.tooSmall() {
		actions = []kit.Action{r.quitKey()}
	}
	at := slices.IndexFunc(actions, func(action kit.Action) bool { return action.Key == key && action.Do != nil })
	if at < 0 {
		return kit.Action{}, false
	}
	return actions[at], true
}

// checkLineForCard looks at the text before an Enter that would commit, since a slow
// reader may have typed both. A member's card number turns the action into a
// question. For what only looks like a card number, a second Enter will do.
func (r *Root) checkLineForCard(enter kit.Action) (action kit.Action, afterCard bool) {
	if enter.Care == intent.Harmless || r.line.Text() == "" || r.typing().kind != kit.Prose {
		return enter, false
	}
	doubt := r.CardDoubt(r.line.Text())
	if doubt == "" {
		return enter, r.line.MayBeCard()
	}
	return kit.Harmless(enter.Key, enter.Label, func() { r.Question(doubt, nil, enter.Do) }), false
}

// endLine forgets the text that was typed before a key, unless the key is a Tab after free text.
// A slow reader may end a card with Tab, and the Enter that a cashier then presses must still be checked.
func (r *Root) endLine(key string) {
	if key == "tab" && r.typing().kind == kit.Prose {
		r.line.Close()
	} else {
		r.line = reader.Line{}
	}
}

func (r *Root) follow(verdict intent.Verdict, press intent.Press, action kit.Action) {
	switch verdict {
	case intent.Act:
		r.obey(action.Do)
	case intent.Wait:
		r.waiting = waitingPress{key: press.Key, do: action.Do}
	case intent.Repeated:
		r.dropWaiting("ignored.held")
	case intent.TooSoon:
		r.Notice = r.T("ignored.too_soon", "Key", keyName(press.Key))
		r.lostEnter = press.Key == intent.Enter
	case intent.FromReader:
		r.Notice = r.T("ignored.reader")
		if press.AfterCard {
			r.Notice = r.T("ignored.after_card")
			r.lostEnter = true
		}
	}
}

// obey does what a person's key asks. If that only changes the same screen, as by choosing
// a row or moving to the next field, it is not a new question and gets no time for reading.
func (r *Root) obey(do func()) {
	r.watchQuestion()
	r.Notice = ""
	r.lostEnter = false
	do()
	if r.Top() == r.asked.screen {
		r.asked = r.question()
	}
}

func (r *Root) actOnWaiting() {
	if r.waiting.do == nil {
		return
	}
	r.watchQuestion() // which drops a press that answered another question
	waiting := r.waiting
	r.waiting = waitingPress{}
	if waiting.do != nil {
		r.obey(waiting.do)
	}
}

// dropWaiting discards the waiting press, if there is one. It shows the message with the id why, because the press may have been meant.
func (r *Root) dropWaiting(why string) {
	if r.waiting.do != nil {
		r.Notice = r.T(why, "Key", keyName(r.waiting.key))
	}
	r.waiting = waitingPress{}
}

func (r *Root) question() question {
	var actions strings.Builder
	for _, action := range r.Top().Actions() {
		if action.Do != nil && action.Care != intent.Harmless {
			fmt.Fprintln(&actions, action.Key, action.Label, action.Care)
		}
	}
	return question{screen: r.Top(), actions: actions.String(), width: r.width, height: r.height}
}

// watchQuestion tells the guard if the screen has started to ask something else.
func (r *Root) watchQuestion() {
	current := r.question()
	if current != r.asked {
		r.asked = current
		r.askAnew()
	}
}

func (r *Root) askAnew() {
	r.guard.Shown(r.awake.Now())
	r.awake.Wind()
	r.dropWaiting("ignored.too_soon")
}

// catchUp does what was waiting only for time to pass.
func (r *Root) catchUp() {
	r.awake.Advance(r.Clock())
	if r.guard.WasLetGo(r.awake.Now()) {
		r.actOnWaiting()
	}
	r.deliver(r.reader.Tick(r.awake.Now()))
}

// scheduleBeat wakes the loop often while keys are being timed. That is also how a stall is noticed.
func (r *Root) scheduleBeat() {
	if r.beating || !r.awake.Running() {
		return
	}
	r.beating = true
	r.After(intent.Beat, func() { r.beating = false })
}
