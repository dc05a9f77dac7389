package sheet

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/bojanz/currency"
	"github.com/xuri/excelize/v2"

	"example.com/punchcard/hq-server/api"
)

// An xlsxFile streams its rows to a temporary file. Strings are stored as strings, never as formulas.
type xlsxFile struct {
	*excelize.File
	digits     int
	moneyStyle int
	stream     *excelize.StreamWriter
	row        int // the number of the last row written in this sheet
}

func newXLSX(currencyCode string) *xlsxFile {
	digits, _ := currency.GetDigits(currencyCode)
	f := &xlsxFile{File: excelize.NewFile(), digits: int(digits)}
	pattern := strings.TrimSuffix("#,##0."+strings.Repeat("0", f.digits), ".")
	f.moneyStyle, _ = f.NewStyle(&excelize.Style{CustomNumFmt: &pattern}) // fails only for an empty pattern
	return f
}

// addSheet makes a sheet and returns its name. The first has the report's title. When a sheet
// is full, the rows go on in another, such as "entries 2".
func (f *xlsxFile) addSheet(title string) (name string, err error) {
	if f.stream == nil {
		return title, f.SetSheetName(f.GetSheetName(0), title)
	}
	name = fmt.Sprint(title, " ", f.SheetCount+1)
	if _, err := f.NewSheet(name); err != nil {
		return "", err
	}
	return name, f.stream.Flush()
}

// startSheet makes a sheet, and writes its headings in a row that does not scroll.
func (f *xlsxFile) startSheet(page api.Table) error {
	name, err := f.addSheet(page.Title)
	if err != nil {
		return err
	}
	f.stream, err = f.NewStreamWriter(name)
	if err != nil {
		return err
	}
	headings := make([]any, len(page.Columns))
	for i, column := range page.Columns {
		headings[i] = column.Heading
	}
	if err := f.stream.SetColWidth(1, len(headings), 18); err != nil {
		return err
	}
	frozen := &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}
	if err := f.stream.SetPanes(frozen); err != nil {
		return err
	}
	f.row = 1
	return f.stream.SetRow("A1", headings)
}

func (f *xlsxFile) add(page api.Table) error {
	if f.stream == nil {
		if err := f.startSheet(page); err != nil {
			return err
		}
	}
	values := make([]any, len(page.Columns))
	for _, row := range page.Rows {
		if f.row == excelize.TotalRows {
			if err := f.startSheet(page); err != nil {
				return err
			}
		}
		for i, cell := range row {
			values[i] = f.valueOf(cell, page.Columns[i])
		}
		f.row++
		if err := f.stream.SetRow(fmt.Sprint("A", f.row), values); err != nil {
			return err
		}
	}
	return nil
}

func (f *xlsxFile) valueOf(cell api.Cell, column api.Column) any {
	switch {
	case cell == api.Cell{}:
		return nil
	case !cell.IsNumber:
		return cell.Text
	case column.Type == api.MoneyColumn:
		return excelize.Cell{StyleID: f.moneyStyle, Value: float64(cell.Number) / math.Pow10(f.digits)}
	default:
		return cell.Number
	}
}

func (f *xlsxFile) finish(to io.Writer) error {
	if err := f.stream.Flush(); err != nil {
		return err
	}
	return f.Write(to)
}
