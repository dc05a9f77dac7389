package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/schollz/progressbar/v3"

	"example.com/punchcard/client/importer"
	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/tui/words"
)

type importCommand struct {
	connection
	File      string             `arg:"" help:"The old system's export."`
	Commit    bool               `help:"Write it."`
	Replace   bool               `xor:"earlier" help:"Supersede imported packs and balances that differ and have not been used since."`
	Reverse   bool               `xor:"earlier" help:"Take the file's packs and balances back, if they have not been used since."`
	SkipBad   string             `placeholder:"FILE" help:"Leave out the cards that have a bad row, and save their rows to this new CSV file."`
	Map       importer.Mapping   `placeholder:"FIELD=COLUMN" mapsep:"," help:"Name a field's column by its header or letter, such as left=余次. FIELD= leaves it out."`
	Sheet     string             `help:"The workbook's sheet, if several hold members."`
	Encoding  string             `placeholder:"gbk" help:"The text's encoding. The default is to detect it."`
	DateOrder importer.DateOrder `enum:"dmy,mdy,ymd," default:"" placeholder:"dmy|mdy|ymd" help:"How to read a date such as 03/04/2035."`
	Decimal   string             `enum:"point,comma," default:"" placeholder:"point|comma" help:"The decimal mark, for an amount such as 1.500."`
	Lang      words.Language     `enum:"en,zh," default:"" placeholder:"en|zh" help:"The default is the system's."`
}

// Run uses the program's context. The owner's ends after ten minutes, and a large file may take longer.
func (c *importCommand) Run(ctx context.Context, o *owner) error {
	view := importView{cmp.Or(c.Lang, words.LanguageOf(systemLocale())), o.words()}
	bar := importProgress{view: view, shown: term.IsTerminal(os.Stderr.Fd())}
	plan, err := importer.Preview(ctx, o.hq, c.File, importer.Options{
		Encoding: c.Encoding, Sheet: c.Sheet, Mapping: c.Map, DateOrder: c.DateOrder,
		Decimal: decimalMarks[c.Decimal],
		Replace: c.Replace, Reverse: c.Reverse, Language: view.language, Progress: bar.move,
	})
	bar.clear()
	if err != nil {
		return view.explain(err)
	}
	defer plan.Close()
	stopped := c.commitIfAsked(plan)
	bar.clear()
	if ctx.Err() != nil { // an interrupted plan can no longer list its findings
		return view.explain(cmp.Or(stopped, ctx.Err()))
	}
	// The report is printed even if the import has stopped, since it lists the bad rows.
	var printErr error
	if c.JSON {
		printErr = printImportJSON(plan)
	} else {
		printErr = view.print(plan, c, stopped == nil)
	}
	return errors.Join(printErr, view.explain(stopped))
}

// commitIfAsked commits the plan. For a preview, it returns the error with which bad rows would stop a commit.
func (c *importCommand) commitIfAsked(plan *importer.Plan) error {
	if c.Commit {
		return plan.Commit(c.SkipBad)
	}
	if plan.BadRows > 0 && c.SkipBad == "" {
		return wording.Say("stop.bad_rows", "N", plan.BadRows)
	}
	return nil
}

// decimalMarks are the marks that --decimal names.
var decimalMarks = map[string]string{"point": ".", "comma": ","}

// importProgress shows a bar for each stage of a long file.
type importProgress struct {
	view  importView
	shown bool
	stage importer.Stage
	bar   *progressbar.ProgressBar
}

func (p *importProgress) move(stage importer.Stage, done, total int) {
	const (
		longFile    = 2000 // rows
		redrawEvery = 100
	)
	if !p.shown || max(done, total) < longFile {
		return
	}
	if stage != importer.Writing && done%redrawEvery != 0 {
		return
	}
	if stage != p.stage {
		p.clear()
		p.stage = stage
		p.bar = progressbar.NewOptions(cmp.Or(total, -1),
			progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(p.view.say("stage."+string(stage))),
			progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionSetWidth(30))
	}
	_ = p.bar.Set(done) // a bar that cannot be drawn is no reason to stop
}

func (p *importProgress) clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
