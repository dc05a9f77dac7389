package counter

import (
	"strconv"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/reader"
	"example.com/punchcard/tui/receipt"
)

// readerTest shows what a reader sent, and looks nothing up.
type readerTest struct {
	kit.Base
	swipe *reader.Swipe
	typed string
}

func (s *readerTest) Swiped(swipe reader.Swipe) bool {
	s.swipe = &swipe
	s.typed = ""
	return true
}

func (s *readerTest) Input(key tea.KeyPressMsg) {
	s.swipe = nil
	s.typed += key.Text
	if reader.Decode(s.typed).Fault == reader.BankCard {
		s.Swiped(reader.Swipe{Fault: reader.BankCard})
	}
}

func (s *readerTest) Draw(p *kit.Page) {
	p.Title(s.T("reader.title"))
	p.Cursor = tea.NewCursor(0, len(p.Lines)) // the root passes typed text only to a screen that has a cursor
	switch {
	case s.typed != "":
		p.Line(s.T("reader.arrived", "Text", strconv.Quote(s.typed)))
		p.Warn(s.T("reader.typed"))
	case s.swipe == nil:
		p.Line(s.T("reader.how"))
	default:
		p.Line(s.T("reader.arrived", "Text", strconv.Quote(s.swipe.Raw)))
		if s.swipe.Fault != "" {
			p.Warn(s.T("reader." + string(s.swipe.Fault)))
		} else {
			p.Text(kit.Strong, s.T("reader.read", "Card", s.swipe.Card))
		}
	}
}

func printerSettings(d *kit.Desk) {
	papers := []receipt.Paper{receipt.Narrow, receipt.Wide}
	target := kit.Text(d.T("printer.title"), 200).Suggest(d.Settings.Printer.Target)
	paper := &kit.Field{Label: d.T("printer.paper"), Choices: []string{"58 mm", "80 mm"}}
	if d.Settings.Printer.Paper == receipt.Wide {
		paper.Chosen = 1
	}
	form := d.NewForm(d.T("printer.title"), d.T("printer.verb"), target, paper)
	form.Lines = []string{d.T("printer.how")}
	form.Submit = func() {
		d.Back()
		d.Settings.Printer = receipt.Printer{Target: target.Value(), Paper: papers[paper.Chosen]}
		d.SaveSettings()
		if target.Value() != "" {
			flow.Print(d, receipt.Slip{Heading: []string{string(d.Cache.Catalogue().Name)}, Sections: [][]string{{d.T("printer.test")}}})
		}
	}
	d.Open(form)
}
