package importer

import (
	"errors"

	"github.com/bojanz/currency"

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
	Totals      Totals                    `json:"totals"`       // of the rows that are not skipped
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
		Additions: Additions{Branches: []*api.Branch{}, Services: []*api.Service{}, Products: []*api.Product{}},
	}
}

// A Column is a column of the file. If it has no field, it is not imported.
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
	t.Wallet += orZero(member.Cash)
	t.Bonus += orZero(member.Bonus)
	t.Points += orZero(member.Points)
	for _, pack := range orZero(member.Packs) {
		t.Packs++
		for _, item := range pack.Items {
			t.VisitsLeft += orZero(item.Left)
			t.Paid += orZero(item.Paid)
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

// A Finding is something to say about a row. If Row is 0, it is about the file as a whole.
type Finding struct {
	Severity Severity       `json:"severity"`
	Row      int            `json:"row,omitempty"`
	Card     api.CardNumber `json:"card,omitempty"`
	Column   string         `json:"column,omitempty"`
	Cause    string         `json:"cause"`
	Text     string         `json:"text"`
}

// note records a finding. A cause that is not a [*wording.Message] is no fault of the file's,
// so it is returned as an error instead.
func (p *Plan) note(severity Severity, row int, card api.CardNumber, field Field, cause error) error {
	message, isMessage := errors.AsType[*wording.Message](cause)
	if !isMessage {
		return cause
	}
	return p.spool.note(Finding{
		Severity: severity,
		Row:      row,
		Card:     card,
		Column:   p.layout.name(field),
		Cause:    message.ID,
		Text:     message.In(p.options.Language),
	})
}

// describe puts into the report how the file is being read.
func (p *Plan) describe(file *table.File, found table.Table) {
	h := p.layout.header
	p.Encoding = file.Encoding
	p.Sheet = found.Sheet
	p.HeaderRow = h.row
	if found.Separator != 0 {
		p.Separator = string(found.Separator)
	}
	holds := map[int]Field{}
	for field, column := range h.columns {
		holds[column] = field
	}
	for column, name := range h.names {
		if name != "" || holds[column] != "" {
			p.Columns = append(p.Columns, Column{Letter: letter(column), Header: name, Field: holds[column]})
		}
	}
}

func (p *Plan) money(minor api.Money) string {
	amount, _ := currency.NewAmountFromInt64(int64(minor), p.layout.numbers.Currency) // HQ checked the currency
	return amount.Number()
}

func (p *Plan) say(id string, fields ...any) string {
	return wording.Say(id, fields...).In(p.options.Language)
}
