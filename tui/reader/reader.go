// Package reader tells a card reader from a person. Both are keyboards, but a
// reader types a key every 8 to 16 ms and a person takes over 80. Text is held
// back until it is clear which it was, so no screen ever sees a reader's keys.
package reader

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	fast    = 40 * time.Millisecond  // no person types this quickly for long
	hiccup  = 250 * time.Millisecond // a reader or a busy machine may pause this long
	stalled = time.Second            // a burst that has not ended by now never will
)

// An Event is a swipe, or else keys that a person typed.
type Event struct {
	Swipe *Swipe
	// EndedAt is when the swipe's Enter or Tab came. It is zero if none has come yet.
	EndedAt time.Time
	Typed   string // Enter is \r and Tab is \t
	// Doubtful keys came at a reader's pace, but so does a paste or an input method's text.
	Doubtful bool
}

// A Reader is given every printable key, Enter and Tab.
type Reader struct {
	held       []rune
	fastGaps   int
	first      time.Time
	last       time.Time
	partUntil  time.Time // a burst that starts before this may be the rest of what was passed on
	swipeEnded time.Time
}

func isEnd(key rune) bool { return key == '\r' || key == '\n' || key == '\t' }

func isHan(key rune) bool { return unicode.Is(unicode.Han, key) }

// Key takes one key.
func (r *Reader) Key(key rune, now time.Time) (events []Event) {
	events = r.Tick(now)
	switch {
	case len(r.held) > 0:
		if now.Sub(r.last) < fast {
			r.fastGaps++
		}
	case key == '\n', isEnd(key) && now.Sub(r.swipeEnded) < hiccup:
		return events // the late half of a reader's CR LF
	case isEnd(key):
		return append(events, Event{Typed: string(key)})
	default:
		r.first = now
	}
	r.held = append(r.held, key)
	r.last = now
	return events
}

// Due is when the held keys will be let go. It is zero while nothing is held.
func (r *Reader) Due() time.Time {
	if len(r.held) == 0 {
		return time.Time{}
	}
	return r.last.Add(r.patience())
}

// patience is how long to wait for another key. The more the held keys look like an unfinished swipe, the longer it is.
func (r *Reader) patience() time.Duration {
	text := string(r.held)
	ended := isEnd(r.held[len(r.held)-1])
	isTrack := startsAsTrack(text)
	switch {
	case isTrack && r.atReadersPace() && !ended && !secondTrackEnded(text):
		return stalled
	case isTrack && (!ended || !secondTrackEnded(text)): // some readers send Enter after each track
		return hiccup
	case r.atReadersPace() && !ended && !isHan(r.held[0]):
		return hiccup
	default:
		return fast
	}
}

func secondTrackEnded(text string) bool {
	tracks := track.FindAllStringSubmatch(narrow(text), -1)
	return len(tracks) > 0 && tracks[len(tracks)-1][1] != "%"
}

// atReadersPace reports whether most of the held keys came too quickly for a person.
func (r *Reader) atReadersPace() bool { return r.fastGaps > 0 && 3*r.fastGaps >= 2*(len(r.held)-1) }

// Tick lets go of the held keys if nothing has followed them in time.
func (r *Reader) Tick(now time.Time) []Event {
	if now.Before(r.Due()) {
		return nil
	}
	return r.Flush()
}

// Flush lets go of the held keys, as before a key that no reader sends.
func (r *Reader) Flush() []Event {
	if len(r.held) == 0 {
		return nil
	}
	raw := string(r.held)
	quick := r.atReadersPace()
	r.held = nil
	r.fastGaps = 0
	swipe := Decode(raw)
	// An input method also sends a name all at once, but never with Enter behind it.
	ended := strings.ContainsFunc(raw, isEnd) && utf8.RuneCountInString(strings.TrimSpace(raw)) > 1
	// If a swipe's first keys were passed on as a person's, the rest of it would read as another card's number.
	partial := r.first.Before(r.partUntil) && !startsAsTrack(raw)
	fromReader := quick && (ended || startsAsTrack(raw))
	if !fromReader && swipe.Fault != BankCard {
		doubtful := quick && !strings.ContainsFunc(raw, isHan)
		r.partUntil = r.last.Add(hiccup)
		if doubtful {
			r.partUntil = r.last.Add(stalled)
		}
		return []Event{{Typed: strings.ReplaceAll(raw, "\n", ""), Doubtful: doubtful && !partial}}
	}
	if swipe.Card != "" && partial {
		swipe.Card = ""
		swipe.Fault = Unreadable
	}
	r.swipeEnded = r.last
	event := Event{Swipe: &swipe}
	// An Enter between two tracks does not count: the last track's may still come.
	lastKey, _ := utf8.DecodeLastRuneInString(raw)
	if isEnd(lastKey) {
		event.EndedAt = r.last
	}
	return []Event{event}
}

// Pasted is a paste, which is a swipe only if it holds magnetic tracks.
func Pasted(text string, now time.Time) Event {
	if swipe := Decode(text); startsAsTrack(text) || swipe.Fault == BankCard {
		return Event{Swipe: &swipe, EndedAt: now}
	}
	return Event{Typed: strings.Join(strings.Fields(text), " ")}
}
