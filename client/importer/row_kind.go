package importer

import (
	"regexp"
	"slices"
	"strings"

	"example.com/punchcard/client/importer/cell"
)

// A rowKind is what a row below the header is. Tills put more than members there.
type rowKind int

const (
	dataRow  rowKind = iota
	blankRow         // empty, or the header again on a new page
	totalsRow
	remarkRow // a subtotal, a footer, or a row of units
)

var (
	totalsLabel = regexp.MustCompile(`^(合 ?计|总 ?计|汇总|总和|(grand )?totals?|sum)( ?[:(].*)?$|^(合计|总计|共)计? ?\d+ ?[条笔人位行]`)
	remark      = regexp.MustCompile(`^(小 ?计|本页|制表|导出|汇出|打印|列印|操作员|备注|说明|注:|第 ?\d+ ?页|sub-? ?total|page \d|` +
		`(exported|printed|generated)\b|notes?:|end of |\d+ (rows|records)\b)|^[^\pL\pN]+$`)
	unit = regexp.MustCompile(`^([(\[].*[)\]]|[元次分-]|\p{Sc}|rmb|cny|twd|hkd|usd|eur|gbp)$`)
)

const digits = "0123456789"

func looksLikeCard(raw string) bool {
	text := strings.ToLower(cell.Text(raw))
	return strings.ContainsAny(text, digits) && strings.Trim(text, digits+"abcdefghijklmnopqrstuvwxyz-") == ""
}

// kindOf sets aside only what cannot be a member. Anything else is data, and
// is reported if it is bad.
func (h header) kindOf(cells []string) rowKind {
	if looksLikeCard(h.cell(cells, Card)) {
		return dataRow
	}
	card := cell.Fold(h.cell(cells, Card))
	filled := slices.DeleteFunc(slices.Clone(cells), func(text string) bool { return cell.Text(text) == "" })
	if every(filled, func(text string) bool { return slices.Contains(h.names, cell.Text(text)) }) {
		return blankRow
	}
	// A label such as "Total" is the row's first cell, and nothing else stands in the card's column.
	first := cell.Fold(filled[0])
	labelled := card == "" || card == first
	switch {
	case labelled && totalsLabel.MatchString(first):
		return totalsRow
	case labelled && remark.MatchString(first) && (!cell.Empty(first) || len(filled) == 1):
		return remarkRow
	case every(filled, func(text string) bool { return unit.MatchString(cell.Fold(text)) }):
		return remarkRow
	default:
		return dataRow
	}
}

// every reports whether something holds for all of the cells. It is true if there are none.
func every(cells []string, holds func(string) bool) bool {
	for _, text := range cells {
		if !holds(text) {
			return false
		}
	}
	return true
}
