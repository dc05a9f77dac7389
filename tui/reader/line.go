package reader

import (
	"regexp"
	"strings"
	"time"
	"unicode/utf8"
)

// A Line is the text that has been taken for a person's typing since the last key that was
// not text. A reader that is set to type slowly cannot be told from a person by its
// pace, so the line is looked at when Enter ends it.
type Line struct {
	text   string
	rushed bool      // some of it came at a reader's pace
	last   time.Time // zero once the line is closed
}

// shortestRush is how many quick keys in a row suggest a reader. A person often hits two keys almost together, but seldom three.
const shortestRush = 3

// cardLike matches three digits anywhere, or an RFID reader's hexadecimal. Most order numbers
// match too. They cannot be told from a card, so after one the cashier must press Enter twice.
var cardLike = regexp.MustCompile(`(?i)\d.*\d.*\d|[0-9a-f]{8}`)

// Add takes a character of an event's text. After a pause that no reader makes, it starts a new line.
func (l *Line) Add(letter rune, of Event, now time.Time) {
	if now.Sub(l.last) > stalled {
		*l = Line{}
	}
	l.last = now
	l.text += string(letter)
	if of.Doubtful && utf8.RuneCountInString(of.Typed) >= shortestRush {
		l.rushed = true
	}
}

// Close keeps the line until more text comes, which starts a new one.
func (l *Line) Close() { l.last = time.Time{} }

// Text is the line as it was typed.
func (l *Line) Text() string { return l.text }

// IsTrack reports whether the line is a magnetic track, which no person types.
func (l *Line) IsTrack() bool { return startsAsTrack(l.text) && strings.HasSuffix(narrow(l.text), "?") }

// MayBeCard reports whether a reader may have typed the line, or its end.
func (l *Line) MayBeCard() bool { return l.rushed || cardLike.MatchString(narrow(l.text)) }
