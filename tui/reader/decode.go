package reader

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"example.com/punchcard/hq-server/api"
)

// A Fault is why a swipe gave no card.
type Fault string

// The faults.
const (
	Unreadable  Fault = "unreadable"
	BankCard    Fault = "bank_card"
	WrongLayout Fault = "wrong_layout"
)

// A Swipe is what a reader sent, and the card or the fault that it was read as.
type Swipe struct {
	Raw   string // empty for a bank card, whose number must go nowhere
	Card  api.CardNumber
	Fault Fault
}

// IsMagnetic reports whether the swipe has a magnetic track's marks, which no PIN has.
func (s Swipe) IsMagnetic() bool { return startsAsTrack(s.Raw) }

var (
	// A payment card's number and its field separator, which a Chinese input method turns into dots.
	bankCard   = regexp.MustCompile(`\d[\d ]{12,22}(=\d{4}|\^|\.\.)`)
	track      = regexp.MustCompile(`([%;+])([^%;+?]*)\?`)
	cardNumber = regexp.MustCompile(`^[\pL\pN][\pL\pN ./_-]*$`)
	// Under AZERTY the digit keys give these, and - and _ for 6 and 8.
	azerty = regexp.MustCompile(`^\D*([àéèç&"'(§]|^[-_]|[-_]$)\D*$|[àéèç§]`)
	// A bank card under AZERTY is still a bank card.
	azertyBankCard = regexp.MustCompile(`[àéèç&"'(_-]{13}`)
)

// Decode reads a card number as a reader sends it, or as a person types it. It
// never tries variants: what is not clearly one number is a fault.
func Decode(raw string) Swipe {
	text := strings.TrimSpace(narrow(raw))
	switch {
	case bankCard.MatchString(text):
		return Swipe{Fault: BankCard}
	case azertyBankCard.MatchString(text):
		return Swipe{Fault: WrongLayout}
	case azerty.MatchString(text):
		return Swipe{Raw: raw, Fault: WrongLayout}
	case startsAsTrack(text):
		text = bestTrack(text)
	}
	if !cardNumber.MatchString(text) || utf8.RuneCountInString(text) > 64 {
		return Swipe{Raw: raw, Fault: Unreadable}
	}
	return Swipe{Raw: raw, Card: api.CardNumber(text)}
}

// startsAsTrack reports whether text starts as a magnetic track does.
func startsAsTrack(text string) bool { return strings.IndexAny(narrow(text), "%;") == 0 }

// narrow turns an input method's full-width characters into ordinary ones, such as １ into 1.
func narrow(text string) string { return norm.NFKC.String(text) }

// bestTrack is the number on track 2, or failing that on track 1. Track 1 starts with %,
// track 2 with a semicolon, and track 3 with + or a semicolon, so it stops at the first semicolon.
func bestTrack(text string) (number string) {
	for _, found := range track.FindAllStringSubmatch(text, -1) {
		data, _, _ := strings.Cut(strings.ReplaceAll(found[2], "^", "="), "=")
		readable := data != "E" && data != "" // a reader sends E for a track that it could not read
		if readable && found[1] != "+" {
			number = data
		}
		if found[1] == ";" {
			break
		}
	}
	return number
}
