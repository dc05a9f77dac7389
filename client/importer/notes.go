package importer

import (
	"regexp"
	"strconv"

	"example.com/punchcard/client/importer/cell"
	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

// noteRows notes what a member's rows say that the import leaves out: that the card was lost or
// frozen, or a name in the product's column that is not a pack. Each such name is noted once.
func (p *Plan) noteRows(m *member) error {
	for _, row := range m.rows {
		if row.Stopped != "" {
			message := wording.Say("note.stopped", "Card", m.Card, "Value", row.Stopped)
			if err := p.note(Note, row.Number, m.folded, Status, message); err != nil {
				return err
			}
		}
		if row.NotAPack != "" && !p.notedNotPacks[row.NotAPack] && len(p.notedNotPacks) < maxAdditions {
			p.notedNotPacks[row.NotAPack] = true
			message := wording.Say("note.not_a_pack", "Value", row.NotAPack)
			if err := p.note(Note, row.Number, m.folded, Product, message); err != nil {
				return err
			}
		}
	}
	return nil
}

// conclude finishes the report with what is known only when every row has been seen.
func (p *Plan) conclude() error {
	for _, source := range p.firstRows {
		row, faults := p.layout.parse(source)
		if faults == nil {
			p.FirstRows = append(p.FirstRows, row)
		}
	}
	for _, message := range p.fileNotes() {
		if err := p.note(Note, 0, "", "", message); err != nil {
			return err
		}
	}
	return p.noteWrongTotals()
}

// valuable matches the header of a column that may hold a balance or an expiry date.
var valuable = regexp.MustCompile(`余|剩|赠|积分|次数|到期|有效期|balance|remain|left|points|expir`)

// fileNotes lists what there is to say of the file as a whole.
func (p *Plan) fileNotes() (notes []*wording.Message) {
	for _, column := range p.Columns {
		if column.Field == "" && valuable.MatchString(cell.Fold(column.Header)) {
			notes = append(notes, wording.Say("note.column_left_out", "Value", column.Header))
		}
	}
	if !p.layout.hasPacks() {
		notes = append(notes, wording.Say("note.no_packs"))
	}
	if p.Totals.PaidUnknown > 0 {
		notes = append(notes, wording.Say("note.paid_unknown", "N", p.Totals.PaidUnknown))
	}
	if p.Totals.TotalUnknown > 0 {
		notes = append(notes, wording.Say("note.total_unknown", "N", p.Totals.TotalUnknown))
	}
	if p.Totals.BranchUnknown > 0 {
		notes = append(notes, wording.Say("note.branch_unknown", "N", p.Totals.BranchUnknown))
	}
	return notes
}

// A sum is what the rows add up to in one field.
type sum[Number any] struct {
	field   Field
	counted Number
}

// noteWrongTotals compares the file's own row of totals with what its rows add up to. A total
// that cannot be read is taken as zero. If rows were skipped, the totals are not expected to agree.
func (p *Plan) noteWrongTotals() error {
	if p.SkippedRows > 0 {
		return nil
	}
	t := p.Totals
	var wrong []sum[string]
	for _, s := range []sum[api.Money]{{Paid, t.Paid}, {Wallet, t.Wallet}, {Bonus, t.Bonus}} {
		stated, _ := p.layout.numbers.Money(p.statedTotal(s.field))
		if stated != s.counted {
			wrong = append(wrong, sum[string]{s.field, p.money(s.counted)})
		}
	}
	for _, s := range []sum[int64]{{Left, int64(t.VisitsLeft)}, {Points, int64(t.Points)}} {
		stated, _ := p.layout.numbers.Count(p.statedTotal(s.field), api.MaxMoney)
		if stated != s.counted {
			wrong = append(wrong, sum[string]{s.field, strconv.FormatInt(s.counted, 10)})
		}
	}
	for _, s := range wrong {
		stated := cell.Text(p.statedTotal(s.field))
		if cell.Empty(stated) {
			continue
		}
		message := wording.Say("note.totals_disagree", "Value", stated, "Counted", s.counted)
		if err := p.note(Note, p.statedTotals.Number, "", s.field, message); err != nil {
			return err
		}
	}
	return nil
}

// statedTotal is a field's cell in the file's row of totals, or "" if there is none.
func (p *Plan) statedTotal(field Field) string { return p.layout.cell(p.statedTotals.Cells, field) }
