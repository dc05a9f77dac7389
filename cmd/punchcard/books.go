package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/punchcard/client"
	"example.com/punchcard/client/sheet"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/words"
)

type bookCommands struct {
	Report    reportCommand    `cmd:"" group:"The books" help:"Print a report, or save it as .xlsx or .csv."`
	CloseDay  closeDayCommand  `cmd:"" group:"The books" help:"Close a branch's day, against the cash that was counted."`
	Reconcile reconcileCommand `cmd:"" group:"The books" help:"Check the books. Exits with 1 if they do not agree."`
	Repair    repairCommand    `cmd:"" group:"The books" help:"End a difference that reconcile found."`
	Export    exportCommand    `cmd:"" group:"The books" help:"Write everything that the chain owns into a folder."`
}

type headings struct {
	Lang words.Language `enum:"en,zh," default:"" placeholder:"en|zh" help:"Of the headings. The default is the system's."`
}

func (h headings) language() string { return string(cmp.Or(h.Lang, words.LanguageOf(systemLocale()))) }

type reportCommand struct {
	connection
	headings
	Name   api.ReportName `arg:"" enum:"liability,settlement,takings,staff,expiring,running-out,watch,closes,redemptions,statement" help:"One of ${enum}."`
	From   api.Day        `placeholder:"YYYY-MM-DD" help:"The default is the first of the month."`
	To     api.Day        `placeholder:"YYYY-MM-DD" help:"The default is today."`
	Branch api.BranchCode `help:"The default is all."`
	Card   api.CardNumber `help:"Whose statement."`
	Out    string         `short:"o" predictor:"file" placeholder:"FILE" help:"Save it as FILE.xlsx or FILE.csv."`
}

func (c *reportCommand) Run(o *owner) error {
	query := api.ReportQuery{Name: c.Name, From: c.From, To: c.To, Branch: c.Branch, Card: c.Card, Lang: c.language()}
	if c.Out != "" {
		return o.saveReport(query, c.Out)
	}
	first := true
	return sheet.Each(o.ctx, o.hq, query, func(page api.Table) error {
		if o.JSON {
			return json.NewEncoder(os.Stdout).Encode(page)
		}
		if first {
			fmt.Println(kit.Join(page.Title, strings.Trim(fmt.Sprint(page.From, " - ", page.To), " -")))
		}
		first = false
		_, err := fmt.Println(strings.Join(kit.Columns(o.cellsOf(page), 1000), "\n"))
		return err
	})
}

// cellsOf is a page under its headings, with the numbers lined up on the right.
func (o *owner) cellsOf(page api.Table) [][]string {
	rows := make([][]string, len(page.Rows)+1)
	for i, column := range page.Columns {
		cells := []string{column.Heading}
		for _, row := range page.Rows {
			cells = append(cells, sheet.Show(row[i], column, o.catalogue.Currency))
		}
		width := kit.Width(slices.MaxFunc(cells, func(a, b string) int { return kit.Width(a) - kit.Width(b) }))
		for n, text := range cells {
			if column.Type == api.CountColumn || column.Type == api.MoneyColumn {
				text = strings.Repeat(" ", width-kit.Width(text)) + text
			}
			rows[n] = append(rows[n], text)
		}
	}
	return rows
}

func (o *owner) saveReport(query api.ReportQuery, path string) error {
	rows, err := sheet.Save(o.ctx, o.hq, query, o.catalogue.Currency, path)
	if err != nil {
		return err
	}
	return o.say(struct {
		File string `json:"file"`
		Rows int    `json:"rows"`
	}{path, rows}, "%s: %d rows", path, rows)
}

type exportCommand struct {
	connection
	headings
	Dir    string `arg:"" predictor:"file" help:"The folder. Its balances file can be imported."`
	Format string `enum:"csv,xlsx" default:"csv" help:"csv or xlsx."`
}

func (c *exportCommand) Run(o *owner) error {
	err := os.MkdirAll(c.Dir, 0o700)
	for _, name := range api.Exports {
		if err == nil {
			err = o.saveReport(api.ReportQuery{Name: name, Lang: c.language()}, filepath.Join(c.Dir, string(name)+"."+c.Format))
		}
	}
	return err
}

type closeDayCommand struct {
	connection
	Branch api.BranchCode `arg:""`
	Day    api.Day        `arg:"" help:"The business day, as YYYY-MM-DD."`
	Cash   string         `help:"The cash in the till, without its float. Leave it out to see the figures and close nothing."`
	Note   api.Name
}

func (c *closeDayCommand) Run(o *owner) error {
	if c.Cash == "" {
		day, err := client.Ask(o.ctx, o.hq, api.GetSummary, api.SummaryQuery{Day: c.Day, Branch: c.Branch})
		switch {
		case err != nil:
			return err
		case day.Close == nil:
			return o.say(day, "%s%sNot closed. Give --cash to close it.", o.figures(day.Figures), o.loose(day.Loose))
		case day.Additions == nil:
			return o.say(day, "%s", o.closed(*day.Close))
		default:
			return o.say(day, "%s\n\nSince the close:\n%s", o.closed(*day.Close), o.figures(*day.Additions))
		}
	}
	counted, err := o.price(c.Cash, 0)
	if err != nil {
		return err
	}
	closed, err := client.Do(
		o.ctx, o.hq, api.DayCloses, api.CloseDay{Where: api.Where{Branch: c.Branch}, Day: c.Day, Counted: counted, Note: c.Note},
	)
	if err != nil {
		return err
	}
	return o.say(closed, "%s", o.closed(closed))
}

func (o *owner) figures(f api.Figures) string {
	var text strings.Builder
	money := o.words().Money
	fmt.Fprintf(&text, "Sales %s, top-ups %s, refunds %s\n", money(f.Sales), money(f.TopUps), money(f.Refunds))
	for _, takings := range f.Takings {
		fmt.Fprintf(&text, "  %-8s %12s\n", takings.With, money(takings.Amount))
	}
	fmt.Fprintf(&text, "Redemptions %d, worth %s\n", f.Redemptions.Count, money(f.Redemptions.Value))
	return text.String()
}

func (o *owner) loose(loose api.Loose) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Open reviews %d\n", loose.OpenReviews)
	for _, desk := range loose.Desks {
		fmt.Fprintf(&text, "Desk %s may hold unsent swipes: %d at its last contact\n", desk.Name, desk.Queued)
	}
	return text.String()
}

func (o *owner) closed(c api.DayClose) string {
	w := o.words()
	return fmt.Sprintf("%s%sClosed at %s. Cash counted %s, expected %s, difference %s.",
		o.figures(c.Figures), o.loose(c.Loose), w.Stamp(c.At), w.Money(c.Counted), w.Money(c.Cash()), w.Money(c.Over))
}

type reconcileCommand struct{ connection }

func (*reconcileCommand) Run(o *owner) error {
	books, err := client.Ask(o.ctx, o.hq, api.GetReconciliation, api.Nothing{})
	if err != nil {
		return err
	}
	var text strings.Builder
	if books.Reviews > 0 {
		fmt.Fprintf(&text, "New reviews for the managers, of possible double charges or uses of a blocked card: %d\n", books.Reviews)
	}
	if len(books.Differences) == 0 {
		return o.say(books.Differences, "%sThe books agree.", text.String())
	}
	for _, d := range books.Differences {
		fmt.Fprintf(&text, "%s, of %s: stored %d, computed %d\n", d.Figure, words.Plain(d.Subject), d.Stored, d.Computed)
		for _, e := range d.Entries {
			fmt.Fprintf(
				&text, "  %s  lot %d  %-11s %+6d %12s  %s\n", o.words().Stamp(e.At), e.Lot, e.Cause, e.Quantity,
				o.words().Money(e.Value), e.Operation,
			)
		}
		if d.Repair != nil {
			fmt.Fprintf(&text, "  To end it: punchcard repair %s --reason \"...\"\n", repairFlags(*d.Repair))
		}
	}
	total := len(books.Differences) + int(books.More)
	return errors.Join(fmt.Errorf("the books do not agree: %d differences", total), o.say(books.Differences, "%s", text.String()))
}

func repairFlags(damage api.Damage) string {
	switch {
	case damage.Lot != 0:
		return fmt.Sprint("--lot ", damage.Lot)
	case damage.Totals:
		return "--totals"
	default:
		return fmt.Sprintf("--desk %s --day %s", damage.Desk, damage.Day)
	}
}

type repairCommand struct {
	connection
	Lot    int64         `help:"Make this lot what its entries add up to."`
	Totals bool          `help:"Work the daily totals out again."`
	Desk   api.TokenName `and:"record" help:"Accept what differs between this desk's record of --day and HQ's."`
	Day    api.Day       `and:"record" placeholder:"YYYY-MM-DD"`
	Reason api.Name      `required:""`
}

func (c *repairCommand) Run(o *owner) error {
	return save(o, api.Repairs, api.Repair{Damage: api.Damage{Lot: c.Lot, Totals: c.Totals, Desk: c.Desk, Day: c.Day}, Reason: c.Reason})
}
