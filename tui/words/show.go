package words

import (
	"time"

	"github.com/bojanz/currency"

	"example.com/punchcard/hq-server/api"
)

// Clock is the time of day in the chain's zone.
func (w *Words) Clock(at api.Instant) string { return at.Time().In(w.zone).Format("15:04") }

// Stamp is the date and time in the chain's zone.
func (w *Words) Stamp(at api.Instant) string { return at.Time().In(w.zone).Format("2006-01-02 15:04") }

// When is the time alone if it is today, as in "14:05", and else with its date, as in "03-04 14:05".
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

// Money is an amount such as "150.00". It has no symbol: a chain has one currency, and printers lack most symbols.
func (w *Words) Money(minor api.Money) string {
	amount, _ := currency.NewAmountFromInt64(int64(minor), w.currency) // HQ checked the currency
	return amount.Number()
}
