package tui_test

// This file makes up what a clumsy cashier and a bad reader send. It knows nothing of how the desk judges keys.

import (
	"fmt"
	"math/rand/v2"
	"time"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
)

// A stroke is one thing that the terminal sends, at a time since its gesture began.
type stroke struct {
	at      time.Duration
	message tea.Msg
}

// A gesture is some strokes, and their story for a failure's report.
type gesture struct {
	story   string
	strokes []stroke
}

func (g *gesture) end() time.Duration {
	if len(g.strokes) == 0 {
		return 0
	}
	return g.strokes[len(g.strokes)-1].at
}

func (g *gesture) add(pause time.Duration, message tea.Msg) {
	g.strokes = append(g.strokes, stroke{at: g.end() + pause, message: message})
}

func (g *gesture) addText(text string, pace time.Duration) {
	for _, letter := range text {
		g.add(pace, keyOf(letter))
	}
}

func (g *gesture) tell(format string, values ...any) { g.story += fmt.Sprintf(format, values...) }

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

// millis is a time between two numbers of milliseconds.
func (d dice) millis(least, most int) time.Duration {
	return time.Duration(least+d.IntN(most-least+1)) * ms
}

func oneOf[Thing any](d dice, things ...Thing) Thing { return things[d.IntN(len(things))] }

// clumsyPress is one press that is meant, and may be followed by more that are not.
// Two things are left out, because no terminal can tell them from a brisk cashier's
// two presses: a key that repeats exactly once, and a double press that stays on one screen.
func (d dice) clumsyPress(key rune, leavesScreen bool) gesture {
	var g gesture
	g.tell("press %s", keyOf(key))
	g.add(0, keyOf(key))
	switch way := d.IntN(5); {
	case way == 0:
		g.add(d.millis(10, 90), keyOf(key))
		g.tell(", which bounces after %v", g.end())
	case way == 1 && leavesScreen:
		g.add(d.millis(100, 500), keyOf(key))
		g.tell(", and again after %v", g.end())
	case way <= 3:
		g.add(d.millis(250, 1000), keyOf(key))
		g.tell(", which repeats from %v", g.end())
		pace := d.millis(30, 90)
		for range 1 + d.IntN(25) {
			g.add(pace, keyOf(key))
		}
		g.tell(" every %v until %v", pace, g.end())
	}
	return g
}

// badSwipe has no key of a person's in it.
func (d dice) badSwipe(number api.CardNumber) gesture {
	var g gesture
	burst := fmt.Sprintf(oneOf(d, "%s", "%s", ";%s?", ";%s\x00?", "%%E?\r;%s?", "%%%s^LI?", ";E?%.0s"), number)
	pace := oneOf(d, d.millis(0, 16), d.millis(0, 16), d.millis(50, 400))
	g.addText(burst, pace)
	late := oneOf(d, pace, d.millis(250, 900), d.millis(900, 3000))
	ending := oneOf(d, "\r", "\r", "\r\n")
	g.add(late, keyOf(enter))
	g.addText(ending[1:], readerPace)
	g.tell("a reader sends %q at %v a key, and %q after %v", burst, pace, ending, late)
	if d.oneIn(2) {
		second := d.millis(0, 490)
		g.add(second, keyOf(enter))
		g.tell(", and Enter again after %v", second)
	}
	return g
}

// typeAhead is an Enter that is pressed before anyone could have checked the name.
func (d dice) typeAhead(number api.CardNumber) gesture {
	var g gesture
	g.addText(string(number)+"\r", readerPace)
	early := d.millis(0, 280)
	g.add(early, keyOf(enter))
	g.tell("swipe %s, and Enter after only %v", number, early)
	return g
}

// blindWork is done at a window that shows nothing, and ends just as it is made larger.
func (d dice) blindWork(number api.CardNumber) gesture {
	var g gesture
	g.tell("in a tiny window")
	g.add(0, oneOf(d, tea.WindowSizeMsg{Width: 50, Height: 24}, tea.WindowSizeMsg{Width: 80, Height: 10}))
	if d.oneIn(2) {
		g.tell(", swipe %s", number)
		g.addText(string(number)+"\r", readerPace)
	}
	key := oneOf(d, enter, enter, esc, tea.KeyF3)
	g.tell(", press %s; enlarge it, and Enter at once", keyOf(key))
	g.add(d.millis(700, 1500), keyOf(key))
	g.add(d.millis(100, 1500), tea.WindowSizeMsg{Width: 80 + d.IntN(40), Height: 24 + d.IntN(10)})
	g.add(d.millis(0, 200), keyOf(enter))
	return g
}
