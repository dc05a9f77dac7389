package cell

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

// keptDigits is how many digits of a number a spreadsheet keeps.
const keptDigits = 15

var (
	plainCard  = regexp.MustCompile(`^[\pL\pN#][\pL\pN ./_#-]*$`)
	anyCard    = regexp.MustCompile(`^\PC*[\pL\pN]\PC*$`)
	scientific = regexp.MustCompile(`^\d(?:[.,](\d+)[Ee](\+?)|[Ee](\+))(\d{1,3})$`)
	pointZero  = regexp.MustCompile(`^(\d+)[.,]00?$`)
	// A number that was given thousands, or was taken for a date.
	reformatted = regexp.MustCompile(`^[1-9]\d{0,2}([.,]\d{3}){2,}$|^\d\d?月\d\d?日$|^\d\d?-(Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)$`)
)

// Card reads a card number.
func Card(raw string) (api.CardNumber, error) {
	text, marked := unmark(raw)
	text = strings.TrimSpace(norm.NFKC.String(text))
	whole := true
	if !marked {
		text, whole = digitsOf(text)
	}
	switch {
	case Empty(text):
		return "", wording.Say("cell.no_card")
	case !whole, !marked && reformatted.MatchString(text):
		return "", wording.Say("cell.damaged_card", "Value", text)
	case strings.ContainsRune(text, unicode.ReplacementChar):
		return "", wording.Say("cell.encoding", "Value", text)
	case len([]rune(text)) > api.MaxNumber:
		return "", wording.Say("cell.too_long", "Max", api.MaxNumber)
	case !anyCard.MatchString(text), !marked && !plainCard.MatchString(text):
		return "", wording.Say("cell.not_a_card", "Value", text)
	default:
		return api.CardNumber(text), nil
	}
}

// digitsOf undoes what a spreadsheet does to a long number: 7700000010.0 and 7.700000010E+09 both
// give 7700000010. It reports false if digits were lost, as in 7.7E+09. Other text is returned as it is.
func digitsOf(text string) (digits string, whole bool) {
	if found := pointZero.FindStringSubmatch(text); found != nil {
		return found[1], true
	}
	found := scientific.FindStringSubmatch(text)
	if found == nil {
		return text, true
	}
	exponent, _ := strconv.Atoi(found[4]) // it is a few digits
	missing := exponent - len(found[1])
	// A spreadsheet writes E+09, and rounds away the digits that are missing. A program that
	// writes E9, with no plus sign, leaves out only zeros.
	hasPlus := found[2]+found[3] != ""
	rounded := hasPlus && missing > 0
	if rounded || missing < 0 || exponent >= keptDigits {
		return text, false
	}
	return text[:1] + found[1] + strings.Repeat("0", missing), true
}

// LongCards finds out whether a file's long card numbers have been through a spreadsheet, which
// turns every digit after the 15th into 0. One number with another digit there shows that they have not.
type LongCards struct{ someIntact bool }

// See notes one card number.
func (l *LongCards) See(raw string) {
	l.someIntact = l.someIntact || strings.Trim(tail(raw), "0") != ""
}

// Check refuses a number that ends in zeros, if every long one in the file does.
func (l LongCards) Check(raw string) error {
	text, marked := unmark(raw)
	if !l.someIntact && !marked && tail(raw) != "" {
		return wording.Say("cell.zeroed_card", "Value", text)
	}
	return nil
}

// tail is the digits after the 15th, of a cell that a spreadsheet would take for a number.
func tail(raw string) string {
	text := Text(raw)
	if len(text) > keptDigits && text[0] != '0' && strings.Trim(text, "0123456789") == "" {
		return text[keptDigits:]
	}
	return ""
}
