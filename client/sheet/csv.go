package sheet

import (
	"encoding/csv"
	"io"
	"strings"

	"example.com/punchcard/hq-server/api"
)

type csvFile struct {
	*csv.Writer
	currency string
	begun    bool
}

func newCSV(to io.Writer, currency string) *csvFile {
	f := &csvFile{Writer: csv.NewWriter(to), currency: currency}
	f.UseCRLF = true
	return f
}

func (f *csvFile) add(page api.Table) error {
	record := make([]string, len(page.Columns))
	if !f.begun {
		for i, column := range page.Columns {
			record[i] = column.Heading
		}
		f.begun = true
		record[0] = "\ufeff" + record[0] // without it, Excel reads Chinese in the system's code page
		_ = f.Write(record)              // Error has it
	}
	for _, row := range page.Rows {
		for i, cell := range row {
			record[i] = Show(cell, page.Columns[i], f.currency)
			if !cell.IsNumber {
				record[i] = asText(cell.Text, page.Columns[i].Type)
			}
		}
		_ = f.Write(record)
	}
	return f.Error()
}

// asText keeps Excel from rounding a code or dropping its zeros, and from running any text.
func asText(text string, holds api.ColumnType) string {
	switch {
	case text == "":
		return ""
	case holds == api.CodeColumn:
		return `="` + strings.ReplaceAll(text, `"`, `""`) + `"`
	case strings.IndexAny(strings.TrimLeft(text, " "), "=+-@\t\r") == 0:
		return "'" + text
	default:
		return text
	}
}

func (f *csvFile) finish(io.Writer) error {
	f.Flush()
	return f.Error()
}
