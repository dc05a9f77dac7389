// Package cell reads values as tills write them and people type them. What
// could be read in two ways is an error that names the cause.
package cell

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/unicode/norm"

	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

// Text is a cell without its padding, its control characters, and the marks
// that keep a spreadsheet from taking it for a number or a formula.
func Text(raw string) string {
	text, _ := unmark(raw)
	return text
}

// unmark is [Text], and also reports whether the cell was marked as text, as ="007" and '007 are.
func unmark(raw string) (text string, marked bool) {
	if strings.ContainsRune(raw, ansi.ESC) {
		raw = ansi.Strip(raw)
	}
	text = norm.NFC.String(strings.Join(strings.FieldsFunc(raw, isGap), " "))
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) && r != zeroWidthJoiner {
			return -1
		}
		return r
	}, text)
	switch {
	case len(text) > 2 && strings.HasPrefix(text, `="`) && strings.HasSuffix(text, `"`):
		text = strings.ReplaceAll(text[2:len(text)-1], `""`, `"`)
		marked = true
	case len(text) > 1 && strings.Contains("'`", text[:1]) && strings.Contains("=+-@0123456789", text[1:2]):
		text = text[1:]
		marked = true
	}
	return strings.TrimSpace(text), marked
}

const zeroWidthJoiner = '\u200d' // part of some emoji, and of some scripts' spelling

func isGap(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }

// Defuse puts an apostrophe before text that a spreadsheet would run as a formula. [Text] takes it off again.
func Defuse(text string) string {
	if text != "" && strings.Contains("=+-@", text[:1]) {
		return "'" + text
	}
	return text
}

// simplified maps traditional characters to simplified ones. It has only those that occur in
// headers and in the other words that an import looks for.
var simplified = func() map[rune]rune {
	pairs := []rune("號号碼码編编會会員员戶户顧顾稱称機机電电話话聯联絡络繫系動动項项務务療疗課课產产類类別别總总數数購购買买餘余賸剩" +
		"實实額额價价銷销過过時时間间開开門门屬属辦办發发儲储錢钱贈赠積积點点現现當当帳账賬账狀状態态無无長长終终計计單单" +
		"腦脑圓圆塊块廢废註注銷销結结歸归費费內内導导製制頁页備备條条筆笔記记錄录紅红獎奖勵励組组據据臺台幣币選选隻只匯汇")
	table := map[rune]rune{}
	for i := 0; i < len(pairs); i += 2 {
		table[pairs[i]] = pairs[i+1]
	}
	return table
}()

// Fold is [Text] in the form in which known words are looked up: lower case,
// half width and simplified.
func Fold(raw string) string {
	return strings.Map(func(r rune) rune {
		if simple, has := simplified[r]; has {
			return simple
		}
		return unicode.ToLower(r)
	}, strings.TrimSpace(norm.NFKC.String(Text(raw))))
}

type vocabulary map[string]bool

func anyOf(words string) vocabulary {
	known := vocabulary{}
	for word := range strings.SplitSeq(words, "|") {
		known[word] = true
	}
	return known
}

var nothing = anyOf(`|-|--|---|—|——|–|/|\|\n|?|n/a|null|(null)|none|unknown|无|暂无|未知|不详|空`)

// Empty reports whether a cell is blank, or says that it is.
func Empty(raw string) bool { return nothing[Fold(raw)] }

// Name reads the name of a person or a thing.
func Name(raw string) (api.Name, error) {
	text := Text(raw)
	switch {
	case strings.ContainsRune(text, unicode.ReplacementChar):
		return "", wording.Say("cell.encoding", "Value", text)
	case len([]rune(text)) > api.MaxName:
		return "", wording.Say("cell.too_long", "Max", api.MaxName)
	case !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsGraphic(r) && r != ' ' }):
		return "", nil
	default:
		return api.Name(text), nil
	}
}
