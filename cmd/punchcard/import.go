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

// Run takes the program's context, since a large file may outlast the owner's.
func (c *importCommand) Run(ctx context.Context, o *owner) error {
	view := importView{cmp.Or(c.Lang, words.LanguageOf(systemLocale())), o.words()}
	bar := importProgress{view: view, shown: term.IsTerminal(os.Stderr.Fd())}
	plan, err := importer.Preview(ctx, o.hq, c.File, importer.Options{
		Encoding: c.Encoding, Sheet: c.Sheet, Mapping: c.Map, DateOrder: c.DateOrder,
		Decimal: map[string]string{"point": ".", "comma": ","}[c.Decimal],
		Replace: c.Replace, Reverse: c.Reverse, Language: view.language, Progress: bar.move,
	})
	bar.clear()
	if err != nil {
		return view.explain(err)
	}
	defer plan.Close()
	if c.Commit {
		err = plan.Commit(c.SkipBad)
	} else if plan.BadRows > 0 && c.SkipBad == "" {
		err = wording.Say("stop.bad_rows", "N", plan.BadRows)
	}
	bar.clear()
	if ctx.Err() != nil { // the findings went with the spool
		return view.explain(cmp.Or(err, ctx.Err()))
	}
	if c.JSON {
		return errors.Join(printImportJSON(plan), view.explain(err))
	}
	return errors.Join(view.print(plan, c, err == nil), view.explain(err))
}

// importProgress shows a bar for each stage of a long file.
type importProgress struct {
	view  importView
	shown bool
	stage importer.Stage
	bar   *progressbar.ProgressBar
}

func (p *importProgress) move(stage importer.Stage, done, total int) {
	const longFile, step = 2000, 100
	if !p.shown || max(done, total) < longFile || done%step != 0 && stage != importer.Writing {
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
