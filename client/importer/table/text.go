package table

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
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

// trusted is the encodings, besides UTF-8, that chardet is believed about. It
// takes UTF-8 with an emoji for others, in which any bytes would pass as text.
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
	_, err := io.Copy(&ends, io.NewSectionReader(file, 0, MaxBytes))
	opened.Lines = max(ends.feeds, ends.returns) + 1
	return opened, err
}

func split(text func() *lines, separator rune) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		source := text()
		records := csv.NewReader(source)
		records.Comma = separator
		records.FieldsPerRecord = -1
		records.LazyQuotes = true
		records.TrimLeadingSpace = separator != '\t'
		for number, breaksInCells := 0, 0; ; source.inRow = 0 {
			cells, err := records.Read()
			if errors.Is(err, errLongRow) || len(cells) > MaxColumns {
				err = wording.Say("file.long_row", "Row", number+1, "Max", MaxColumns)
			}
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(Row{}, err)
				}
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

// lines ends every line with LF, which is all that encoding/csv knows, and
// keeps a quote that is never closed from taking the whole file into memory.
type lines struct {
	text    io.Reader
	afterCR bool
	inRow   int
}

func (l *lines) Read(buffer []byte) (kept int, err error) {
	n, err := l.text.Read(buffer)
	l.inRow += n
	if l.inRow > maxRowBytes {
		return 0, errLongRow
	}
	for _, b := range buffer[:n] {
		if b != '\n' || !l.afterCR {
			buffer[kept] = b
			if b == '\r' {
				buffer[kept] = '\n'
			}
			kept++
		}
		l.afterCR = b == '\r'
	}
	return kept, err
}

type lineEnds struct{ feeds, returns int }

func (l *lineEnds) Write(text []byte) (int, error) {
	l.feeds += bytes.Count(text, []byte("\n"))
	l.returns += bytes.Count(text, []byte("\r"))
	return len(text), nil
}
