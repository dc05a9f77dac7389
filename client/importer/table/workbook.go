package table

import (
	"archive/zip"
	"fmt"
	"iter"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"example.com/punchcard/client/importer/wording"
)

const (
	maxUnpacked = 1 << 30
	maxRatio    = 100      // real sheets unpack to 5 to 30 times their size
	maxHeld     = 32 << 20 // for the parts that excelize holds in memory, since it cannot stream them
	smallBytes  = 2 << 20  // a part above this is unpacked to a temporary file
)

type workbook struct {
	*excelize.File
	small  bool // small enough to ask for a cell's type, which loads the whole sheet into memory
	padded bool // some number format adds leading zeros
}

func openWorkbook(file *os.File, size int64) (*File, error) {
	unpacked, err := unpackedSize(file, size)
	if err != nil {
		return nil, err
	}
	book := workbook{small: unpacked <= smallBytes}
	book.File, err = excelize.OpenFile(file.Name(), excelize.Options{UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: smallBytes})
	if err != nil || book.SheetCount == 0 {
		if book.File != nil {
			book.Close()
		}
		return nil, wording.Say("file.not_a_workbook")
	}
	if formats := book.Styles.NumFmts; formats != nil {
		for _, format := range formats.NumFmt {
			book.padded = book.padded || strings.HasPrefix(format.FormatCode, "00")
		}
	}
	properties, err := book.GetWorkbookProps()
	if err != nil {
		book.Close()
		return nil, fmt.Errorf("reading the workbook's properties: %w", err)
	}
	opened := &File{Closer: book, From1904: properties.Date1904 != nil && *properties.Date1904}
	for _, sheet := range book.GetSheetList() {
		opened.Tables = append(opened.Tables, Table{Sheet: sheet, Rows: book.rows(sheet)})
	}
	return opened, nil
}

// unpackedSize adds up the sizes in the archive's directory, and refuses a zip bomb without unpacking
// it. Those sizes can be relied on: archive/zip never gives more of a part than is stated.
func unpackedSize(file *os.File, size int64) (total uint64, err error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return 0, wording.Say("file.not_a_workbook")
	}
	var held uint64
	for _, part := range archive.File {
		bytes := min(part.UncompressedSize64, maxUnpacked+1)
		total += bytes
		name := strings.ToLower(part.Name)
		streamed := strings.HasPrefix(name, "xl/worksheets/sheet") || name == "xl/sharedstrings.xml"
		if !streamed || bytes <= smallBytes {
			held += bytes
		}
	}
	if total > maxUnpacked || held > maxHeld || total > max(maxRatio*uint64(size), smallBytes) {
		return 0, wording.Say("file.unpacks_too_large", "Max", maxUnpacked>>20, "Ratio", maxRatio, "Held", maxHeld>>20)
	}
	return total, nil
}

// rows gives values as they are stored, because what a spreadsheet shows may be rounded, or be a
// date that reads two ways. Only leading zeros are taken from what is shown.
func (w workbook) rows(sheet string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		shown, stop := iter.Pull2(w.stream(sheet, excelize.Options{}))
		defer stop()
		for row, err := range w.stream(sheet, excelize.Options{RawCellValue: true}) {
			if w.padded && err == nil {
				var asShown Row
				asShown, err, _ = shown()
				keepZeros(row.Cells, asShown.Cells)
			}
			if w.small && err == nil {
				err = w.markLongNumbers(sheet, row)
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

func (w workbook) stream(sheet string, options excelize.Options) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		rows, err := w.Rows(sheet)
		if err != nil {
			yield(Row{}, wording.Say("file.not_a_workbook"))
			return
		}
		defer rows.Close()
		for number := 1; rows.Next(); number++ {
			cells, err := rows.Columns(options)
			if len(cells) > MaxColumns {
				err = wording.Say("file.long_row", "Row", number, "Max", MaxColumns)
			}
			if !yield(Row{number, cells}, err) {
				return
			}
		}
		if rows.Error() != nil {
			yield(Row{}, wording.Say("file.not_a_workbook"))
		}
	}
}

var withoutDashesAndSpaces = strings.NewReplacer("-", "", " ", "")

// keepZeros replaces a stored value such as 7 with its shown form, such as 000-07, if that has leading zeros.
func keepZeros(stored, shown []string) {
	for i, text := range shown[:min(len(shown), len(stored))] {
		if strings.HasPrefix(text, "0") && strings.TrimLeft(withoutDashesAndSpaces.Replace(text), "0") == stored[i] {
			stored[i] = text
		}
	}
}

var longNumber = regexp.MustCompile(`^\d{16,}$`)

// markLongNumbers rewrites each cell of 16 digits or more to show whether it can be trusted. One
// stored as text is whole, and gets an apostrophe. One stored as a number has kept only 15
// digits, and is written like 6.22202123456789E+15, which is refused as a card number.
func (w workbook) markLongNumbers(sheet string, row Row) error {
	for i, text := range row.Cells {
		if !longNumber.MatchString(text) {
			continue
		}
		name, _ := excelize.CoordinatesToCellName(i+1, row.Number) // it was just read from there
		kind, err := w.GetCellType(sheet, name)
		if err != nil {
			return fmt.Errorf("reading the type of cell %s: %w", name, err)
		}
		if kind == excelize.CellTypeUnset || kind == excelize.CellTypeNumber {
			number, _ := strconv.ParseFloat(text, 64) // it is all digits
			row.Cells[i] = strconv.FormatFloat(number, 'E', 14, 64)
		} else {
			row.Cells[i] = "'" + text
		}
	}
	return nil
}
