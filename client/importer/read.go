package importer

import (
	"regexp"
	"slices"
	"strings"

	"example.com/punchcard/client/importer/cell"
	"example.com/punchcard/client/importer/table"
	"example.com/punchcard/client/importer/wording"
)

// read spools the file's rows, and learns how it writes numbers and dates.
func (p *Plan) read(path string) error {
	file, err := table.Open(path, p.options.Encoding)
	if err != nil {
		return err
	}
	defer file.Close()
	found, header, err := locate(file, p.options.Sheet, p.options.Mapping)
	if err != nil {
		return err
	}
	p.layout.header = header
	p.layout.separator = found.Separator
	p.layout.dates.From1904 = file.From1904
	p.describe(file, found)
	if file.Lines > table.MaxRows && tooManyRows(found, header) {
		return errTooManyRows
	}
	for row, err := range found.Rows {
		if err == nil && row.Number > header.row {
			err = p.take(row)
		}
		if err != nil {
			return err
		}
		if err := p.progress(Reading, row.Number, file.Lines); err != nil {
			return err
		}
	}
	if p.Rows == 0 {
		return wording.Say("file.no_rows")
	}
	return nil
}

var errTooManyRows = wording.Say("file.too_many_rows", "Max", table.MaxRows)

// tooManyRows only counts, which is many times quicker than reading.
func tooManyRows(found table.Table, h header) bool {
	count := 0
	for row, err := range found.Rows {
		if err == nil && row.Number > h.row && looksLikeCard(h.cell(row.Cells, Card)) {
			count++
			if count > table.MaxRows {
				return true
			}
		}
	}
	return false
}

func (p *Plan) take(row table.Row) error {
	l := &p.layout
	switch l.kindOf(row.Cells) {
	case blankRow:
		return nil
	case totalsRow:
		p.statedTotals = row
		return nil
	case remarkRow:
		return p.note(Note, row.Number, "", "", wording.Say("note.remark", "Value", cell.Text(strings.Join(row.Cells, " "))))
	case dataRow:
	}
	p.Rows++
	if p.Rows > table.MaxRows {
		return errTooManyRows
	}
	if len(p.firstRows) < previewRows {
		p.firstRows = append(p.firstRows, row)
	}
	l.see(row.Cells)
	card, _ := cell.Card(l.cell(row.Cells, Card)) // the fault is reported with the row's others
	return p.spool.keep(row, card.Folded())
}

type rowKind int

const (
	dataRow rowKind = iota
	blankRow
	totalsRow
	remarkRow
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
	if !slices.ContainsFunc(filled, func(text string) bool { return !slices.Contains(h.names, cell.Text(text)) }) {
		return blankRow // or the header again, on a new page
	}
	first := cell.Fold(filled[0])
	switch labelled := card == "" || card == first; {
	case labelled && totalsLabel.MatchString(first):
		return totalsRow
	case labelled && remark.MatchString(first) && (!cell.Empty(first) || len(filled) == 1),
		!slices.ContainsFunc(filled, func(text string) bool { return !unit.MatchString(cell.Fold(text)) }):
		return remarkRow
	default:
		return dataRow
	}
}
