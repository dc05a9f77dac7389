// Package words is everything that the desk says, in Chinese and English.
package words

import (
	"embed"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // Windows has no zone files
	"unicode"

	"github.com/bojanz/currency"
	"golang.org/x/text/unicode/norm"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/language"
)

// Language is one that the desk speaks.
type Language = language.Language

// The languages.
const (
	English = language.English
	Chinese = language.Chinese
)

// LanguageOf picks the language for a locale such as zh_CN.
func LanguageOf(locale string) Language { return language.Of(locale) }

//go:embed *.toml
var files embed.FS

var messages = language.Load(files)

// Words speaks one language, for one chain.
type Words struct {
	language Language
	zone     *time.Location
	currency string
}

// New takes the zero chain for a desk that has not met its chain yet.
func New(l Language, chain api.Chain) *Words {
	zone, err := time.LoadLocation(chain.Timezone)
	if err != nil || chain.Timezone == "" {
		zone = time.Local
	}
	return &Words{language: l, zone: zone, currency: chain.Currency}
}

// Language is the one being spoken.
func (w *Words) Language() Language { return w.language }

// T is a message, given its id and its fields as name, value, name, value.
func (w *Words) T(id string, fields ...any) string { return messages.Say(w.language, id, fields...) }

// Explain says what went wrong and what to do next. It never shows an error's own text.
func (w *Words) Explain(err error) string {
	problem, fromHQ := errors.AsType[*api.Problem](err)
	switch {
	case errors.Is(err, api.ErrBadCode):
		return w.T("error.bad_code")
	case errors.Is(err, client.ErrWrongCertificate):
		return w.T("error.impostor")
	case !fromHQ:
		return w.T("error.unreachable")
	}
	fields := []any{"Day", problem.Day, "Amount", w.Money(problem.Amount), "Points", problem.Points, "Left", 0, "Max", 0, "Per", ""}
	if problem.Remaining != nil {
		fields = append(fields, "Left", *problem.Remaining)
	}
	if problem.Limit != nil && problem.Limit.Per == api.PerMember {
		return w.T("error.per_member", "Max", problem.Limit.Max)
	}
	if problem.Limit != nil {
		fields = append(fields, "Max", problem.Limit.Max, "Per", w.T("per."+string(problem.Limit.Per)))
	}
	if text := w.T("code."+string(problem.Code), fields...); text != "" {
		return text
	}
	return w.T("error.unknown")
}

// Clock is the time of day in the chain's zone.
func (w *Words) Clock(at api.Instant) string { return at.Time().In(w.zone).Format("15:04") }

// Stamp is the date and time in the chain's zone.
func (w *Words) Stamp(at api.Instant) string { return at.Time().In(w.zone).Format("2006-01-02 15:04") }

// When leaves the date out if it is today's.
func (w *Words) When(at, now api.Instant) string {
	if api.DayOf(at.Time().In(w.zone)) == api.DayOf(now.Time().In(w.zone)) {
		return w.Clock(at)
	}
	return at.Time().In(w.zone).Format("01-02 15:04")
}

// Age is a length of time in its largest unit.
func (w *Words) Age(age time.Duration) string {
	age = age.Round(time.Minute)
	switch {
	case age >= 48*time.Hour:
		return w.T("age.days", "N", int(age.Hours()/24))
	case age >= 2*time.Hour:
		return w.T("age.hours", "N", int(age.Hours()))
	case age == 0:
		return w.T("age.moments")
	default:
		return w.T("age.minutes", "N", int(age.Minutes()))
	}
}

// Money has no symbol: a chain has one currency, and printers lack most symbols.
func (w *Words) Money(minor api.Money) string {
	amount, _ := currency.NewAmountFromInt64(int64(minor), w.currency) // HQ checked the currency
	return amount.Number()
}

// ParseMoney reads an amount as a cashier types it. It neither rounds nor
// guesses what a comma means.
func (w *Words) ParseMoney(text string) (api.Money, bool) {
	text = strings.ReplaceAll(Typed(text), "。", ".")
	digits, _ := currency.GetDigits(w.currency)
	amount, err := currency.NewAmount(text, w.currency)
	if err != nil || !regexp.MustCompile(fmt.Sprintf(`^\d+(\.\d{0,%d})?$`, digits)).MatchString(text) {
		return 0, false
	}
	minor, err := amount.Int64()
	return api.Money(minor), err == nil && minor <= api.MaxMoney
}

// ParseDay reads a date with the year first, the one order that cannot be misread.
func ParseDay(text string) (api.Day, bool) {
	text = strings.NewReplacer("/", "-", ".", "-", "。", "-", "、", "-").Replace(Typed(text))
	for _, layout := range []string{"2006-1-2", "20060102"} {
		if date, err := time.Parse(layout, text); err == nil && date.Year() >= 2000 {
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

// Plain takes out all that a terminal or a printer would obey and not show.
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
