package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/punchcard/client/sheet"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/words"
)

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
			period := strings.Trim(fmt.Sprint(page.From, " - ", page.To), " -") // some reports have no dates
			fmt.Println(kit.Join(page.Title, period))
			first = false
		}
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
		if column.Type == api.CountColumn || column.Type == api.MoneyColumn {
			alignRight(cells)
		}
		for n, text := range cells {
			rows[n] = append(rows[n], text)
		}
	}
	return rows
}

// alignRight pads each cell to the width of the widest.
func alignRight(cells []string) {
	width := 0
	for _, text := range cells {
		width = max(width, kit.Width(text))
	}
	for i, text := range cells {
		cells[i] = strings.Repeat(" ", width-kit.Width(text)) + text
	}
}

func (o *owner) saveReport(query api.ReportQuery, path string) error {
	rows, err := sheet.Save(o.ctx, o.hq, query, o.catalogue.Currency, path)
	if err != nil {
		return err
	}
	saved := struct {
		File string `json:"file"`
		Rows int    `json:"rows"`
	}{File: path, Rows: rows}
	return o.say(saved, "%s: %d rows", path, rows)
}

type exportCommand struct {
	connection
	headings
	Dir    string `arg:"" predictor:"file" help:"The folder. Its balances file can be imported."`
	Format string `enum:"csv,xlsx" default:"csv" help:"csv or xlsx."`
}

func (c *exportCommand) Run(o *owner) error {
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return err
	}
	for _, name := range api.Exports {
		path := filepath.Join(c.Dir, string(name)+"."+c.Format)
		if err := o.saveReport(api.ReportQuery{Name: name, Lang: c.language()}, path); err != nil {
			return err
		}
	}
	return nil
}
