package api

import (
	"regexp"

	"github.com/danielgtaylor/huma/v2"
)

const (
	minKey, maxKey = 8, 128
	keyRule        = "8 to 128 characters of A-Z a-z 0-9 _ . : -"
)

var (
	keyPattern   = regexp.MustCompile(`^[A-Za-z0-9_.:-]+$`)
	phonePattern = regexp.MustCompile(`^[0-9+() .-]{0,32}$`)
	codePattern  = regexp.MustCompile(`^[^\pC\pZ]+$`)
	pinPattern   = regexp.MustCompile(`^[0-9]{4,12}$`)
)

// Valid reports whether HQ would take the number.
func (p Phone) Valid() bool { return phonePattern.MatchString(string(p)) }

// Valid reports whether HQ would take the code.
func (c BranchCode) Valid() bool {
	return codePattern.MatchString(string(c)) && len([]rune(c)) <= MaxNumber
}

// Valid reports whether HQ would take the PIN.
func (p PIN) Valid() bool { return pinPattern.MatchString(string(p)) }

// Each value type states its own limits, so no route can forget them.

func number(least, most float64) *huma.Schema {
	return &huma.Schema{Type: huma.TypeInteger, Minimum: &least, Maximum: &most}
}

func text(most int, pattern, meaning string) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, MaxLength: &most, Pattern: pattern, PatternDescription: meaning}
}

func code() *huma.Schema {
	return text(MaxNumber, codePattern.String(), "a code without spaces")
}

func oneOf(choices ...any) *huma.Schema { return &huma.Schema{Type: huma.TypeString, Enum: choices} }

func (Money) Schema(huma.Registry) *huma.Schema       { return number(0, MaxMoney) }
func (Visits) Schema(huma.Registry) *huma.Schema      { return number(0, MaxVisits) }
func (Points) Schema(huma.Registry) *huma.Schema      { return number(0, MaxMoney) }
func (Count) Schema(huma.Registry) *huma.Schema       { return number(0, MaxCount) }
func (GoodsCode) Schema(huma.Registry) *huma.Schema   { return code() }
func (BatchCode) Schema(huma.Registry) *huma.Schema   { return code() }
func (Consent) Schema(huma.Registry) *huma.Schema     { return code() }
func (Cause) Schema(huma.Registry) *huma.Schema       { return oneOf("shop", "member", "cooling_off") }
func (BranchCode) Schema(huma.Registry) *huma.Schema  { return code() }
func (ServiceCode) Schema(huma.Registry) *huma.Schema { return code() }
func (ProductCode) Schema(huma.Registry) *huma.Schema { return code() }
func (StaffCode) Schema(huma.Registry) *huma.Schema   { return code() }
func (TokenName) Schema(huma.Registry) *huma.Schema   { return code() }
func (Period) Schema(huma.Registry) *huma.Schema      { return oneOf("day", "week", "month", "member") }

func (Role) Schema(huma.Registry) *huma.Schema {
	return oneOf("performer", "cashier", "manager", "owner")
}

func (Scope) Schema(huma.Registry) *huma.Schema {
	return oneOf("read", "redeem", "sell", "spend", "discount", "give", "reverse", "stock", "reports", "catalogue")
}

func (Method) Schema(huma.Registry) *huma.Schema {
	return oneOf("cash", "card", "wechat", "alipay", "voucher", "wallet", "points")
}

func (Key) Schema(huma.Registry) *huma.Schema {
	key := text(maxKey, keyPattern.String(), keyRule)
	key.MinLength = new(minKey)
	return key
}

func (PackID) Schema(huma.Registry) *huma.Schema {
	return text(maxKey+8, keyPattern.String(), "a pack's id")
}

// PostgreSQL cannot store NUL. Other control characters are kept, and every
// place that shows a name strips them.
func (Name) Schema(huma.Registry) *huma.Schema {
	return text(MaxName, `^[^\x00]*[^\pC\pZ][^\x00]*$`, "text that is not blank")
}

func (CardNumber) Schema(huma.Registry) *huma.Schema {
	return text(MaxNumber, `^\PC*[\pL\pN]\PC*$`, "a card number")
}

func (CouponCode) Schema(huma.Registry) *huma.Schema {
	return text(MaxNumber, `^\PC*$`, "a coupon's code")
}

func (Order) Schema(huma.Registry) *huma.Schema {
	return text(MaxNumber, `^([^\pC\pZ](\PC*[^\pC\pZ])?)?$`, "an order number without spaces around it")
}

func (Phone) Schema(huma.Registry) *huma.Schema {
	return text(32, phonePattern.String(), "a phone number")
}

func (PIN) Schema(huma.Registry) *huma.Schema { return text(12, pinPattern.String(), "4 to 12 digits") }

func (Cursor) Schema(huma.Registry) *huma.Schema {
	return text(18, `^[0-9]*$`, `the "next" of an earlier page`)
}

func (Day) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Format: "date"}
}

func (Instant) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Format: "date-time"}
}
