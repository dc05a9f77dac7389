package importer

import (
	"errors"
	"regexp"
	"strconv"

	"example.com/punchcard/client/importer/cell"
	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

// noteRows says what a member's sound rows hold that an import does not bring.
func (p *Plan) noteRows(m *member) (err error) {
	for _, row := range m.rows {
		if row.Stopped != "" {
			err = errors.Join(
				err,
				p.note(Note, row.Number, m.folded, Status, wording.Say("note.stopped", "Card", m.Card, "Value", row.Stopped)),
			)
		}
		if row.NotAPack != "" && !p.notPacks[row.NotAPack] && len(p.notPacks) < maxAdditions {
			p.notPacks[row.NotAPack] = true
			err = errors.Join(err, p.note(Note, row.Number, m.folded, Product, wording.Say("note.not_a_pack", "Value", row.NotAPack)))
		}
	}
	return err
}

var valuable = regexp.MustCompile(`余|剩|赠|积分|次数|到期|有效期|balance|remain|left|points|expir`)

// conclude says what can only be said once every row has been seen.
func (p *Plan) conclude() (err error) {
	for _, source := range p.firstRows {
		if row, faults := p.layout.parse(source); faults == nil {
			p.FirstRows = append(p.FirstRows, row)
		}
	}
	warn := func(due bool, row int, field Field, message *wording.Message) {
		if due {
			err = errors.Join(err, p.note(Note, row, "", field, message))
		}
	}
	for _, column := range p.Columns {
		warn(
			column.Field == "" && valuable.MatchString(cell.Fold(column.Header)),
			0,
			"",
			wording.Say("note.column_left_out", "Value", column.Header),
		)
	}
	t := p.Totals
	warn(!p.layout.hasPacks(), 0, "", wording.Say("note.no_packs"))
	warn(t.PaidUnknown > 0, 0, "", wording.Say("note.paid_unknown", "N", t.PaidUnknown))
	warn(t.TotalUnknown > 0, 0, "", wording.Say("note.total_unknown", "N", t.TotalUnknown))
	warn(t.BranchUnknown > 0, 0, "", wording.Say("note.branch_unknown", "N", t.BranchUnknown))
	compare := func(field Field, agrees bool, counted string) {
		stated := cell.Text(p.layout.cell(p.statedTotals.Cells, field))
		warn(!agrees && !cell.Empty(stated) && p.SkippedRows == 0, p.statedTotals.Number, field,
			wording.Say("note.totals_disagree", "Value", stated, "Counted", counted))
	}
	for _, sum := range []sum[api.Money]{{Paid, t.Paid}, {Wallet, t.Wallet}, {Bonus, t.Bonus}} {
		stated, _ := p.layout.numbers.Money(p.layout.cell(p.statedTotals.Cells, sum.field)) // what cannot be read disagrees
		compare(sum.field, stated == sum.counted, p.money(sum.counted))
	}
	for _, sum := range []sum[int64]{{Left, int64(t.VisitsLeft)}, {Points, int64(t.Points)}} {
		stated, _ := p.layout.numbers.Count(p.layout.cell(p.statedTotals.Cells, sum.field), api.MaxMoney)
		compare(sum.field, stated == sum.counted, strconv.FormatInt(sum.counted, 10))
	}
	return err
}

type sum[Number any] struct {
	field   Field
	counted Number
}
