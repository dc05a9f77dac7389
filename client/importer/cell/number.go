package cell

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/bojanz/currency"

	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

// Numbers is how a file writes amounts and counts.
type Numbers struct {
	Currency string
	Decimal  string // "." or ",", if the operator has said which

	sawPoint, sawComma bool // some number in the file can only have this as its decimal mark
}

var (
	affixes = regexp.MustCompile(`^(rmb|nt\$?|hk\$|mop\$|us\$|[sa]\$|rm|\p{Sc})|` +
		`(rmb|元整?|圆|块|次|回|堂|节|積分|积分|分|点|visits?|sessions?|times|points?|pts|\p{Sc})$`)
	// Thousands come in threes, or in India's twos.
	withPoint = regexp.MustCompile(`^(\d*(\.\d*)?(e[+-]?\d\d?)?|[1-9]\d{0,2}([, '’]\d{2,3})*[, '’]\d{3}(\.\d*)?)$`)
	withComma = regexp.MustCompile(`^(\d+(,\d+)?(e[+-]?\d\d?)?|[1-9]\d{0,2}([. '’]\d{3})+(,\d+)?)$`)
	ungrouped = strings.NewReplacer(" ", "", "'", "", "’", "")
	unlimited = anyOf("unlimited|no limit|infinite|∞|不限|不限次|不限次数|无限|无限次|无限制|无限次数|不限制")
)

// bare takes off a currency or a unit: "￥1,234.50" gives "1,234.50", and "7次" gives "7".
func (n Numbers) bare(raw string) string {
	text := strings.ReplaceAll(Fold(raw), "。", ".")
	if strings.Trim(text, "0123456789.,") == "" {
		return text
	}
	code := strings.ToLower(n.Currency)
	return strings.TrimSpace(affixes.ReplaceAllString(strings.TrimSuffix(strings.TrimPrefix(text, code), code), ""))
}

// See notes which decimal mark a number has, if it can have only one.
func (n *Numbers) See(raw string) {
	text := n.bare(raw)
	if !strings.ContainsAny(text, ".,") {
		return
	}
	point := withPoint.MatchString(text)
	comma := withComma.MatchString(text)
	if point && !comma {
		n.sawPoint = true
	}
	if comma && !point {
		n.sawComma = true
	}
}

// Money reads an amount. It never rounds.
func (n Numbers) Money(raw string) (api.Money, error) {
	digits, _ := currency.GetDigits(n.Currency) // HQ checked the currency
	if strings.HasSuffix(Fold(raw), "分") {      // a hundredth of a yuan, or points in the wrong column
		return 0, wording.Say("cell.not_a_number", "Value", Text(raw))
	}
	minor, err := n.scaled(raw, int(digits), api.MaxMoney)
	return api.Money(minor), err
}

// Count reads a whole number.
func (n Numbers) Count(raw string, most int64) (int64, error) { return n.scaled(raw, 0, most) }

// Unlimited reports whether a number of visits says that there is no limit.
func Unlimited(raw string) bool { return unlimited[Fold(raw)] }

// scaled reads a number and moves its decimal point to the right: with 2 decimals, "12.5" is 1250.
func (n Numbers) scaled(raw string, decimals int, most int64) (int64, error) {
	text := n.bare(raw)
	if strings.IndexAny(text, "-−(") == 0 || strings.HasSuffix(text, "-") {
		return 0, wording.Say("cell.negative", "Value", Text(raw))
	}
	text, err := n.canonical(strings.TrimPrefix(text, "+"), decimals, Text(raw))
	if err != nil {
		return 0, err
	}
	// Binary fractions leave noise beyond the digits that a spreadsheet shows: 200.50000000000003.
	rough, err := strconv.ParseFloat(text, 64)
	if err == nil && len(text) > keptDigits+1 {
		text = strconv.FormatFloat(rough, 'e', keptDigits-1, 64)
	}
	value, valid := new(big.Rat).SetString(text)
	if !valid {
		return 0, wording.Say("cell.not_a_number", "Value", Text(raw))
	}
	for range decimals {
		value.Mul(value, big.NewRat(10, 1))
	}
	switch {
	case value.Cmp(big.NewRat(most, 1)) > 0:
		mostUnscaled := strings.TrimSuffix(strconv.FormatInt(most, 10), strings.Repeat("0", decimals))
		return 0, wording.Say("cell.too_large", "Value", Text(raw), "Max", mostUnscaled)
	case !value.IsInt() && decimals == 0:
		return 0, wording.Say("cell.not_whole", "Value", Text(raw))
	case !value.IsInt():
		return 0, wording.Say("cell.too_precise", "Value", Text(raw), "Max", decimals)
	default:
		return value.Num().Int64(), nil
	}
}

// canonical writes a number with a decimal point and no thousands.
func (n Numbers) canonical(text string, decimals int, shown string) (string, error) {
	point := n.Decimal != "," && withPoint.MatchString(text)
	comma := n.Decimal != "." && withComma.MatchString(text)
	// 1,500 and 1.500 can each be read in two ways, so the file's other numbers decide. If they
	// show neither mark, 1,500 is taken for thousands, unless the currency has three decimals.
	if point && comma && strings.ContainsAny(text, ".,") {
		switch {
		case n.sawPoint != n.sawComma:
			point = n.sawPoint
		case n.sawComma || strings.Contains(text, ".") || decimals >= 3:
			return "", wording.Say("cell.ambiguous_number", "Value", shown)
		}
	}
	switch {
	case len(text) > api.MaxNumber || (!point && !comma):
		return "", wording.Say("cell.not_a_number", "Value", shown)
	case point:
		return ungrouped.Replace(strings.ReplaceAll(text, ",", "")), nil
	default:
		return ungrouped.Replace(strings.ReplaceAll(strings.ReplaceAll(text, ".", ""), ",", ".")), nil
	}
}
