package table

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"

	"example.com/punchcard/client/importer/wording"
	. "example.com/punchcard/hq-server/hqtest"
)

func saved(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "export")
	Check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// read gives the first table's rows, and the cause if they end in an error.
func read(path, encoding string) (rows []string) {
	file, err := Open(path, encoding)
	if err == nil {
		defer file.Close()
		for row, failed := range file.Tables[0].Rows {
			err = failed
			if err == nil {
				rows = append(rows, fmt.Sprint(row.Number, ":", strings.Join(row.Cells, "|")))
			}
		}
	}
	if message, is := errors.AsType[*wording.Message](err); is {
		rows = append(rows, message.ID)
	}
	return rows
}

func TestEncodings(t *testing.T) {
	const simplified, traditional = "卡号,姓名,剩余次数,项目,到期日期", "會員卡號,姓名,剩餘次數,服務項目,到期日期"
	for _, c := range []struct {
		header, name string
		as           encoding.Encoding
	}{
		{simplified, "陈小美", unicode.UTF8},
		{simplified, "小美🌸", unicode.UTF8},
		{"card,name", "Zoë", unicode.UTF8},
		{"card,name", "Ann 🌸", unicode.UTF8},
		{simplified, "陈小美", unicode.UTF8BOM},
		{simplified, "陶喆", simplifiedchinese.GBK},
		{traditional, "陳小美", traditionalchinese.Big5},
		{simplified, "陈小美", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
		{simplified, "陈小美", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)},
		{"card number,member name,visits left,service", "Ann", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	} {
		content, err := c.as.NewEncoder().String(c.header + "\r\n007," + c.name + "\r\n")
		Check(t, err)
		Equal(t, read(saved(t, content), ""), []string{"1:" + strings.ReplaceAll(c.header, ",", "|"), "2:007|" + c.name})
	}
	western := saved(t, "Zo\xeb")
	Equal(t, read(western, ""), []string{"1:Zo\ufffd"})
	Equal(t, read(western, "windows-1252"), []string{"1:Zoë"})
	Equal(t, read(western, "klingon"), []string{"file.encoding"})
}

func TestRowsHaveTheNumbersThatASpreadsheetShows(t *testing.T) {
	Equal(t, read(saved(t, "a\r\r\n\"b\r\nc\", \"d,e\"\r=\"007\"\nf"), ""), []string{"1:a", "3:b\nc|d,e", `4:="007"`, "5:f"})
}

func TestAWorkbookGivesWhatIsStored(t *testing.T) {
	book := excelize.NewFile()
	Check(t, book.SetSheetRow("Sheet1", "A2", &[]any{7, 1234.56, 49183, 6222021234567890, "6222021234567890"}))
	for name, format := range map[string]string{"A2": "000-00", "B2": "#,##0", "C2": "m/d/yy"} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		Check(t, err)
		Check(t, book.SetCellStyle("Sheet1", name, name, style))
	}
	content, err := book.WriteToBuffer()
	Check(t, err)
	Equal(t, read(saved(t, content.String()), ""), []string{"1:", "2:000-07|1234.56|49183|6.22202123456789E+15|'6222021234567890"})
}

func zipped(t *testing.T, name string, size int) string {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	part, err := archive.Create(name)
	Check(t, err)
	_, err = part.Write(make([]byte, size))
	Check(t, errors.Join(err, archive.Close()))
	return saved(t, content.String())
}

func TestFilesThatAreRefused(t *testing.T) {
	huge := saved(t, "card")
	Check(t, os.Truncate(huge, MaxBytes+1))
	for path, cause := range map[string]string{
		t.TempDir():  "file.missing",
		saved(t, ""): "file.empty",
		huge:         "file.too_large",

		saved(t, "\xd0\xcf\x11\xe0"):                       "file.old_workbook",
		saved(t, "PK\x03\x04 cut short"):                   "file.not_a_workbook",
		zipped(t, "word/document.xml", 10):                 "file.not_a_workbook",
		zipped(t, "xl/worksheets/sheet1.xml", 8<<20):       "file.unpacks_too_large",
		saved(t, strings.Repeat("a,", MaxColumns)):         "file.long_row",
		saved(t, `"`+strings.Repeat("1,2\n", maxRowBytes)): "file.long_row",
	} {
		Equal(t, read(path, ""), []string{cause})
	}
}
