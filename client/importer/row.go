package importer

import (
	"regexp"
	"strings"

	"example.com/punchcard/client/importer/cell"
	"example.com/punchcard/client/importer/table"
	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

// A Row is one row as it was understood. What is nil or empty is unknown.
type Row struct {
	Number    int            `json:"row"`
	Card      api.CardNumber `json:"card"`
	Name      api.Name       `json:"name,omitempty"`
	Phone     api.Phone      `json:"phone,omitempty"`
	Product   api.Name       `json:"product,omitempty"` // empty if the row holds no pack
	Services  []api.Name     `json:"services,omitempty"`
	Unlimited bool           `json:"unlimited,omitempty"`
	Total     *api.Visits    `json:"total,omitempty"`
	Left      *api.Visits    `json:"left,omitempty"`
	Paid      *api.Money     `json:"paid,omitempty"`
	LastDay   api.Day        `json:"last_day,omitempty"`
	Branch    api.Name       `json:"branch,omitempty"`
	Wallet    *api.Money     `json:"wallet,omitempty"`
	Bonus     *api.Money     `json:"bonus,omitempty"`
	Points    *api.Points    `json:"points,omitempty"`
	NotAPack  api.Name       `json:"not_a_pack,omitempty"` // what stood in the product's column
	Stopped   api.Name       `json:"stopped,omitempty"`    // the status of a card that could not be used
}

// A fault is why a row cannot be imported.
type fault struct {
	row   int
	field Field // empty if it is the whole row's
	cause error
}

// A layout is all that is needed to understand a file's rows.
type layout struct {
	header
	separator rune // none in a workbook
	usualLen  int  // how many cells the first row of data has
	numbers   cell.Numbers
	dates     cell.Dates
	longCards cell.LongCards
}

// see learns from a row how the file writes card numbers, dates and numbers. Every row is
// seen before any is parsed.
func (l *layout) see(cells []string) {
	if l.usualLen == 0 {
		l.usualLen = len(cells)
	}
	l.longCards.See(l.cell(cells, Card))
	l.dates.See(l.cell(cells, Expires))
	for _, field := range numericFields {
		l.numbers.See(l.cell(cells, field))
	}
}

// rowReader gathers a row's faults, so that all are reported at once.
type rowReader struct {
	*layout
	source table.Row
	faults []fault
}

func (r *rowReader) text(field Field) string { return r.cell(r.source.Cells, field) }

// refuse records a fault, unless the cause is nil.
func (r *rowReader) refuse(field Field, cause error) {
	if cause != nil {
		r.faults = append(r.faults, fault{r.source.Number, field, cause})
	}
}

// value parses a field, and records the fault if it cannot.
func value[T any](r *rowReader, field Field, parse func(string) (T, error)) T {
	parsed, err := parse(r.text(field))
	r.refuse(field, err)
	return parsed
}

// optional is like [value], but gives nil for an empty cell.
func optional[T any](r *rowReader, field Field, parse func(string) (T, error)) *T {
	if cell.Empty(r.text(field)) {
		return nil
	}
	return new(value(r, field, parse))
}

func (r *rowReader) visits(field Field) *api.Visits {
	if cell.Unlimited(r.text(field)) {
		return nil
	}
	return optional(r, field, func(text string) (api.Visits, error) {
		count, err := r.numbers.Count(text, api.MaxVisits)
		return api.Visits(count), err
	})
}

func (r *rowReader) label(field Field) api.Name {
	if cell.Empty(r.text(field)) {
		return ""
	}
	return value(r, field, cell.Name)
}

// The statuses of a card that cannot be used for now, and of one that has ended for good.
var (
	stopped = regexp.MustCompile(`挂失|掛失|冻结|凍結|停用|停卡|暂停|暫停|^(lost|stolen|blocked|frozen|suspended|paused|on hold)$`)
	ended   = regexp.MustCompile(`^已?(退卡|退款|退费|作废|注销|销卡|删除|取消|转出|转让)|^(cancell?ed|refunded|void(ed)?|deleted|terminated)$`)
)

func (l *layout) parse(source table.Row) (Row, []fault) {
	r := &rowReader{layout: l, source: source}
	r.refuse("", l.checkShape(source.Cells))
	if r.faults != nil {
		return Row{Number: source.Number}, r.faults
	}
	row := Row{Number: source.Number, Card: value(r, Card, cell.Card)}
	r.refuse(Card, l.longCards.Check(r.text(Card)))
	row.Name = r.name()
	row.Phone = value(r, Phone, cell.Phone)
	row.Branch = r.label(Branch)
	row.Wallet = optional(r, Wallet, l.numbers.Money)
	row.Bonus = optional(r, Bonus, l.numbers.Money)
	row.Points = optional(r, Points, func(text string) (api.Points, error) {
		count, err := l.numbers.Count(text, api.MaxMoney)
		return api.Points(count), err
	})
	if l.hasPacks() {
		r.pack(&row)
	}
	status := r.text(Status)
	switch {
	case ended.MatchString(cell.Fold(status)):
		r.refuse(Status, wording.Say("row.ended", "Value", cell.Text(status)))
	case stopped.MatchString(cell.Fold(status)):
		row.Stopped = api.Name(cell.Text(status))
	}
	return row, r.faults
}

// checkShape refuses a row of a text file whose cells have slipped out of their columns, because
// a quotation mark was never closed or a separator was not quoted.
func (l *layout) checkShape(cells []string) error {
	if l.separator == 0 {
		return nil
	}
	for _, text := range cells {
		// A cell that has a row's worth of separators after a line break has swallowed the next row.
		_, rest, hasBreak := strings.Cut(text, "\n")
		if hasBreak && strings.Count(rest, string(l.separator)) >= max(l.width()-1, 1) {
			return wording.Say("row.open_quote")
		}
	}
	if width(cells) > len(l.names) || len(cells) > max(len(l.names), l.usualLen) {
		return wording.Say("row.too_wide", "Cells", len(cells), "Max", len(l.names), "Separator", string(l.separator))
	}
	return nil
}

func (r *rowReader) name() api.Name {
	if r.has(Name) {
		return value(r, Name, cell.Name)
	}
	first := cell.Text(r.text(FirstName))
	last := cell.Text(r.text(LastName))
	whole := first + " " + last
	if han.MatchString(first) && han.MatchString(last) {
		whole = last + first
	}
	name, err := cell.Name(whole)
	r.refuse(FirstName, err)
	return name
}

func orZero[T any](known *T) (value T) {
	if known != nil {
		return *known
	}
	return value
}
