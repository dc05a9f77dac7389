// Package intent decides whether a person meant a key press.
//
// Whatever takes value, or marks a refusal as seen, needs one deliberate press,
// made after its screen could be read. A terminal does not say who pressed a key
// or when it was let go, so a reader's Enter, a held key and type-ahead are told
// from such a press by what came before them, and when.
package intent

import "time"

// Care is how sure the desk must be of a press before it acts.
type Care int

const (
	// Deliberate is the zero value, so that a new action is guarded without anyone thinking of it.
	Deliberate Care = iota
	// Harmless takes nothing and hides nothing, so it may be typed ahead.
	Harmless
	// Acknowledges says that bad news has been read.
	Acknowledges
)

// A Verdict is what to do about a press.
type Verdict int

const (
	// Act means that the press counts.
	Act Verdict = iota
	// Wait means that it counts once [Guard.WasLetGo] says so, or another key comes.
	Wait
	// Repeated means that the key is being held, or has bounced.
	Repeated
	// TooSoon means that nobody can have read the screen and then decided.
	TooSoon
	// FromReader means that this Enter seems to end what a card reader sent.
	FromReader
)

// Enter is the name of the only key with an action that a reader also sends.
const Enter = "enter"

const (
	// Two keys that come closer together than this were waiting in a buffer.
	together = 30 * time.Millisecond
	// A held key repeats every 30 to 90 ms, which is faster than a finger.
	repeatGap = 100 * time.Millisecond
	// A held key's first repeat comes 250 to 1,000 ms after the press, and looks like a second press.
	firstRepeat = 1050 * time.Millisecond
	// If a press was really a held key's first repeat, the second repeat comes within this time, even on a busy machine.
	nextRepeat = repeatGap + stall
	// A double press, or a reader's second Enter, comes within 500 ms. A cashier's Enter comes 700 ms after a swipe.
	echo = 600 * time.Millisecond
	// Nobody reacts to a new screen faster than this.
	glance = 300 * time.Millisecond
	// Bad news is shown for longer than any key takes to start repeating.
	reading = 1100 * time.Millisecond
	// A reader's late Enter is still expected for this long, even if the cashier has pressed another key meanwhile.
	overtaken = time.Second
)

// A Press is a key that is not text.
type Press struct {
	Key  string
	Care Care
	// IsRepeat is set by the few terminals that know when a key is held.
	IsRepeat bool
	// AfterCard says that the text before this Enter may have been a slow reader's.
	AfterCard bool
}

// A Guard is told of every key and every new screen, with the time by a [Clock].
type Guard struct {
	shownAt      time.Time
	last         judged
	readersEnter time.Time
	owedSince    time.Time // zero unless a reader's Enter is still to come
}

type judged struct {
	key     string
	at      time.Time
	verdict Verdict
}

// Shown says that the screen asks something new.
func (g *Guard) Shown(now time.Time) { g.shownAt = now }

// Swiped says that a reader has sent a card and its Enter.
func (g *Guard) Swiped(endedAt time.Time) {
	g.last = judged{}
	g.readersEnter = endedAt
	g.owedSince = time.Time{}
}

// Owe says that a reader seems to have sent a card without its Enter. The next
// Enter is then the reader's, however late it comes.
func (g *Guard) Owe(now time.Time) {
	g.last = judged{}
	g.owedSince = now
}

// Typed says that a field has taken text. Any other key stops a held one from repeating.
func (g *Guard) Typed(now time.Time) {
	g.last = judged{}
	g.stopOwing(now)
}

// stopOwing stops waiting for a reader's Enter, because a person has gone on working.
func (g *Guard) stopOwing(now time.Time) {
	if now.Sub(g.owedSince) > overtaken {
		g.owedSince = time.Time{}
	}
}

// Judge gives the verdict on a press, and remembers it.
func (g *Guard) Judge(press Press, now time.Time) Verdict {
	verdict := g.verdict(press, now)
	g.last = judged{key: press.Key, at: now, verdict: verdict}
	if verdict == FromReader {
		g.readersEnter = now
		g.owedSince = time.Time{}
	}
	g.stopOwing(now)
	return verdict
}

// WasLetGo reports whether no repeat has followed the last press, which had to [Wait].
func (g *Guard) WasLetGo(now time.Time) bool { return now.Sub(g.last.at) >= nextRepeat }

func (g *Guard) verdict(press Press, now time.Time) Verdict {
	switch {
	case press.Key == Enter && !g.owedSince.IsZero():
		return FromReader
	case g.repeats(press, now):
		return Repeated
	case press.Care == Harmless:
		return Act
	case press.AfterCard:
		return FromReader
	case g.unread(press, now), g.echoes(press, now):
		return TooSoon
	case press.Key == g.last.key && now.Sub(g.last.at) < firstRepeat:
		return Wait
	default:
		return Act
	}
}

func (g *Guard) repeats(press Press, now time.Time) bool {
	if press.IsRepeat {
		return true
	}
	if press.Key != g.last.key {
		return false
	}
	if g.last.verdict == Wait {
		return !g.WasLetGo(now)
	}
	return now.Sub(g.last.at) < repeatGap
}

// unread reports whether the screen, or what the previous key did to it, is too new to have been seen.
func (g *Guard) unread(press Press, now time.Time) bool {
	needed := glance
	if press.Care == Acknowledges {
		needed = reading
	}
	return now.Sub(g.shownAt) < needed || now.Sub(g.last.at) < together
}

// echoes reports whether a press is the second half of a double one. Two quick
// presses on one screen are not: that is how a brisk cashier goes through a form.
func (g *Guard) echoes(press Press, now time.Time) bool {
	if press.Key == Enter && now.Sub(g.readersEnter) < echo {
		return true
	}
	if press.Key != g.last.key || now.Sub(g.last.at) >= echo {
		return false
	}
	screenChanged := !g.shownAt.Before(g.last.at)
	return screenChanged || g.last.verdict != Act
}
