package sheet

import (
	"cmp"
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
	row        int
}

func newXLSX(currencyCode string) *xlsxFile {
	digits, _ := currency.GetDigits(currencyCode)
	f := &xlsxFile{File: excelize.NewFile(), digits: int(digits)}
	pattern := strings.TrimSuffix("#,##0."+strings.Repeat("0", f.digits), ".")
	f.moneyStyle, _ = f.NewStyle(&excelize.Style{CustomNumFmt: &pattern}) // fails only for an empty pattern
	return f
}

// turn begins a sheet: the first, or the next when one is full.
func (f *xlsxFile) turn(page api.Table) (err error) {
	name := page.Title
	if f.stream == nil {
		err = f.SetSheetName(f.GetSheetName(0), name)
	} else {
		name = fmt.Sprint(name, " ", f.SheetCount+1)
		_, err = f.NewSheet(name)
		err = cmp.Or(err, f.stream.Flush())
	}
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
	f.row = 1
	frozen := &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}
	return cmp.Or(f.stream.SetColWidth(1, len(headings), 18), f.stream.SetPanes(frozen), f.stream.SetRow("A1", headings))
}

func (f *xlsxFile) add(page api.Table) (err error) {
	if f.stream == nil {
		err = f.turn(page)
	}
	values := make([]any, len(page.Columns))
	for _, row := range page.Rows {
		if err == nil && f.row == excelize.TotalRows {
			err = f.turn(page)
		}
		if err != nil {
			return err
		}
		for i, cell := range row {
			values[i] = f.valueOf(cell, page.Columns[i])
		}
		f.row++
		err = f.stream.SetRow(fmt.Sprint("A", f.row), values)
	}
	return err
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
