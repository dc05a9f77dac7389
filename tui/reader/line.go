package reader

import (
	"regexp"
	"strings"
	"time"
	"unicode/utf8"
)

// A Line is the text that has come as a person's since the last key that was not
// text. A reader that is set to type slowly cannot be told from a person by its
// pace, so the line is looked at when Enter ends it.
type Line struct {
	text   string
	rushed bool
	last   time.Time // zero once the line is closed
}

// A person rolls two keys together now and then, but hardly three.
const shortestRush = 3

// Shorter numbers are everyday order numbers. A card that short is still caught if the desk knows it.
var manyDigits = regexp.MustCompile(`\d{6}`)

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
func (l *Line) IsTrack() bool { return framed(l.text) && strings.HasSuffix(fold(l.text), "?") }

// MayBeCard reports whether a reader may have typed the line, or its end.
func (l *Line) MayBeCard() bool { return l.rushed || manyDigits.MatchString(fold(l.text)) }
