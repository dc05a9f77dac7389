package cell

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

// DateOrder is the order of day, month and year: "dmy", "mdy" or "ymd".
type DateOrder string

var dateOrders = []DateOrder{"dmy", "mdy", "ymd"}

// Dates is how a file writes its last valid days.
type Dates struct {
	Order    DateOrder      // if the operator has said which
	Zone     *time.Location // the chain's zone. A time that states its own zone is converted to it.
	From1904 bool

	ruledOut []DateOrder // the orders in which some date of the column cannot be read
}

const (
	firstYear = 1990 // tills write 1900 or 1970 for "not set"
	neverYear = 9000 // and 9999 for "never"
	rocEpoch  = 1911 // Taiwan counts years from 1912
)

var (
	never = anyOf("never|never expires|no expiry|no expiration|no expiry date|does not expire|no end|lifetime|permanent|forever|" +
		"indefinite|永久|永久有效|永不过期|不过期|长期|长期有效|无限期|无期限|不限期|不限时|不限时间|终身|终生|终身有效|0000-00-00")
	rangeStart = regexp.MustCompile(`^(.*\d.*(至|到|~| to | - )|至|到|until )`)
	timeOfDay  = regexp.MustCompile(`(,? |t|(日))(上午|下午)? ?\d\d?[:时]\d\d[\d:.分秒]* ?([ap]m)?$`)
	serial     = regexp.MustCompile(`^(\d{5}|29\d{5})([.,]\d+)?$`)
	yearFirst  = regexp.MustCompile(`^(?:民[国國] ?)?(\d{3,4}) ?[-/.年 ] ?(\d\d?) ?[-/.月 ] ?(\d\d?) ?[日号.]?$`)
	compact    = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(?:\d{6}|\.0)?$`)
	shortYear  = regexp.MustCompile(`^(\d\d)年(\d\d?)月(\d\d?)[日号]?$`)
	anyOrder   = regexp.MustCompile(`^(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d\d?|\d{4})$`)
	dayMonth   = regexp.MustCompile(`^(?:[a-z]+day,? )?(\d\d?)(?:st|nd|rd|th)?[-/. ]*([a-z]{3,9})[-/., ]*(\d\d|\d{4})$`)
	monthDay   = regexp.MustCompile(`^(?:[a-z]+day,? )?([a-z]{3,9})[-/. ]*(\d\d?)(?:st|nd|rd|th)?[-/., ]+(\d\d|\d{4})$`)
)

// lastDateIn is the date in a cell, or the later one of two, without its time of day.
func lastDateIn(raw string) string {
	text := Fold(raw)
	if len(text) <= len(time.DateOnly) && !strings.ContainsAny(text, "至到:") {
		return text
	}
	return strings.TrimSpace(timeOfDay.ReplaceAllString(rangeStart.ReplaceAllString(text, ""), "$2"))
}

// See notes the orders in which a date cannot be read.
func (d *Dates) See(raw string) {
	readings := readingsOf(lastDateIn(raw))
	for _, order := range dateOrders {
		if len(readings) > 0 && readings[order] == "" && !slices.Contains(d.ruledOut, order) {
			d.ruledOut = append(d.ruledOut, order)
		}
	}
}

// LastDay reads an expiry date. It is empty for one that never comes.
func (d Dates) LastDay(raw string) (api.Day, error) {
	text := lastDateIn(raw)
	if nothing[text] || never[text] || unlimited[text] {
		return "", nil
	}
	days := []api.Day{d.inFixedOrder(text)}
	if readings := readingsOf(text); len(readings) > 0 {
		days = d.possible(readings)
	}
	switch {
	case len(days) > 1:
		return "", wording.Say("cell.ambiguous_date", "Value", Text(raw), "First", days[0], "Second", days[1])
	case len(days) == 0:
		return "", wording.Say("cell.against_order", "Value", Text(raw), "Order", d.Order)
	case days[0] == "":
		return "", wording.Say("cell.not_a_date", "Value", Text(raw))
	case days[0].Date().Year() < firstYear:
		return "", wording.Say("cell.placeholder_date", "Value", Text(raw))
	case days[0].Date().Year() >= neverYear:
		return "", nil
	default:
		return days[0], nil
	}
}

// possible keeps the readings in the order that the operator gave, or else in the orders that no
// other date has ruled out. If all are ruled out, the column mixes orders and is no guide, so
// every reading is kept.
func (d Dates) possible(readings map[DateOrder]api.Day) (days []api.Day) {
	mixed := len(d.ruledOut) == len(dateOrders)
	for order, day := range readings {
		columnAllows := mixed || !slices.Contains(d.ruledOut, order)
		if order == d.Order || (d.Order == "" && columnAllows) {
			days = append(days, day)
		}
	}
	slices.Sort(days)
	return slices.Compact(days)
}

// readingsOf gives the day that text such as 03/04/34 would be in each order in which it is a date.
func readingsOf(text string) map[DateOrder]api.Day {
	parts := anyOrder.FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	readings := map[DateOrder]api.Day{}
	for _, order := range dateOrders {
		part := func(letter rune) string { return parts[1+strings.IndexRune(string(order), letter)] }
		day := dayOf(part('y'), part('m'), part('d'))
		if day != "" {
			readings[order] = day
		}
	}
	return readings
}

// inFixedOrder reads the spellings that have only one meaning.
func (d Dates) inFixedOrder(text string) api.Day {
	for _, pattern := range []*regexp.Regexp{yearFirst, compact, shortYear} {
		if parts := pattern.FindStringSubmatch(text); parts != nil {
			return dayOf(parts[1], parts[2], parts[3])
		}
	}
	if parts := serial.FindStringSubmatch(text); parts != nil {
		days, _ := strconv.ParseFloat(parts[1], 64) // it is all digits
		date, _ := excelize.ExcelDateToTime(days, d.From1904)
		if date.Year() > neverYear { // a year of five digits would not be a valid day
			date = date.AddDate(neverYear-date.Year(), 0, 0)
		}
		return api.DayOf(date)
	}
	if parts := dayMonth.FindStringSubmatch(text); parts != nil {
		return dayOf(parts[3], monthOf(parts[2]), parts[1])
	}
	if parts := monthDay.FindStringSubmatch(text); parts != nil {
		return dayOf(parts[3], monthOf(parts[1]), parts[2])
	}
	at, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(text, " ", "t", 1)))
	if err != nil {
		return ""
	}
	if at.Year() < neverYear {
		at = at.In(cmp.Or(d.Zone, time.UTC))
	}
	return dayOf(at.Format("2006"), at.Format("1"), at.Format("2"))
}

func monthOf(name string) string {
	for month := time.January; month <= time.December; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), name) {
			return strconv.Itoa(int(month))
		}
	}
	return ""
}

// dayOf is empty if the calendar has no such day. A year of two digits is in this century, and
// one of three is counted as Taiwan does: 123 is 2034.
func dayOf(year, month, day string) api.Day {
	number, _ := strconv.Atoi(year) // it is all digits
	switch {
	case len(year) == 2:
		year = "20" + year
	case len(year) == 3 && number < 200:
		year = strconv.Itoa(number + rocEpoch)
	}
	date, err := time.Parse("2006-1-2", year+"-"+month+"-"+day)
	if err != nil {
		return ""
	}
	return api.DayOf(date)
}
