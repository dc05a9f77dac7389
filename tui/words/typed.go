package words

import (
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/bojanz/currency"
	"golang.org/x/text/unicode/norm"

	"example.com/punchcard/hq-server/api"
)

// ParseMoney reads an amount as a cashier types it. It neither rounds nor
// guesses what a comma means.
func (w *Words) ParseMoney(text string) (api.Money, bool) {
	text = strings.ReplaceAll(Typed(text), "。", ".")
	decimals, _ := currency.GetDigits(w.currency)
	wellFormed := regexp.MustCompile(fmt.Sprintf(`^\d+(\.\d{0,%d})?$`, decimals))
	amount, err := currency.NewAmount(text, w.currency)
	if err != nil || !wellFormed.MatchString(text) {
		return 0, false
	}
	minor, err := amount.Int64()
	return api.Money(minor), err == nil && minor <= api.MaxMoney
}

// ParseDay reads a date with the year first, the one order that cannot be misread.
func ParseDay(text string) (api.Day, bool) {
	text = strings.NewReplacer("/", "-", ".", "-", "。", "-", "、", "-").Replace(Typed(text))
	for _, layout := range []string{"2006-1-2", "20060102"} {
		date, err := time.Parse(layout, text)
		if err == nil && date.Year() >= 2000 {
			return api.DayOf(date), true
		}
	}
	return "", false
}

// ParseStamp is the inverse of [Words.Stamp].
func (w *Words) ParseStamp(text string) (api.Instant, bool) {
	date, clock, _ := strings.Cut(Typed(text), " ")
	day, valid := ParseDay(date)
	at, err := time.ParseInLocation("2006-01-02 15:04", string(day)+" "+clock, w.zone)
	return api.InstantOf(at), valid && err == nil
}

// Typed undoes an input method's full-width characters and stray spaces.
func Typed(text string) string { return strings.TrimSpace(Plain(norm.NFKC.String(text))) }

// Plain removes control and formatting characters, which a terminal or a printer would obey
// and not show. It turns every kind of white space into an ordinary space.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Cf):
			return -1
		default:
			return r
		}
	}, text)
}
