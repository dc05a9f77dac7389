package api

import (
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// The stated limits.
const (
	MaxBody   = 1 << 20
	MaxVisits = 1_000_000
	MaxCount  = 1_000_000_000
	MaxMoney  = 1_000_000_000_000
	MaxName   = 200
	MaxNumber = 64 // characters in a card number, an order or a code
)

type (
	// Key is an idempotency key, and the id of the operation made under it.
	Key string
	// Money is an amount in the currency's minor units.
	Money int64
	// Visits is a number of visits.
	Visits int64
	// Points is a number of points.
	Points int64
	// Count is a number of goods, packs or coupons.
	Count int64
	// Name is a person's or a thing's name, or a reason. It is untrusted text.
	Name string
	// Phone is a phone number as it was typed.
	Phone string
	// Order is the number of a service order in another system or on a ticket.
	Order string
	// PackID identifies a pack: the key of its sale, a dot and a number.
	PackID string
	// Cursor is a place in a list.
	Cursor string

	// BranchCode identifies a branch.
	BranchCode string
	// ServiceCode identifies a service.
	ServiceCode string
	// ProductCode identifies a product.
	ProductCode string
	// GoodsCode identifies a good.
	GoodsCode string
	// BatchCode identifies a batch of coupons.
	BatchCode string
	// StaffCode identifies someone on the staff.
	StaffCode string
	// TokenName identifies a token or a desk.
	TokenName string
)

// ParseKey reads an Idempotency-Key header, bare or in double quotes.
func ParseKey(header string) (Key, error) {
	if len(header) > 1 && header[0] == '"' && header[len(header)-1] == '"' {
		header = header[1 : len(header)-1]
	}
	if len(header) < minKey || len(header) > maxKey || !keyPattern.MatchString(header) {
		return "", BadField(KeyHeader, "must be %s", keyRule)
	}
	return Key(header), nil
}

// CursorAt is the cursor that follows a position in the ledger's order.
func CursorAt(position int64) Cursor { return Cursor(strconv.FormatInt(position, 10)) }

// Position is the inverse of [CursorAt]. The empty cursor is position 0.
func (c Cursor) Position() int64 {
	position, _ := strconv.ParseInt(string(c), 10, 64) // the schema admits only digits
	return position
}

// CardNumber is a card's number as it was given.
type CardNumber string

// Folded is the form in which numbers are compared. Caps Lock, an input method
// and the gaps printed on the plastic must not make one card into two.
func (c CardNumber) Folded() CardNumber {
	return CardNumber(strings.Map(func(r rune) rune {
		if r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, norm.NFKC.String(string(c))))
}

// Digits is the number without its punctuation.
func (p Phone) Digits() string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, string(p))
}

// Masked keeps only the last four digits, and never more than half of them.
func (p Phone) Masked() Phone {
	digits := p.Digits()
	if digits == "" {
		return ""
	}
	return Phone("****" + digits[len(digits)-min(4, len(digits)/2):])
}

// Masked keeps just enough of a name for a cashier to recognise the member: "Mary S*", 张*, 王*明.
func (n Name) Masked() Name {
	words := strings.Fields(string(n))
	if len(words) > 1 {
		surname := []rune(words[len(words)-1])
		if len(surname) > 1 { // a till may pad 张三 to 张 三, and that is not a first name and a surname
			return Name(words[0]) + " " + Name(surname[:1]) + "*"
		}
	}
	letters := []rune(strings.Join(words, ""))
	switch len(letters) {
	case 0:
		return ""
	case 1, 2:
		return Name(letters[:1]) + "*"
	default:
		return Name(letters[:1]) + "*" + Name(letters[len(letters)-1:])
	}
}

// Day is a business day, as YYYY-MM-DD. Days sort as text.
type Day string

// DayOf is the date on t's wall clock.
func DayOf(t time.Time) Day { return Day(t.Format(time.DateOnly)) }

// Date is the day's midnight in UTC, for date arithmetic.
func (d Day) Date() time.Time {
	date, _ := time.Parse(time.DateOnly, string(d)) // the schema admits only dates
	return date
}

// Plus is the day n days later.
func (d Day) Plus(n int) Day { return DayOf(d.Date().AddDate(0, 0, n)) }

// Since is how many days have passed since an earlier day.
func (d Day) Since(earlier Day) int {
	return int((d.Date().Unix() - earlier.Date().Unix()) / (24 * 60 * 60))
}

// Instant is a moment in Unix milliseconds. It is RFC 3339 on the wire.
type Instant int64

// InstantOf drops what t holds below a millisecond.
func InstantOf(t time.Time) Instant { return Instant(t.UnixMilli()) }

// Time is the instant in UTC.
func (i Instant) Time() time.Time { return time.UnixMilli(int64(i)).UTC() }

// Add is the instant d later.
func (i Instant) Add(d time.Duration) Instant { return i + Instant(d.Milliseconds()) }

// Apart is the time between two instants, whichever came first.
func (i Instant) Apart(other Instant) time.Duration { return i.Time().Sub(other.Time()).Abs() }

// MarshalText writes RFC 3339.
func (i Instant) MarshalText() ([]byte, error) {
	return i.Time().AppendFormat(nil, time.RFC3339Nano), nil
}

// UnmarshalText reads RFC 3339.
func (i *Instant) UnmarshalText(text []byte) error {
	var t time.Time
	if err := t.UnmarshalText(text); err != nil {
		return err
	}
	*i = InstantOf(t)
	_, err := t.UTC().MarshalText() // an offset can carry it out of the years that can be written back
	return err
}
