package sheet

import (
	"encoding/csv"
	"io"
	"strings"

	"example.com/punchcard/hq-server/api"
)

type csvFile struct {
	*csv.Writer
	currency    string
	hasHeadings bool
}

func newCSV(to io.Writer, currency string) *csvFile {
	f := &csvFile{Writer: csv.NewWriter(to), currency: currency}
	f.UseCRLF = true
	return f
}

func (f *csvFile) add(page api.Table) error {
	record := make([]string, len(page.Columns))
	if !f.hasHeadings {
		for i, column := range page.Columns {
			record[i] = column.Heading
		}
		f.hasHeadings = true
		record[0] = "\ufeff" + record[0] // without it, Excel reads Chinese in the system's code page
		_ = f.Write(record)              // Error, below, reports a write that failed
	}
	for _, row := range page.Rows {
		for i, cell := range row {
			if cell.IsNumber {
				record[i] = Show(cell, page.Columns[i], f.currency)
			} else {
				record[i] = asText(cell.Text, page.Columns[i].Type)
			}
		}
		_ = f.Write(record)
	}
	return f.Error()
}

// asText marks a cell so that Excel leaves it as text. A code such as 0042 is written ="0042",
// so that it is not rounded and keeps its zeros. Text that starts like a formula gets an apostrophe.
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
