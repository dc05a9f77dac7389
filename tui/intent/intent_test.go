package intent

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/punchcard/hq-server/hqtest"
)

var verdictNames = map[Verdict]string{Act: "act", Wait: "wait", Repeated: "repeated", TooSoon: "soon", FromReader: "reader"}

// verdictsOn plays a script, in which a number is a pause in milliseconds. It starts on a screen that has been read.
func verdictsOn(script string) string {
	presses := map[string]Press{
		"charge":      {Key: Enter},
		"next":        {Key: Enter, Care: Harmless},
		"seen":        {Key: Enter, Care: Acknowledges},
		"auto-repeat": {Key: Enter, IsRepeat: true},
		"after-card":  {Key: Enter, AfterCard: true},
		"down":        {Key: "down", Care: Harmless},
		"f3":          {Key: "f3"},
	}
	var guard Guard
	events := map[string]func(time.Time){"shown": guard.Shown, "swiped": guard.Swiped, "owed": guard.Owe, "typed": guard.Typed}
	var verdicts []string
	now := time.Unix(1e9, 0)
	for word := range strings.FieldsSeq(script) {
		pause, err := strconv.Atoi(word)
		switch {
		case err == nil:
			now = now.Add(time.Duration(pause) * time.Millisecond)
		case events[word] != nil:
			events[word](now)
		default:
			verdicts = append(verdicts, verdictNames[guard.Judge(presses[word], now)])
		}
	}
	return strings.Join(verdicts, " ")
}

func TestWhichPressesCount(t *testing.T) {
	for _, c := range []struct{ name, script, want string }{
		{"a swipe and one Enter", "swiped 50 shown 650 charge", "act"},
		{"the next member at once", "charge shown 100 swiped shown 700 charge", "act act"},
		{"a reader's second Enter", "swiped 50 shown 450 charge", "soon"},
		{"the same behind a person's key", "swiped shown 350 down 150 charge", "act soon"},
		{"a reader's late Enter, and then a person's", "owed shown 9000 charge 1100 charge", "reader act"},
		{"a late Enter is not even harmless", "owed 300 next", "reader"},
		{"a late Enter that a person overtakes", "owed 300 down 400 charge", "act reader"},
		{"a reader that sends no Enter", "owed 1100 down 400 charge", "act act"},
		{"a slow reader in a field", "typed 100 after-card 500 charge 1100 charge", "reader soon act"},
		{"a screen that has only just come", "shown 290 f3", "soon"},
		{"type-ahead that takes nothing", "shown next", "act"},
		{"two keys out of a buffer", "down charge", "act soon"},
		{"a double press", "charge shown 500 charge 500 charge 1100 charge", "act soon soon act"},
		{"a bounce", "next 60 next", "act repeated"},
		{"a brisk way through a form", "next 120 next 120 charge", "act act wait"},
		{"text between two Enters", "next 100 typed 100 charge", "act act"},
		{"a key that is held", "next 1000 charge 33 charge 33 charge", "act wait repeated repeated"},
		{"a repeat that is a little late", "next 500 charge 180 charge 180 charge", "act wait repeated soon"},
		{"a terminal that knows", "auto-repeat", "repeated"},
		{"a refusal takes longer to read", "shown 1000 seen 1100 seen", "soon act"},
	} {
		if got := verdictsOn(c.script); got != c.want {
			t.Errorf("%s (%s): got %q, want %q", c.name, c.script, got, c.want)
		}
	}
}

func TestTheClockLeavesOutStallsAndRunsDown(t *testing.T) {
	var clock Clock
	start := time.Unix(1e9, 0)
	clock.Advance(start)
	clock.Wind()
	clock.Advance(start.Add(stall))
	reading := start.Add(time.Hour)
	clock.Advance(reading)
	hqtest.Equal(t, clock.Now().Sub(start), stall+Beat)
	for clock.Running() {
		reading = reading.Add(Beat)
		clock.Advance(reading)
	}
	hqtest.Equal(t, clock.Now().Sub(start), memory)
}

// A clock that has run down stands nearly still, so a longer wait would never end.
func TestTheClockOutlastsEveryWait(t *testing.T) {
	hqtest.Equal(t, max(firstRepeat, nextRepeat, echo, glance, reading, overtaken) < memory, true)
}
