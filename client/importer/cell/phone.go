package cell

import (
	"strings"

	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

// maxPhoneDigits is the most that one phone number has. A cell with more holds two numbers, so
// its punctuation is kept to tell them apart.
const maxPhoneDigits = 15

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
