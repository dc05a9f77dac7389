package importer

import (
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
		if err != nil {
			return err
		}
		if row.Number > header.row {
			if err := p.take(row); err != nil {
				return err
			}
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

// tooManyRows counts the rows that have a card number. That is many times quicker than
// spooling them, so a file that is too long is refused early.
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

// take deals with one row below the header.
func (p *Plan) take(row table.Row) error {
	switch p.layout.kindOf(row.Cells) {
	case blankRow:
		return nil
	case totalsRow:
		p.statedTotals = row
		return nil
	case remarkRow:
		return p.note(Note, row.Number, "", "", wording.Say("note.remark", "Value", cell.Text(strings.Join(row.Cells, " "))))
	default:
		return p.takeData(row)
	}
}

func (p *Plan) takeData(row table.Row) error {
	p.Rows++
	if p.Rows > table.MaxRows {
		return errTooManyRows
	}
	if len(p.firstRows) < previewRows {
		p.firstRows = append(p.firstRows, row)
	}
	p.layout.see(row.Cells)
	card, _ := cell.Card(p.layout.cell(row.Cells, Card)) // a bad card is reported later, with the row's other faults
	return p.spool.keep(row, card.Folded())
}
