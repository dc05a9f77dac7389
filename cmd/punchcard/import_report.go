package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"example.com/punchcard/client/importer"
	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/words"
)

// printImportJSON streams the findings, of which there may be millions.
func printImportJSON(plan *importer.Plan) error {
	out := bufio.NewWriter(os.Stdout)
	report, _ := json.Marshal(plan.Report) // it is plain data
	fmt.Fprintf(out, `%s,"findings":[`, bytes.TrimSuffix(report, []byte("}")))
	comma := ""
	for finding, err := range plan.Findings() {
		if err != nil {
			return err
		}
		encoded, _ := json.Marshal(finding)
		fmt.Fprintf(out, "%s%s", comma, encoded)
		comma = ","
	}
	fmt.Fprintln(out, "]}")
	return out.Flush()
}

// An importView puts an import's report into words.
type importView struct {
	language words.Language
	words    *words.Words
}

func (v importView) say(id string, fields ...any) string {
	return wording.Say(id, fields...).In(v.language)
}

// explain puts an importer's message into the view's language, and leaves any other error as it is.
func (v importView) explain(err error) error {
	if message, is := errors.AsType[*wording.Message](err); is {
		return errors.New(words.Plain(message.In(v.language)))
	}
	return err
}

// print writes the whole report. Its conclusion is left out unless the import succeeded, or would.
func (v importView) print(plan *importer.Plan, asked *importCommand, succeeded bool) error {
	out := bufio.NewWriter(os.Stdout)
	source := v.say("preview.sheet", "Sheet", plan.Sheet, "Row", plan.HeaderRow, "N", plan.Rows)
	if plan.Sheet == "" {
		source = v.say("preview.text",
			"Encoding", plan.Encoding, "Separator", fmt.Sprintf("%q", plan.Separator), "Row", plan.HeaderRow, "N", plan.Rows)
	}
	fmt.Fprintln(out, words.Plain(source))
	var columns, rows [][]string
	for _, column := range plan.Columns {
		columns = append(columns, []string{column.Letter, column.Header, cmp.Or(string(column.Field), v.say("preview.ignored"))})
	}
	for _, row := range plan.FirstRows {
		rows = append(rows, v.cells(row))
	}
	t := plan.Totals
	section(out, v.say("preview.columns"), "", columns)
	section(out, v.say("preview.first_rows"), v.say("preview.heading"), rows)
	section(out, v.say("preview.additions"), "", v.additions(plan.Additions))
	section(out, v.say("preview.totals"), v.say("preview.totals_heading"), [][]string{{
		fmt.Sprint(t.Members), fmt.Sprint(t.Packs), fmt.Sprint(t.VisitsLeft),
		v.words.Money(t.Paid), v.words.Money(t.Wallet), v.words.Money(t.Bonus), fmt.Sprint(t.Points),
	}})
	for _, severity := range []importer.Severity{importer.Note, importer.Difference, importer.Bad} {
		if err := v.findings(out, plan, severity); err != nil {
			return err
		}
	}
	if succeeded {
		fmt.Fprintf(out, "\n%s\n", strings.Join(v.conclusion(plan.Report, asked), "\n"))
	}
	return out.Flush()
}

func section(out io.Writer, title, heading string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	if heading != "" {
		rows = slices.Insert(rows, 0, strings.Split(heading, "\t"))
	}
	fmt.Fprintf(out, "\n%s\n  %s\n", title, strings.Join(kit.Columns(rows, 200), "\n  "))
}

func (v importView) cells(row importer.Row) []string {
	count := func(n api.Visits) string { return fmt.Sprint(n) }
	pack := make([]string, 6)
	if row.Product != "" {
		unknown := v.say("preview.unknown")
		pack = []string{
			string(row.Product), cell(row.Services), shown(row.Left, count, v.say("pack.unlimited")), shown(row.Total, count, unknown),
			shown(row.Paid, v.words.Money, unknown), cmp.Or(string(row.LastDay), v.say("pack.never")),
		}
	}
	if row.Unlimited {
		pack[3] = "" // a pass has no total
	}
	return slices.Concat([]string{fmt.Sprint(row.Number), string(row.Card), string(row.Name), string(row.Phone)}, pack, []string{
		string(row.Branch), shown(row.Wallet, v.words.Money, ""), shown(row.Bonus, v.words.Money, ""),
		shown(row.Points, func(n api.Points) string { return fmt.Sprint(n) }, ""),
	})
}

// shown formats a value that the file may not have given.
func shown[T any](known *T, format func(T) string, otherwise string) string {
	if known == nil {
		return otherwise
	}
	return format(*known)
}

func (v importView) additions(added importer.Additions) (rows [][]string) {
	for _, branch := range added.Branches {
		rows = append(rows, []string{v.say("preview.branch"), string(branch.Code), "", ""})
	}
	for _, service := range added.Services {
		rows = append(rows, []string{v.say("preview.service"), string(service.Code), v.words.Money(service.Price), ""})
	}
	for _, product := range added.Products {
		var items []string
		for _, item := range product.Items {
			items = append(items, cell(item.Services)+" × "+cmp.Or(cell(item.Visits), v.say("pack.unlimited")))
		}
		rows = append(
			rows,
			[]string{v.say("preview.product"), string(product.Code), v.words.Money(product.Price), strings.Join(items, " + ")},
		)
	}
	return rows
}

// findings prints those of one severity, under a title if there are any.
func (v importView) findings(out io.Writer, plan *importer.Plan, severity importer.Severity) error {
	title := "\n" + v.say("preview."+string(severity)) + "\n"
	for finding, err := range plan.Findings() {
		if err != nil {
			return err
		}
		if finding.Severity != severity {
			continue
		}
		if finding.Row > 0 {
			finding.Text = v.say("preview.place", "Row", finding.Row, "Column", finding.Column) + finding.Text
		}
		fmt.Fprintf(out, "%s  %s\n", title, words.Plain(finding.Text))
		title = ""
	}
	return nil
}

func (v importView) conclusion(report importer.Report, asked *importCommand) (lines []string) {
	changes := report.NewMembers+report.NewDetails > 0
	if report.NewMembers > 0 {
		lines = append(lines, v.say("outcome.members", "N", report.NewMembers))
	}
	if report.NewDetails > 0 {
		lines = append(lines, v.say("outcome.details", "N", report.NewDetails))
	}
	for _, outcome := range api.ImportOutcomes {
		if count := report.Outcomes[outcome]; count > 0 {
			lines = append(lines, v.say("outcome."+string(outcome), "N", count))
			changes = changes || outcome.Writes() || outcome == api.ImportDiffers
		}
	}
	if report.Committed && report.BadRows > 0 {
		lines = append(lines, v.say("preview.saved", "N", report.SkippedRows, "Path", asked.SkipBad))
	}
	switch {
	case !changes:
		return append(lines, v.say("preview.nothing_new"))
	case !report.Committed:
		return append(lines, v.say("preview.only"))
	case asked.Reverse:
		return append(lines, v.say("preview.reversed"))
	default:
		return append(lines, v.say("preview.committed"))
	}
}
