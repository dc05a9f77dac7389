package manager

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/client/sheet"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/words"
)

// Reports offers HQ's reports, and to the owner the chain's whole data.
func Reports(d *kit.Desk) {
	if !requireManager(d) {
		return
	}
	options := kit.Each(api.Reports, func(name api.ReportName) kit.Option {
		return kit.Option{Cells: []string{reportName(d, name), d.T("report_about." + string(name))}, Do: func() { showReport(d, name) }}
	})
	if d.IsOwner() {
		options = append(options, kit.Option{Cells: []string{d.T("file.export"), d.T("file.export_about")}, Do: func() { exports(d) }})
	}
	d.Browse(d.T("reports.title"), nil, options...)
}

func reportName(d *kit.Desk, name api.ReportName) string { return d.T("report." + string(name)) }

func exports(d *kit.Desk) {
	d.Browse(d.T("file.export"), nil, kit.Each(api.Exports, func(name api.ReportName) kit.Option {
		title := reportName(d, name)
		return kit.Answer(title, func() { d.Browse(title, nil, flow.Sheets(d, api.ReportQuery{Name: name})...) })
	})...)
}

// reportScreen shows any of HQ's tables. The first column stays while the others scroll sideways.
type reportScreen struct {
	branchPager[[]api.Cell]
	query       api.ReportQuery
	table       api.Table // without its rows, which the pager has
	widths      []int
	scrolled    int            // how many columns are hidden after the first
	moreColumns bool           // some did not fit on the right
	language    words.Language // in which the table was asked for; empty until then
}

func showReport(d *kit.Desk, name api.ReportName) {
	s := &reportScreen{query: api.ReportQuery{Name: name}}
	s.Desk = d
	s.branch = d.Here().Branch
	s.Fetch = func(after api.Cursor, then func(api.Page[[]api.Cell], error)) {
		s.language = d.Language()
		query := s.query
		query.After = after
		query.Branch = s.branch
		query.Lang = string(s.language)
		kit.Ask(d, kit.Patiently, api.GetReport, query, func(table api.Table, err error) {
			then(api.Page[[]api.Cell]{Items: table.Rows, Next: table.Next}, err)
			if err == nil {
				s.table = table
				s.table.Rows = nil
				s.measure()
			}
		})
	}
	d.Open(s)
}

// Start reads only once: HQ puts each reading of a list of members in the audit trail.
func (s *reportScreen) Start() {
	if s.language == "" {
		s.Restart()
	}
}

func (s *reportScreen) Refresh() {
	if s.language != s.Language() {
		s.Restart()
	}
}

func (s *reportScreen) measure() {
	const widest = 24
	s.widths = kit.Each(s.table.Columns, func(column api.Column) int { return kit.Width(column.Heading) })
	for _, row := range s.Items {
		for i, text := range s.texts(row) {
			s.widths[i] = max(s.widths[i], min(kit.Width(words.Plain(text)), widest))
		}
	}
}

func (s *reportScreen) texts(row []api.Cell) []string {
	texts := make([]string, len(s.table.Columns))
	for i := range min(len(row), len(texts)) {
		texts[i] = sheet.Show(row[i], s.table.Columns[i], s.Cache.Catalogue().Currency)
	}
	return texts
}

func (s *reportScreen) Input(key tea.KeyPressMsg) {
	step := kit.Sideways(key)
	if step < 0 || s.moreColumns {
		s.scrolled = max(0, s.scrolled+step)
	}
	s.Pager.Input(key)
}

func (s *reportScreen) Actions() []kit.Action {
	actions := []kit.Action{
		s.LeftRight(s.T("reports.columns")),
		{Key: "f3", Label: s.T("reports.days"), Do: s.chooseDays},
		{Key: "f4", Label: s.T("file.save"), Do: func() {
			query := api.ReportQuery{Name: s.query.Name, From: s.table.From, To: s.table.To, Branch: s.branch}
			s.Browse(s.T("file.save"), nil, flow.Sheets(s.Desk, query)...)
		}},
	}
	return append(actions, s.branchActions()...)
}

func (s *reportScreen) chooseDays() {
	from := s.table.From
	to := s.table.To
	last := s.DayField(s.T("field.last_day"), &to)
	form := s.Fill(s.T("reports.days"), nil, func() {
		s.query.From = from
		s.query.To = to
		s.Restart()
	}, s.DayField(s.T("field.first_day"), &from), last)
	form.Check(last, func() string { return kit.When(to < from, s.T("error.order")) })
}

func (s *reportScreen) Draw(p *kit.Page) {
	days := kit.When(s.table.From != "", s.T("batch.dates", "From", s.table.From, "To", s.table.To))
	p.Title(kit.Join(reportName(s.Desk, s.query.Name), s.branchName(), days))
	visible := s.visible(p.Width)
	align := func(texts []string) []string {
		return kit.Each(visible, func(i int) string {
			kind := s.table.Columns[i].Type
			if kind == api.CountColumn || kind == api.MoneyColumn {
				return strings.Repeat(" ", max(0, s.widths[i]-kit.Width(texts[i]))) + texts[i]
			}
			return kit.Fit(texts[i], s.widths[i])
		})
	}
	head := append(align(kit.Each(s.table.Columns, func(column api.Column) string { return column.Heading })), kit.When(s.moreColumns, ">"))
	s.Rows(p, s.T("reports.empty"), head, func(row []api.Cell) []string { return append(align(s.texts(row)), "") }, nil)
}

// visible is the columns that fit whole, so that no figure is ever cut short.
func (s *reportScreen) visible(width int) (columns []int) {
	const margins, gap = 3, 2
	room := width - margins
	s.moreColumns = false
	for i, columnWidth := range s.widths {
		if i > 0 && i <= s.scrolled {
			continue
		}
		room -= columnWidth + gap
		if room < 0 && len(columns) > 1 {
			s.moreColumns = true
			break
		}
		columns = append(columns, i)
	}
	return columns
}
