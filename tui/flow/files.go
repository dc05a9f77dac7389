package flow

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"example.com/punchcard/client/sheet"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

// FileName joins its parts, keeping only what every system allows in a name.
func FileName(parts ...string) string {
	unsafe := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.Join(strings.FieldsFunc(strings.Join(parts, " "), unsafe), "-")
}

// SaveText writes a file in the desk's folder.
func SaveText(d *kit.Desk, folder, name string, text []byte) {
	write := func(_ context.Context, path string) error { return os.WriteFile(path, text, 0o600) }
	save(d, filepath.Join(d.Dir, folder, name+".txt"), write)
}

// Sheets offers a report as each kind of spreadsheet.
func Sheets(d *kit.Desk, query api.ReportQuery) []kit.Option {
	hq := d.Outbox.Client().As(d.Session)
	currency := d.Cache.Catalogue().Currency
	name := FileName(string(query.Name), string(query.Card), string(query.Branch), string(query.From), string(query.To))
	query.Lang = string(d.Language())
	query.After = ""
	as := func(extension string) func() {
		return func() {
			save(d, filepath.Join(d.Dir, "reports", name+extension), func(ctx context.Context, path string) error {
				_, err := sheet.Save(ctx, hq, query, currency, path)
				return err
			})
		}
	}
	return []kit.Option{kit.Answer(d.T("file.xlsx"), as(".xlsx")), kit.Answer(d.T("file.csv"), as(".csv"))}
}

// save works off the UI loop, and then says where the file is.
func save(d *kit.Desk, path string, write func(context.Context, string) error) {
	d.Notice = d.T("file.saving")
	kit.Attempt(d, func(ctx context.Context) error {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		return write(ctx, path)
	}, func(err error) {
		_, disk := errors.AsType[*os.PathError](err)
		_, inUse := errors.AsType[*os.LinkError](err) // the rename fails while a spreadsheet program has the file open
		switch {
		case disk:
			d.Notice = d.T("error.file")
		case inUse:
			d.Notice = d.T("file.in_use")
		case err != nil:
			d.Notice = d.Explain(err)
		default:
			d.Notice = d.T("receipt.saved", "Path", path)
		}
	})
}
