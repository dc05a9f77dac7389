package tui_test

import (
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/words"
)

func TestMain(m *testing.M) { Main(m) }

const (
	card  api.CardNumber = "0012345"
	today api.Day        = "2027-01-15"

	enter, esc, tab, space = tea.KeyEnter, tea.KeyEscape, tea.KeyTab, tea.KeySpace
	up, down, left, right  = tea.KeyUp, tea.KeyDown, tea.KeyLeft, tea.KeyRight
)

// A person is at the keyboard of a real desk, which has a real line to a real HQ.
type person struct {
	*tui.Root
	*Line
	hq       *Chain
	hands    Clock // times the keys
	messages chan tea.Msg
	bells    int
	quit     bool
}

// newDesk's chain has one member with 10 facials, the cashier amy and the manager meg.
func newDesk(t testing.TB, language words.Language) *person {
	c := New(t, SQLite(t), Shanghai)
	c.Member(card, "ten")
	c.Hire("amy", api.Cashier, "east")
	c.Hire("meg", api.Manager, "east", "west")
	p := &person{hq: c, Line: c.Line(), messages: make(chan tea.Msg, 1000)}
	p.hands.Set("2000-01-01T00:00:00Z")
	var err error
	p.Root, err = tui.Open(t.Context(), tui.Options{
		Dir: t.TempDir(), Settings: kit.Settings{Language: language}, Clock: p.hands.Now, Outbox: outbox.Options{Clock: c.Now},
	})
	Check(t, err)
	t.Cleanup(p.Close)
	p.run(p.Init())
	return p
}

// atTheCounter is a desk at which amy has signed in.
func atTheCounter(t *testing.T) *person {
	t.Parallel()
	p := newDesk(t, words.English)
	p.enrol()
	p.signIn(0)
	return p
}

func (p *person) enrol() {
	p.send(tea.PasteMsg{Content: p.Code("east") + "\n"})
	p.press(enter)
	p.see(p.T("sign_in.title"))
	p.sync()
}

// signIn is for the nth on the list.
func (p *person) signIn(nth int) {
	p.hq.Helper()
	p.choose(nth)
	p.say(string(PIN))
	p.see(p.T("home.title"))
}

func (p *person) switchToManager() {
	p.press(tea.KeyF7)
	p.signIn(1)
}

// sync waits until the desk's cache has all that HQ has.
func (p *person) sync() {
	p.hq.Pass(time.Second) // more than the desk's guess of HQ's time can shift by
	edition := Ask(p.hq, api.GetCatalogue, api.Nothing{}).Edition
	p.until("the cache is fresh", func() bool {
		fresh := p.Cache.AsOf() >= p.Outbox.Now() && p.Cache.Catalogue().Edition == edition
		if !fresh { // a pulse may have moved the desk's time on since the last refresh
			p.Cache.Wake()
		}
		return fresh
	})
}

func (p *person) cut() {
	p.Break(Cut)
	p.Outbox.SendNow()
	p.see(p.T("link.offline"))
}

func (p *person) mend() {
	p.Mend()
	p.Outbox.SendNow()
	p.see(p.T("link.online") + "   " + p.T("status.queued", "N", 0))
}

func (p *person) run(command tea.Cmd) {
	if command != nil {
		go func() { p.messages <- command() }()
	}
}

func (p *person) send(message tea.Msg) {
	switch message := message.(type) {
	case tea.BatchMsg:
		for _, command := range message {
			p.run(command)
		}
	case tea.RawMsg:
		p.bells++
	case tea.QuitMsg:
		p.quit = true
	default:
		_, command := p.Update(message)
		p.run(command)
		p.View()
	}
}

// readingTime is long enough to read any screen, a refusal included.
const readingTime = 1300 * time.Millisecond

// wait lets time pass while the desk runs. To move the hands' clock without it is a stall.
func (p *person) wait(span time.Duration) {
	const step = 50 * time.Millisecond
	for ; span > 0; span -= step {
		p.hands.Pass(min(span, step))
		_, command := p.Update(nil)
		p.run(command)
	}
}

// keyOf is a character as a terminal delivers it.
func keyOf(letter rune) tea.KeyPressMsg {
	switch {
	case letter == 0:
		return tea.KeyPressMsg{Code: space, Mod: tea.ModCtrl}
	case letter == '\n':
		return tea.KeyPressMsg{Code: 'j', Mod: tea.ModCtrl}
	case letter >= ' ' && letter < tea.KeyExtended && letter != tea.KeyBackspace:
		return tea.KeyPressMsg{Code: letter, Text: string(letter)}
	default:
		return tea.KeyPressMsg{Code: letter}
	}
}

// keys reads the screen, and then types.
func (p *person) keys(text string, pace time.Duration) {
	p.wait(readingTime)
	p.keysAtOnce(text, pace)
}

func (p *person) keysAtOnce(text string, pace time.Duration) {
	for _, letter := range text {
		p.send(keyOf(letter))
		p.wait(pace)
	}
}

func (p *person) press(keys ...rune) {
	for _, key := range keys {
		p.wait(readingTime)
		p.send(tea.KeyPressMsg{Code: key})
	}
}

// say types text as a person does, and then Enter.
func (p *person) say(text string) {
	p.keys(text+"\r", 120*time.Millisecond)
	p.wait(100 * time.Millisecond) // after two Enters the desk waits to see whether the key is held
}

func (p *person) choose(nth int) {
	for range nth {
		p.press(down)
	}
	p.press(enter)
}

// menu picks an action by its label.
func (p *person) menu(label string) {
	p.hq.Helper()
	p.press(tea.KeyF2)
	p.pick(label)
}

// pick goes down a list to a row, and presses Enter.
func (p *person) pick(label string) {
	p.hq.Helper()
	p.until("the cursor is on "+label, func() bool {
		there := strings.Contains(p.screen(), "> "+label)
		if !there {
			p.send(tea.KeyPressMsg{Code: down})
		}
		return there
	})
	p.press(enter)
}

// done waits for a confirmation that shows some texts, and goes on to the screen behind it.
func (p *person) done(texts ...string) {
	p.hq.Helper()
	p.see(append(texts, p.T("state.confirmed"))...)
	p.press(enter)
	p.answered()
}

func (p *person) answered() {
	p.until("HQ has answered", func() bool { return !strings.Contains(p.screen(), p.T("asking")) })
}

// approve is the manager's PIN on the cashier's screen.
func (p *person) approve() {
	p.hq.Helper()
	p.see(p.T("approve.title"))
	p.say(string(PIN))
}

func (p *person) holds(number api.CardNumber) api.Card {
	return Ask(p.hq, api.GetCard, api.CardQuery{Number: number})
}

// quiet waits until the screen has all that it asked for.
func (p *person) quiet() {
	p.until("nothing is on its way", func() bool { return !p.shows(p.T("asking")) && !p.shows(p.T("state.sending")) })
}

func (p *person) shows(texts ...string) bool {
	screen := p.screen()
	return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
}

func (p *person) lacks(texts ...string) {
	p.hq.Helper()
	for _, text := range texts {
		if strings.Contains(p.screen(), text) {
			p.hq.Errorf("the screen shows %s\n%s", text, p.screen())
		}
	}
}

// swipe sends a reader's burst, and waits until the desk has acted on it.
func (p *person) swipe(burst string) {
	p.keys(burst, 8*time.Millisecond)
	p.wait(50 * time.Millisecond) // the desk waits to see whether the burst goes on
	p.answered()
}

// redeem is the usual case: a swipe and one key.
func (p *person) redeem(number api.CardNumber, outcome string) {
	p.hq.Helper()
	p.swipe(string(number) + "\r")
	p.press(enter)
	p.see(outcome)
}

func (p *person) screen() string { return ansi.Strip(p.View().Content) }

func (p *person) until(what string, happened func() bool) {
	p.hq.Helper()
	for giveUp := time.After(30 * time.Second); !happened(); {
		select {
		case message := <-p.messages:
			p.send(message)
		case <-time.After(5 * time.Millisecond):
		case <-giveUp:
			p.hq.Fatalf("never happened: %s\n%s", what, p.screen())
		}
	}
}

func (p *person) see(texts ...string) {
	p.hq.Helper()
	for _, text := range texts {
		p.until("the screen shows "+text, func() bool { return strings.Contains(p.screen(), text) })
	}
}

func (p *person) topScreen() string { return reflect.TypeOf(p.Top()).String() }

// otherDesk enrols a desk that is never heard from again.
func (p *person) otherDesk(branch api.BranchCode) {
	box, err := outbox.Open(p.hq.TempDir(), outbox.Options{})
	Check(p.hq, err)
	Check(p.hq, errors.Join(box.Enrol(p.hq.Context(), p.hq.Code(branch)), box.Close()))
}

func (p *person) seeMatch(pattern string) {
	p.hq.Helper()
	wanted := regexp.MustCompile(pattern)
	p.until("the screen matches "+pattern, func() bool { return wanted.MatchString(p.screen()) })
}
