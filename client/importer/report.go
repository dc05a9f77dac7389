package importer

import (
	"errors"
	"strconv"

	"github.com/bojanz/currency"

	"example.com/punchcard/client/importer/cell"
	"example.com/punchcard/client/importer/table"
	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

const previewRows = 5

// A Report is how a file was understood, and what importing it does.
type Report struct {
	Encoding    string                    `json:"encoding,omitempty"`
	Separator   string                    `json:"separator,omitempty"`
	Sheet       string                    `json:"sheet,omitempty"`
	HeaderRow   int                       `json:"header_row"`
	Columns     []Column                  `json:"columns"`
	FirstRows   []Row                     `json:"first_rows"`
	Rows        int                       `json:"rows"`
	BadRows     int                       `json:"bad_rows"`
	SkippedRows int                       `json:"skipped_rows"` // the bad ones, and the others of their cards
	Totals      Totals                    `json:"totals"`       // of the rest
	Additions   Additions                 `json:"additions"`
	NewMembers  int                       `json:"new_members"`
	NewDetails  int                       `json:"new_details"` // members who get a name or a phone number that HQ lacked
	Outcomes    map[api.ImportOutcome]int `json:"outcomes"`
	Operations  []api.Key                 `json:"operations"`
	Committed   bool                      `json:"committed"`
}

func newReport() Report {
	return Report{
		FirstRows: []Row{}, Outcomes: map[api.ImportOutcome]int{}, Operations: []api.Key{},
		Additions: Additions{[]*api.Branch{}, []*api.Service{}, []*api.Product{}},
	}
}

// A Column is one of the file's. Without a field it is not imported.
type Column struct {
	Letter string `json:"letter"`
	Header string `json:"header"`
	Field  Field  `json:"field,omitempty"`
}

// Totals are to be compared with the old system's.
type Totals struct {
	Members    int        `json:"members"`
	Packs      int        `json:"packs"`
	VisitsLeft api.Visits `json:"visits_left"`
	Paid       api.Money  `json:"paid"`
	Wallet     api.Money  `json:"wallet"`
	Bonus      api.Money  `json:"bonus"`
	Points     api.Points `json:"points"`

	PaidUnknown   int `json:"paid_unknown"` // these three count packs' items
	TotalUnknown  int `json:"total_unknown"`
	BranchUnknown int `json:"branch_unknown"`
}

func (t *Totals) add(member api.Opening) {
	t.Members++
	t.Wallet, t.Bonus, t.Points = t.Wallet+orZero(member.Cash), t.Bonus+orZero(member.Bonus), t.Points+orZero(member.Points)
	for _, pack := range orZero(member.Packs) {
		t.Packs++
		for _, item := range pack.Items {
			t.VisitsLeft, t.Paid = t.VisitsLeft+orZero(item.Left), t.Paid+orZero(item.Paid)
			if item.Paid == nil {
				t.PaidUnknown++
			}
			if item.Left != nil && item.Total == 0 {
				t.TotalUnknown++
			}
			if pack.Branch == "" {
				t.BranchUnknown++
			}
		}
	}
}

// Severity is what a finding means for the import.
type Severity string

// The severities.
const (
	Bad        Severity = "bad"
	Difference Severity = "difference" // from an earlier import
	Note       Severity = "note"
)

// A Finding is something to say of a row, or with row 0 of the file.
type Finding struct {
	Severity Severity       `json:"severity"`
	Row      int            `json:"row,omitempty"`
	Card     api.CardNumber `json:"card,omitempty"`
	Column   string         `json:"column,omitempty"`
	Cause    string         `json:"cause"`
	Text     string         `json:"text"`
}

func (p *Plan) note(severity Severity, row int, card api.CardNumber, field Field, cause error) error {
	message, is := errors.AsType[*wording.Message](cause)
	if !is {
		return cause
	}
	return p.spool.note(Finding{severity, row, card, p.layout.name(field), message.ID, message.In(p.options.Language)})
}

func (p *Plan) describe(file *table.File, found table.Table) {
	h := p.layout.header
	p.Encoding, p.Sheet, p.HeaderRow = file.Encoding, found.Sheet, h.row
	if found.Separator != 0 {
		p.Separator = string(found.Separator)
	}
	holds := map[int]Field{}
	for field, column := range h.columns {
		holds[column] = field
	}
	for column, name := range h.names {
		if name != "" || holds[column] != "" {
			p.Columns = append(p.Columns, Column{letter(column), name, holds[column]})
		}
	}
}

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

func (p *Plan) money(minor api.Money) string {
	amount, _ := currency.NewAmountFromInt64(int64(minor), p.layout.numbers.Currency) // HQ checked the currency
	return amount.Number()
}

func (p *Plan) say(id string, fields ...any) string {
	return wording.Say(id, fields...).In(p.options.Language)
}
