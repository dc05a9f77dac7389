package importer

import (
	"cmp"
	"encoding/csv"
	"errors"
	"os"
	"regexp"
	"strconv"

	"example.com/punchcard/client/importer/cell"
	"example.com/punchcard/client/importer/wording"
)

// saveSkipped writes the rows that are left out, with their causes in two more
// columns. It can be put right in a spreadsheet, and imported as it is.
func (p *Plan) saveSkipped(path string) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return wording.Say("stop.cannot_save", "Path", path, "Cause", errors.Unwrap(err))
	}
	defer func() { err = errors.Join(err, file.Sync(), file.Close()) }()
	if _, err := file.WriteString("\ufeff"); err != nil { // Excel needs it to take the file for UTF-8
		return err
	}
	out := csv.NewWriter(file)
	write := func(cells []string, row, causes string) {
		_ = out.Write(
			append(append(cells[:len(p.layout.names):len(p.layout.names)], row, cell.Defuse(causes)), cells[len(p.layout.names):]...),
		)
	}
	write(p.defused(p.layout.names), p.say("skipped.row"), p.say("skipped.cause"))
	for row, err := range p.spool.skipped() {
		if err != nil {
			return err
		}
		write(p.forSpreadsheet(row), strconv.Itoa(row.Number), cmp.Or(row.faults, p.say("skipped.with_card")))
	}
	out.Flush()
	return out.Error() // which is also that of any Write
}

func (p *Plan) defused(cells []string) []string {
	safe := make([]string, max(len(cells), len(p.layout.names)))
	for i, text := range cells {
		safe[i] = cell.Defuse(cell.Text(text))
	}
	return safe
}

var digitsAndLetters = regexp.MustCompile(`^\d[\dA-Za-z -]*$`)

// forSpreadsheet keeps a sound card number from being damaged there, and spells
// out what only the whole file could explain.
func (p *Plan) forSpreadsheet(row spooledRow) []string {
	l := &p.layout
	cells := p.defused(row.Cells)
	if l.misshapen(row.Cells) != nil {
		return cells
	}
	raw := l.cell(row.Cells, Card)
	if card, err := cell.Card(raw); cmp.Or(err, l.longCards.Check(raw)) == nil && digitsAndLetters.MatchString(string(card)) {
		cells[l.columns[Card]] = `="` + string(card) + `"`
	}
	if day, _ := l.dates.LastDay(l.cell(row.Cells, Expires)); day != "" {
		cells[l.columns[Expires]] = string(day)
	}
	for _, field := range []Field{Paid, Wallet, Bonus} {
		if amount, err := l.numbers.Money(l.cell(row.Cells, field)); err == nil {
			cells[l.columns[field]] = p.money(amount)
		}
	}
	return cells
}
