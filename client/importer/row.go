package importer

import (
	"regexp"
	"slices"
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

// unnamedProduct is the same in every language, so that a later import finds it.
const unnamedProduct = "次卡 Visits"

const maxServices = 200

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
	usualLen  int  // the first row's cells
	numbers   cell.Numbers
	dates     cell.Dates
	longCards cell.LongCards
}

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

func (r *rowReader) refuse(field Field, cause error) {
	if cause != nil {
		r.faults = append(r.faults, fault{r.source.Number, field, cause})
	}
}

func value[T any](r *rowReader, field Field, parse func(string) (T, error)) T {
	parsed, err := parse(r.text(field))
	r.refuse(field, err)
	return parsed
}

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

var (
	stopped = regexp.MustCompile(`挂失|掛失|冻结|凍結|停用|停卡|暂停|暫停|^(lost|stolen|blocked|frozen|suspended|paused|on hold)$`)
	// Of those who come by the day or the month, some tills count no visits.
	passName = regexp.MustCompile(`[年季月周週期天]|pass|annual|year|month|week|unlimited`)
	ended    = regexp.MustCompile(`^已?(退卡|退款|退费|作废|注销|销卡|删除|取消|转出|转让)|^(cancell?ed|refunded|void(ed)?|deleted|terminated)$`)
)

func (l *layout) parse(source table.Row) (Row, []fault) {
	r := &rowReader{layout: l, source: source}
	r.refuse("", l.misshapen(source.Cells))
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
	switch status := r.text(Status); {
	case ended.MatchString(cell.Fold(status)):
		r.refuse(Status, wording.Say("row.ended", "Value", cell.Text(status)))
	case stopped.MatchString(cell.Fold(status)):
		row.Stopped = api.Name(cell.Text(status))
	}
	return row, r.faults
}

// misshapen finds a row whose cells have slipped out of their columns.
func (l *layout) misshapen(cells []string) error {
	if l.separator == 0 {
		return nil
	}
	for _, text := range cells {
		if _, rest, broken := strings.Cut(text, "\n"); broken && strings.Count(rest, string(l.separator)) >= max(l.width()-1, 1) {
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

func (r *rowReader) pack(row *Row) {
	before := len(r.faults)
	row.Product = r.label(Product)
	row.Services = r.services()
	row.Total = r.visits(Total)
	row.Left = r.visits(Left)
	used := r.visits(Used)
	row.Unlimited = cell.Unlimited(r.text(Total)) || cell.Unlimited(r.text(Left))
	readable := len(r.faults) == before
	if readable && !row.Unlimited && orZero(row.Total)+orZero(row.Left)+orZero(used) == 0 && row.holdsNoPack() {
		row.NotAPack = row.Product
		row.Product = ""
		row.Total = nil
		row.Left = nil
		return
	}
	row.Paid = optional(r, Paid, r.numbers.Money)
	row.LastDay = value(r, Expires, r.dates.LastDay)
	if readable {
		r.refuse(Left, row.settleVisits(used))
	}
	if row.Product == "" {
		row.Product = unnamedProduct
		if len(row.Services) > 0 {
			row.Product = row.Services[0]
		}
	}
}

// holdsNoPack is for a row without visits. Tills name a wallet's card, such as
// 储值卡, in the product's column; but 0 left of an unknown total is a used pack.
func (row Row) holdsNoPack() bool {
	usedUp := row.Left != nil && row.Total == nil
	hasBalance := row.Wallet != nil || row.Bonus != nil || row.Points != nil
	return row.Services == nil && (row.Product == "" || hasBalance && !usedUp && !passName.MatchString(cell.Fold(string(row.Product))))
}

func (r *rowReader) services() (services []api.Name) {
	if cell.Empty(r.text(Service)) {
		return nil
	}
	for text := range strings.FieldsFuncSeq(cell.Text(r.text(Service)), func(r rune) bool { return r == '|' || r == '｜' }) {
		name, err := cell.Name(text)
		r.refuse(Service, err)
		if len(services) == maxServices {
			r.refuse(Service, wording.Say("row.too_many_services", "Max", maxServices))
			break
		}
		if name != "" && !slices.Contains(services, name) {
			services = append(services, name)
		}
	}
	return services
}

// settleVisits works out whichever of total, left and used is missing.
func (row *Row) settleVisits(used *api.Visits) error {
	switch {
	case row.Unlimited && orZero(row.Total)+orZero(row.Left) > 0:
		return wording.Say("row.counted_and_unlimited")
	case row.Unlimited:
		row.Total = nil
		row.Left = nil
		return nil
	case row.Left == nil && row.Total != nil && used != nil && *used <= *row.Total:
		row.Left = new(*row.Total - *used)
	case row.Total == nil && row.Left != nil && used != nil:
		row.Total = new(*row.Left + *used)
	}
	switch {
	// 0 of 0 is how some tills write a pass. With nothing paid, it is a pack that was given away.
	case row.Left == nil, row.Total != nil && *row.Total+*row.Left == 0 && (row.Paid == nil || *row.Paid > 0):
		return wording.Say("row.no_visits")
	case row.Total == nil:
		return nil
	case *row.Total > api.MaxVisits:
		return wording.Say("cell.too_large", "Value", *row.Total, "Max", api.MaxVisits)
	case *row.Left > *row.Total:
		return wording.Say("row.more_left_than_sold", "Left", *row.Left, "Total", *row.Total)
	case used != nil && *row.Left+*used != *row.Total:
		return wording.Say("row.visits_disagree", "Left", *row.Left, "Used", *used, "Total", *row.Total)
	default:
		return nil
	}
}

func orZero[T any](known *T) (value T) {
	if known != nil {
		return *known
	}
	return value
}
