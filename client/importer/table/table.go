// Package table streams the rows of a text file or a workbook.
package table

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"os"

	"example.com/punchcard/client/importer/wording"
)

// The limits on a file.
const (
	MaxBytes   = 200 << 20
	MaxRows    = 1_000_000
	MaxColumns = 500
)

// A Row has the number that a spreadsheet shows beside it.
type Row struct {
	Number int
	Cells  []string
}

// A Table is one way to read a file: one of its sheets, or its text split at
// one separator. Only a header can tell which is the right one.
type Table struct {
	Sheet     string
	Separator rune
	Rows      iter.Seq2[Row, error]
}

// A File is an open export.
type File struct {
	io.Closer
	Tables   []Table
	Encoding string // empty for a workbook
	Lines    int    // no fewer than its rows; zero for a workbook
	From1904 bool   // the workbook counts its days from 1904
}

// Open tells a workbook from text by the file's content and not its name, because tills save
// text as .xls. If the encoding is "", that of a text file is detected.
func Open(path, encoding string) (*File, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil || !info.Mode().IsRegular():
		return nil, wording.Say("file.missing", "Path", path)
	case info.Size() == 0:
		return nil, wording.Say("file.empty")
	case info.Size() > MaxBytes:
		return nil, wording.Say("file.too_large", "Max", MaxBytes>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	head := make([]byte, min(info.Size(), sampleBytes))
	if _, err := io.ReadFull(file, head); err != nil {
		file.Close()
		return nil, fmt.Errorf("reading the start of %s: %w", path, err)
	}
	if bytes.HasPrefix(head, []byte(oldWorkbookMagic)) {
		file.Close()
		return nil, wording.Say("file.old_workbook")
	}
	if bytes.HasPrefix(head, []byte(zipMagic)) {
		defer file.Close() // excelize opens it again for itself
		return openWorkbook(file, info.Size())
	}
	opened, err := openText(file, head, encoding)
	if err != nil {
		file.Close()
		return nil, err
	}
	return opened, nil
}

// The first bytes of an .xls workbook or one with a password, and those of an .xlsx workbook.
const (
	oldWorkbookMagic = "\xd0\xcf\x11\xe0"
	zipMagic         = "PK\x03\x04"
)
