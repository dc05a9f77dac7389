// Package sheet saves HQ's reports as files that a spreadsheet opens rightly: card
// numbers stay text, and a name never becomes a formula. It writes a page at a
// time, so memory does not grow with the report.
package sheet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/bojanz/currency"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

// Each hands over a report's pages in turn.
func Each(ctx context.Context, hq *client.Client, query api.ReportQuery, page func(api.Table) error) error {
	for {
		table, err := client.Ask(ctx, hq, api.GetReport, query)
		if err != nil {
			return err
		}
		if err := page(table); err != nil {
			return err
		}
		if table.Next == "" {
			return nil
		}
		query.After = table.Next
	}
}

// Show is a cell as people read it, in a chain with this currency.
func Show(cell api.Cell, column api.Column, currencyCode string) string {
	switch {
	case !cell.IsNumber:
		return cell.Text
	case column.Type == api.MoneyColumn:
		amount, _ := currency.NewAmountFromInt64(cell.Number, currencyCode) // HQ checked the currency
		return amount.Number()
	default:
		return strconv.FormatInt(cell.Number, 10)
	}
}

// A format writes one kind of file: it is given each page, and then told to finish.
type format interface {
	add(api.Table) error
	finish(io.Writer) error
}

// Save writes a report to a .csv or an .xlsx file, which only its owner can read,
// and returns how many rows it has. After an error, a file that was there is untouched.
func Save(ctx context.Context, hq *client.Client, query api.ReportQuery, currencyCode, path string) (rows int, err error) {
	extension := strings.ToLower(filepath.Ext(path))
	if extension != ".csv" && extension != ".xlsx" {
		return 0, fmt.Errorf("%s: the name must end in .csv or .xlsx", path)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return 0, err
	}
	defer os.Remove(draft.Name())
	var file format = newCSV(draft, currencyCode)
	if extension == ".xlsx" {
		workbook := newXLSX(currencyCode)
		defer workbook.Close()
		file = workbook
	}
	rows, err = download(ctx, hq, query, file, draft)
	closeErr := draft.Close()
	if err != nil || closeErr != nil {
		return 0, errors.Join(err, closeErr)
	}
	return rows, os.Rename(draft.Name(), path)
}

// download writes all of a report's pages, and returns how many rows they had.
func download(ctx context.Context, hq *client.Client, query api.ReportQuery, file format, to io.Writer) (rows int, err error) {
	query.For = "file"
	err = Each(ctx, hq, query, func(page api.Table) error {
		if err := file.add(page); err != nil {
			return fmt.Errorf("writing the %s report: %w", query.Name, err)
		}
		rows += len(page.Rows)
		return nil
	})
	if err != nil {
		return 0, err
	}
	if err := file.finish(to); err != nil {
		return 0, fmt.Errorf("finishing the %s report: %w", query.Name, err)
	}
	return rows, nil
}
