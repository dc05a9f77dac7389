package importer

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"

	"example.com/punchcard/client/importer/cell"
	"example.com/punchcard/client/importer/wording"
)

// saveSkipped writes the rows that are left out, with their causes in two more
// columns. It can be put right in a spreadsheet, and imported as it is.
func (p *Plan) saveSkipped(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return wording.Say("stop.cannot_save", "Path", path, "Cause", errors.Unwrap(err))
	}
	writeErr := p.writeSkipped(file)
	syncErr := file.Sync()
	closeErr := file.Close()
	if err := errors.Join(writeErr, syncErr, closeErr); err != nil {
		return fmt.Errorf("saving the skipped rows: %w", err)
	}
	return nil
}

func (p *Plan) writeSkipped(file io.Writer) error {
	if _, err := io.WriteString(file, "\ufeff"); err != nil { // Excel needs it to take the file for UTF-8
		return err
	}
	out := csv.NewWriter(file)
	// The two new columns come straight after the header's, ahead of any cells that a row has too many.
	width := len(p.layout.names)
	write := func(cells []string, row, causes string) {
		record := slices.Concat(cells[:width], []string{row, cell.Defuse(causes)}, cells[width:])
		_ = out.Write(record) // Error, below, reports a write that failed
	}
	write(p.defused(p.layout.names), p.say("skipped.row"), p.say("skipped.cause"))
	for row, err := range p.spool.skipped() {
		if err != nil {
			return err
		}
		write(p.forSpreadsheet(row), strconv.Itoa(row.Number), cmp.Or(row.faults, p.say("skipped.with_card")))
	}
	out.Flush()
	return out.Error()
}

// defused copies a row so that a spreadsheet will run none of it, and pads it to the header's width.
func (p *Plan) defused(cells []string) []string {
	safe := make([]string, max(len(cells), len(p.layout.names)))
	for i, text := range cells {
		safe[i] = cell.Defuse(cell.Text(text))
	}
	return safe
}

var digitsAndLetters = regexp.MustCompile(`^\d[\dA-Za-z -]*$`)

// forSpreadsheet prepares a skipped row to be opened in a spreadsheet. A good card number is marked
// as text. Dates and amounts are rewritten in a form that has one meaning, because the other
// rows, which showed what 03/04/2034 or 1.500 meant, will not be in this file.
func (p *Plan) forSpreadsheet(row spooledRow) []string {
	l := &p.layout
	cells := p.defused(row.Cells)
	if l.checkShape(row.Cells) != nil {
		return cells
	}
	raw := l.cell(row.Cells, Card)
	card, err := cell.Card(raw)
	if err == nil && l.longCards.Check(raw) == nil && digitsAndLetters.MatchString(string(card)) {
		cells[l.columns[Card]] = `="` + string(card) + `"`
	}
	day, _ := l.dates.LastDay(l.cell(row.Cells, Expires)) // a date that cannot be read stays as it is
	if day != "" {
		cells[l.columns[Expires]] = string(day)
	}
	for _, field := range []Field{Paid, Wallet, Bonus} {
		amount, err := l.numbers.Money(l.cell(row.Cells, field))
		if err == nil {
			cells[l.columns[field]] = p.money(amount)
		}
	}
	return cells
}
