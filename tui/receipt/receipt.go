// Package receipt lays out slips, and sends them to ESC/POS printers.
package receipt

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/words"
)

// Paper is a roll's width in millimetres.
type Paper int

// The usual rolls.
const (
	Narrow Paper = 58
	Wide   Paper = 80
)

// Columns is how many characters fit in the printers' usual font. A Chinese
// character takes two.
func (p Paper) Columns() int {
	if p == Wide {
		return 48
	}
	return 32
}

// A Slip is a centred heading, then sections with a rule between them.
type Slip struct {
	Heading  []string
	Sections [][]string
	Coupon   api.CouponCode // printed as a QR code too
}

// Lines lays the slip out.
func (s Slip) Lines(paper Paper) (lines []string) {
	wrap := func(text string) []string {
		return strings.Split(ansi.Wrap(words.Plain(text), paper.Columns(), ""), "\n")
	}
	for _, text := range s.Heading {
		for _, line := range wrap(text) {
			lines = append(lines, strings.Repeat(" ", (paper.Columns()-ansi.StringWidth(line))/2)+line)
		}
	}
	for _, section := range s.Sections {
		lines = append(lines, strings.Repeat("-", paper.Columns()))
		for _, text := range section {
			lines = append(lines, wrap(text)...)
		}
	}
	return lines
}

// Text is the slip as a file that Notepad opens.
func (s Slip) Text(paper Paper) []byte {
	return []byte("\ufeff" + strings.Join(s.Lines(paper), "\r\n") + "\r\n")
}

const (
	reset      = "\x1b@"              // ESC @
	chinese    = "\x1c&"              // FS &: bytes above 127 come in pairs
	feedAndCut = "\x1bd\x04\x1dV\x01" // ESC d 4, GS V 1; a printer without a cutter ignores the second
)

// ESCPOS is the slip for a receipt printer, in GBK.
func (s Slip) ESCPOS(paper Paper) []byte {
	gbk, _ := encoding.ReplaceUnsupported(simplifiedchinese.GBK.NewEncoder()).String(strings.Join(s.Lines(paper), "\n") + "\n")
	return []byte(reset + chinese + strings.ReplaceAll(gbk, string(rune(encoding.ASCIISub)), "?") + qrCode(s.Coupon) + feedAndCut)
}

// qrCode sends the ESC/POS command "GS ( k" three times: to set the size of a dot, to store the data, and to print.
func qrCode(code api.CouponCode) string {
	if !code.WellFormed() {
		return ""
	}
	command := func(body string) string { return "\x1d(k" + string([]byte{byte(len(body)), 0}) + body }
	return command("1C\x06") + command("1P0"+string(code.Folded())) + command("1Q0")
}
