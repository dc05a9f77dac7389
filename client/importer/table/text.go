package table

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"github.com/wlynxg/chardet"
	"github.com/wlynxg/chardet/consts"
	"github.com/wlynxg/chardet/lookup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/punchcard/client/importer/wording"
)

const (
	sampleBytes = 256 << 10
	maxRowBytes = 1 << 20
)

// trusted lists the guesses of chardet's that are believed. Any other is read as UTF-8, because
// chardet mistakes UTF-8 with an emoji for encodings in which any bytes pass as text.
var trusted = map[string]string{
	consts.GB2312: "GBK", consts.Big5: "Big5", consts.UTF16Le: "UTF-16LE", consts.UTF16Be: "UTF-16BE",
}

func openText(file *os.File, head []byte, name string) (*File, error) {
	if name == "" {
		name = cmp.Or(trusted[chardet.Detect(head).Charset], "UTF-8")
	}
	encoding, _ := lookup.LookupEncoding(name)
	if encoding == nil {
		return nil, wording.Say("file.encoding", "Value", name)
	}
	text := func() *lines {
		return &lines{text: transform.NewReader(io.NewSectionReader(file, 0, MaxBytes), unicode.BOMOverride(encoding.NewDecoder()))}
	}
	opened := &File{Closer: file, Encoding: name}
	for _, separator := range ",;\t|" {
		opened.Tables = append(opened.Tables, Table{Separator: separator, Rows: split(text, separator)})
	}
	ends := lineEnds{}
	if _, err := io.Copy(&ends, io.NewSectionReader(file, 0, MaxBytes)); err != nil {
		return nil, fmt.Errorf("counting the file's lines: %w", err)
	}
	opened.Lines = max(ends.feeds, ends.returns) + 1
	return opened, nil
}

// split reads the text as CSV with one separator, from the start each time that it is ranged over.
func split(text func() *lines, separator rune) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		source := text()
		records := csv.NewReader(source)
		records.Comma = separator
		records.FieldsPerRecord = -1
		records.LazyQuotes = true
		records.TrimLeadingSpace = separator != '\t'
		number := 0
		breaksInCells := 0 // a spreadsheet does not count a line break within a cell as a row
		for {
			source.rowBytes = 0
			cells, err := records.Read()
			if errors.Is(err, errLongRow) || len(cells) > MaxColumns {
				err = wording.Say("file.long_row", "Row", number+1, "Max", MaxColumns)
			}
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil {
				yield(Row{}, err)
				return
			}
			line, _ := records.FieldPos(0)
			number = line - breaksInCells
			for _, cell := range cells {
				breaksInCells += strings.Count(cell, "\n")
			}
			if !yield(Row{number, cells}, nil) {
				return
			}
		}
	}
}

var errLongRow = errors.New("the row is too long")

// lines is a reader that turns CR and CRLF into LF, because encoding/csv does not take a lone CR
// for the end of a line. It also limits the length of a row, so that a quotation mark that
// is never closed cannot pull the whole file into memory.
type lines struct {
	text     io.Reader
	afterCR  bool
	rowBytes int // read since the current row began
}

func (l *lines) Read(buffer []byte) (kept int, err error) {
	n, err := l.text.Read(buffer)
	l.rowBytes += n
	if l.rowBytes > maxRowBytes {
		return 0, errLongRow
	}
	for _, b := range buffer[:n] {
		endsCRLF := l.afterCR && b == '\n'
		l.afterCR = b == '\r'
		if endsCRLF {
			continue
		}
		if b == '\r' {
			b = '\n'
		}
		buffer[kept] = b
		kept++
	}
	return kept, err
}

// lineEnds counts the LFs and the CRs that are written to it.
type lineEnds struct{ feeds, returns int }

func (l *lineEnds) Write(text []byte) (int, error) {
	l.feeds += bytes.Count(text, []byte("\n"))
	l.returns += bytes.Count(text, []byte("\r"))
	return len(text), nil
}
