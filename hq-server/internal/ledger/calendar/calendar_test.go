package calendar_test

import (
	"testing"
	"time"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/hq-server/internal/ledger/calendar"
)

func TestDaysFollowEachOtherWhateverTheClocksDo(t *testing.T) {
	for _, chain := range [][2]string{
		{"America/Santiago", "00:00"}, {"America/Santiago", "23:30"}, {"Europe/Berlin", "02:30"}, {"Australia/Lord_Howe", "01:45"}, {"Asia/Shanghai", "04:00"},
	} {
		days, err := calendar.New(chain[0], chain[1])
		Check(t, err)
		at := *At("2026-01-01T00:00:00Z")
		day := days.Day(at)
		changes := 0
		for range 365 * 24 * 12 {
			at = at.Add(5 * time.Minute)
			if next := days.Day(at); next != day {
				Equal(t, next, day.Plus(1))
				day = next
				changes += 1
			}
		}
		Equal(t, changes, 365)
	}
}

func TestADayBeginsWhenTheClockFirstReachesTheCutoff(t *testing.T) {
	berlin, err := calendar.New("Europe/Berlin", "02:30")
	Check(t, err)
	for at, want := range map[string]api.Day{
		"2026-03-29T01:59:59+01:00": "2026-03-28", "2026-03-29T03:00:00+02:00": "2026-03-29", // 02:30 is skipped
		"2026-10-25T02:29:59+02:00": "2026-10-24", "2026-10-25T02:30:00+02:00": "2026-10-25", "2026-10-25T02:10:00+01:00": "2026-10-25",
	} {
		Equal(t, berlin.Day(*At(at)), want)
	}
}

func TestValidity(t *testing.T) {
	for _, c := range []struct {
		product    api.Product
		sold, last api.Day
	}{
		{api.Product{ValidDays: 1}, "2027-01-15", "2027-01-15"},
		{api.Product{ValidDays: 365}, "2027-01-15", "2028-01-14"},
		{api.Product{ValidMonths: 1}, "2027-01-01", "2027-01-31"},
		{api.Product{ValidMonths: 1}, "2027-01-28", "2027-02-27"},
		{api.Product{ValidMonths: 1}, "2027-01-29", "2027-02-28"},
		{api.Product{ValidMonths: 1}, "2028-01-31", "2028-02-29"},
		{api.Product{ValidMonths: 12}, "2028-02-29", "2029-02-28"},
	} {
		first, last := calendar.Validity(c.product, c.sold)
		Equal(t, []api.Day{first, last}, []api.Day{c.sold, c.last})
	}
}
