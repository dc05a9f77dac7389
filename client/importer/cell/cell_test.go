package cell

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode"

	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

// outcome is a value, or the cause of its error.
func outcome[T any](value T, err error) string {
	if message, is := errors.AsType[*wording.Message](err); is {
		return strings.TrimPrefix(message.ID, "cell.")
	}
	return fmt.Sprint(value)
}

func expect[T any](t *testing.T, parse func(string) (T, error), spellings map[string][]string) {
	t.Helper()
	for want, texts := range spellings {
		for _, text := range texts {
			if got := outcome(parse(text)); got != want {
				t.Errorf("%q gives %q, want %q", text, got, want)
			}
		}
	}
}

func TestCardNumbers(t *testing.T) {
	expect(t, Card, map[string][]string{
		"00420":      {"00420", " 00420\t", "'00420", "`00420", `="00420"`, "００４２０", "\u200e00420\x00"},
		"7700000010": {"7700000010.0", "7.700000010E+09", "7.70000001E9"},
		"12E34":      {"12E34"}, // hexadecimal, from a reader
		"6.2E+18":    {`="6.2E+18"`},
		"-7":         {"'-7"},
		"damaged_card": {
			"6.2E+18",
			"6,22202E+15",
			"7.7E+09",
			"6E+18",
			"6.222021234567890E+15",
			"7,700,000,010",
			"7.700.000.010",
			"1-Feb",
			"2月1日",
		},
		"no_card":    {"", "  ", "NULL", "-"},
		"not_a_card": {"1;Ann;5", "#N/A!", "制表人:小王"},
		"too_long":   {strings.Repeat("7", 65)},
		"encoding":   {"7\xff"},
	})
}

func TestLongCardsThatAllEndInZerosAreDamaged(t *testing.T) {
	var cards LongCards
	cards.See("6222021234567890000")
	check := func(text string) string { return outcome("sound", cards.Check(text)) }
	Equal(t, check("6222021234567890000"), "zeroed_card")
	Equal(t, check("'6222021234567890000"), "sound")
	Equal(t, check("622202123456000"), "sound")
	cards.See("6222021234567890001")
	Equal(t, check("6222021234567890000"), "sound")
}

func TestPhoneNumbers(t *testing.T) {
	expect(t, Phone, map[string][]string{
		"13900001111":   {"139 0000 1111", "139-0000-1111", "13900001111.0", "1.3900001111E+10", "１３９００００１１１１"},
		"+85291234567":  {"+852 9123 4567", "'+852 9123-4567"},
		"":              {"", "无", "N/A"},
		"damaged_phone": {"1.39E+10"},
		"not_a_phone":   {"139****1111", "13900001111,13900002222"},
	})
}

func TestAmounts(t *testing.T) {
	expect(t, Numbers{Currency: "CNY"}.Money, map[string][]string{
		"123450": {
			"1234.5", "1,234.50", "1.234,50", "1234,5", "1 234,50", "1\u00a0234.5", "1'234.50", "￥1,234.50", "1234.5元", "RMB 1234.5",
			"1234.50 CNY", "NT$1,234.5", "１２３４．５", "1234。5", "1.2345E+3", "1234.5000", "1234.4999999999998", "+1234.5",
		},
		"150000":           {"1,500", "1500"},
		"12345600":         {"1,23,456"},
		"50":               {".5", "0,5", "0.500"},
		"ambiguous_number": {"1.500"},
		"too_precise":      {"1234.567"},
		"negative":         {"-5", "(5.00)", "¥-5", "-¥5", "5.00-"},
		"too_large":        {"10000000000.01", "1e99"},
		"not_a_number":     {"1.5万", "about 5", "#DIV/0!", "NaN", "1,2,3", "USD 5", "50分", "元", ".", "1/2", "0x10", "e5"},
	})
	expect(t, Numbers{Currency: "JPY"}.Money, map[string][]string{"1500": {"¥1,500"}, "not_whole": {"1500.5"}})
	expect(t, Numbers{Currency: "KWD"}.Money, map[string][]string{"1500": {"1.5"}, "ambiguous_number": {"1,500"}})
	expect(t, func(text string) (int64, error) { return Numbers{}.Count(text, 2000) }, map[string][]string{
		"7": {"7", "7次", "7.0", "７", "7 visits", "7堂"}, "1200": {"1,200"}, "not_whole": {"7.5"}, "too_large": {"2001"},
	})
}

func TestTheRestOfTheFileDecidesADecimalMark(t *testing.T) {
	for others, want := range map[string]string{"2,50": "150000", "2.50": "150", "2.50 2,50": "ambiguous_number"} {
		numbers := Numbers{Currency: "EUR"}
		for other := range strings.FieldsSeq(others) {
			numbers.See(other)
		}
		Equal(t, outcome(numbers.Money("1.500")), want)
	}
	Equal(t, outcome(Numbers{Currency: "EUR", Decimal: ","}.Money("1.500")), "150000")
}

func TestDates(t *testing.T) {
	expect(t, Dates{Zone: time.FixedZone("", 8*60*60)}.LastDay, map[string][]string{
		"2034-08-27": {
			"2034-08-27", "2034/8/27", "2034.08.27", "2034年8月27日", "34年8月27日", "20340827", "２０３４－０８－２７", "27/08/2034", "8/27/2034",
			"27.08.2034", "8/27/34", "27 Aug 2034", "27-Aug-34", "August 27, 2034", "Sunday, 27th August 2034", "49183", "49183.99998",
			"2034-08-27 23:59:59", "2034/8/27 下午 11:59:00", "8/27/2034 12:00 AM", "2034-08-27T00:00:00", "2034年8月27日23:59",
			"2034-08-26T16:00:00Z", "民國123年8月27日", "123/08/27", "2033-08-28 至 2034-08-27", "2033/8/28~2034/8/27",
		},
		"2034-05-05": {"05/05/2034"},
		"": {
			"", "永久", "長期有效", "无限期", "不限", "Never", "no expiry", "-", "9999-12-31", "9999/12/31 23:59:59", "2958465",
			"0000-00-00 00:00:00", "2033-08-28至永久",
		},
		"ambiguous_date":   {"03/04/2034", "27/08/30"},
		"placeholder_date": {"1970-01-01", "1899/12/30", "0001-01-01"},
		"not_a_date":       {"2034-02-30", "13/13/2034", "2034-08", "12个月", "365", "0", "8月27日", "########", "未激活"},
	})
	Equal(t, outcome(Dates{From1904: true}.LastDay("47721")), "2034-08-27")
}

func TestTheRestOfTheColumnDecidesADate(t *testing.T) {
	for others, want := range map[string]string{
		"25/01/2034": "2034-04-03", "01/25/2034": "2034-03-04", "2034-01-25": "ambiguous_date", "25/01/2034 01/25/2034": "ambiguous_date",
	} {
		var dates Dates
		for other := range strings.FieldsSeq(others + " 03/04/2034") {
			dates.See(other)
		}
		Equal(t, outcome(dates.LastDay("03/04/2034")), want)
	}
	expect(t, Dates{Order: "mdy"}.LastDay, map[string][]string{"2034-03-04": {"03/04/2034", "2034-03-04"}, "against_order": {"25/01/2034"}})
}

func FuzzDates(f *testing.F) {
	for _, seed := range []string{"2034年8月27日", "27/08/30", "49183.5", "2999999", "27 Aug 34", "0000-01-01T00:00:00+14:00", "1至永久"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var dates Dates
		dates.See(text)
		if day, err := dates.LastDay(text); err == nil && day != "" {
			Equal(t, api.DayOf(day.Date()), day)
			Equal(t, outcome(dates.LastDay(string(day))), string(day))
		}
	})
}

func FuzzAmounts(f *testing.F) {
	for _, seed := range []string{"￥1,234.50", "1.234,5", "1e9", "200.50000000000003", "(5)"} {
		f.Add(seed, uint32(123456789))
	}
	f.Fuzz(func(t *testing.T, text string, minor uint32) {
		numbers := Numbers{Currency: "CNY"}
		numbers.See(text)
		if amount, err := numbers.Money(text); err == nil && (amount < 0 || amount > api.MaxMoney) {
			t.Fatal(amount)
		}
		for _, format := range []string{"%d.%02d", "%d,%02d 元"} {
			Equal(t, outcome(numbers.Money(fmt.Sprintf(format, minor/100, minor%100))), fmt.Sprint(minor))
		}
	})
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{"=1+1", "\x1b[31mAnn\x00", `="007"`, "'-7", "1.2E5", "@x\u202e"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		text := Text(raw)
		if strings.ContainsFunc(text, unicode.IsControl) || strings.IndexAny(Defuse(text), "=+-@") == 0 {
			t.Fatalf("%q", text)
		}
		if card, err := Card(raw); err == nil && card.Folded() == "" {
			t.Fatalf("%q", card)
		}
	})
}
