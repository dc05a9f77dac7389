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

// digitsOf undoes the ways of writing a number that lose none of its digits.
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
	// Spreadsheets write a plus sign, and round. Programs that write none leave out only zeros.
	if rounded := found[2]+found[3] != "" && missing > 0; rounded || missing < 0 || exponent >= keptDigits {
		return text, false
	}
	return text[:1] + found[1] + strings.Repeat("0", missing), true
}

// LongCards is what a file shows of its card numbers that are too long for a
// spreadsheet, which turns every digit after the 15th into 0.
type LongCards struct{ someIntact bool }

// See notes one card number.
func (l *LongCards) See(raw string) {
	l.someIntact = l.someIntact || strings.Trim(tail(raw), "0") != ""
}

// Check refuses a number that ends in zeros, if every long one in the file does.
func (l LongCards) Check(raw string) error {
	if text, marked := unmark(raw); !l.someIntact && !marked && tail(raw) != "" {
		return wording.Say("cell.zeroed_card", "Value", text)
	}
	return nil
}

func tail(raw string) string {
	if text := Text(raw); len(text) > keptDigits && text[0] != '0' && strings.Trim(text, "0123456789") == "" {
		return text[keptDigits:]
	}
	return ""
}

const maxPhoneDigits = 15 // more is two numbers, whose gap must stay

var phoneMarks = strings.NewReplacer("–", "-", "—", "-", ",", "")

// Phone reads a phone number, and drops its punctuation.
func Phone(raw string) (api.Phone, error) {
	if Empty(raw) {
		return "", nil
	}
	text, whole := digitsOf(Fold(raw))
	phone := api.Phone(phoneMarks.Replace(text))
	switch {
	case !whole:
		return "", wording.Say("cell.damaged_phone", "Value", Text(raw))
	case len(phone.Digits()) > maxPhoneDigits && api.Phone(text).Valid():
		return api.Phone(text), nil
	case !phone.Valid(), len(phone.Digits()) > maxPhoneDigits:
		return "", wording.Say("cell.not_a_phone", "Value", Text(raw))
	case strings.HasPrefix(text, "+"):
		return api.Phone("+" + phone.Digits()), nil
	default:
		return api.Phone(phone.Digits()), nil
	}
}
