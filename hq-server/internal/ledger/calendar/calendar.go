// Package calendar turns instants into business days, and counts in days.
package calendar

import (
	"fmt"
	"time"
	_ "time/tzdata" // Windows has no zone files

	"example.com/punchcard/hq-server/api"
)

// A Calendar is a chain's time zone and cutoff.
type Calendar struct {
	zone   *time.Location
	cutoff time.Duration
}

// New takes a zone such as Asia/Shanghai and a cutoff such as 04:00.
func New(timezone, cutoff string) (Calendar, error) {
	zone, err := time.LoadLocation(timezone)
	// "" and "Local" load, but would not mean the same on every machine.
	if err != nil || timezone == "" || timezone == "Local" {
		return Calendar{}, fmt.Errorf("unknown time zone %q: use a name such as Asia/Shanghai", timezone)
	}
	clock, err := time.Parse("15:04", cutoff)
	if err != nil {
		return Calendar{}, fmt.Errorf("cutoff %q is not a time of day such as 04:00", cutoff)
	}
	return Calendar{zone, time.Duration(clock.Hour()*60+clock.Minute()) * time.Minute}, nil
}

// Day is the business day that an instant belongs to. A day begins when the
// wall clock first reaches the cutoff, and setting clocks back does not undo it.
func (c Calendar) Day(at api.Instant) api.Day {
	local := at.Time().In(c.zone)
	day := c.byWallClock(local)
	if changed, _ := local.ZoneBounds(); local.Sub(changed) < 24*time.Hour {
		return max(day, c.byWallClock(changed.Add(-time.Millisecond)))
	}
	return day
}

// byWallClock is the date on the wall clock, less the cutoff. It avoids time.Date, which may pick
// either side of an hour that is skipped or repeated when the clocks change.
func (c Calendar) byWallClock(local time.Time) api.Day {
	_, offset := local.Zone()
	return api.DayOf(local.UTC().Add(time.Duration(offset)*time.Second - c.cutoff))
}

// End is when a day is over, or up to an hour after that if the clocks change.
func (c Calendar) End(day api.Day) api.Instant {
	next := day.Plus(1).Date()
	end := api.InstantOf(time.Date(next.Year(), next.Month(), next.Day(), 0, int(c.cutoff.Minutes()), 0, 0, c.zone))
	for c.Day(end) == day {
		end = end.Add(time.Hour)
	}
	return end
}

// Hour is the hour on the wall clock.
func (c Calendar) Hour(at api.Instant) int { return at.Time().In(c.zone).Hour() }

// Stamp is the date and time on the wall clock.
func (c Calendar) Stamp(at api.Instant) string { return at.Time().In(c.zone).Format(time.DateTime) }

// Start is the first day of the period that holds the day.
func Start(period api.Period, day api.Day) api.Day {
	switch period {
	case api.PerWeek:
		return day.Plus(-(int(day.Date().Weekday()) + 6) % 7)
	case api.PerMonth:
		return day.Plus(1 - day.Date().Day())
	default:
		return day
	}
}

// Validity is the first and last day of a product sold on a day. Both are empty if it never expires.
func Validity(product api.Product, sold api.Day) (first, last api.Day) {
	switch {
	case product.ValidDays > 0:
		return sold, sold.Plus(product.ValidDays - 1)
	case product.ValidMonths > 0:
		// AddDate runs over the end of a short month: 31 January gives 3 March.
		sameDate := api.DayOf(sold.Date().AddDate(0, product.ValidMonths, 0))
		monthAfter := api.DayOf(Start(api.PerMonth, sold).Date().AddDate(0, product.ValidMonths+1, 0))
		return sold, min(sameDate, monthAfter).Plus(-1)
	default:
		return "", ""
	}
}
