// Package importer moves a chain's members in from another system's export.
// [Preview] reads the whole file and asks HQ what it would change; only
// [Plan.Commit] writes.
package importer

import (
	"context"
	"fmt"
	"iter"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/client/importer/cell"
	"example.com/punchcard/client/importer/table"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/language"
)

// Options say how to read a file where it is unclear, and what to do about earlier imports.
type Options struct {
	Encoding  string
	Sheet     string
	Mapping   Mapping
	DateOrder DateOrder
	Decimal   string // "." or ","
	Replace   bool   // replace what was imported before, if it differs and has not been used
	Reverse   bool   // take the file's balances back, instead of adding them
	Language  language.Language
	Progress  func(stage Stage, done, total int) // a total of 0 is unknown
}

// DateOrder is "dmy", "mdy" or "ymd".
type DateOrder = cell.DateOrder

// A Stage is one pass over the file's rows.
type Stage string

// The stages, in order.
const (
	Reading  Stage = "reading"
	Checking Stage = "checking"
	Writing  Stage = "writing"
)

// A Plan is a file that has been read and checked.
type Plan struct {
	Report
	ctx       context.Context
	hq        *client.Client
	options   Options
	layout    layout
	catalogue *catalogue
	spool     *spool

	firstRows        []table.Row
	statedTotals     table.Row                 // the file's own row of totals, if it has one
	notedNotPacks    map[api.Name]bool         // names in the product's column that have been noted as not being packs
	queued           int                       // how many members have something to write
	unqueuedOutcomes map[api.ImportOutcome]int // the outcomes of the members who have nothing to write
}

// Preview changes nothing. A fault of the whole file is a [*wording.Message];
// those of rows are among the plan's findings. Close the plan afterwards.
func Preview(ctx context.Context, hq *client.Client, path string, options Options) (*Plan, error) {
	if err := options.Mapping.check(); err != nil {
		return nil, err
	}
	known, err := ask(ctx, hq, api.GetCatalogue, api.Nothing{})
	if err != nil {
		return nil, err
	}
	p := &Plan{
		ctx:              ctx,
		hq:               hq,
		options:          options,
		catalogue:        newCatalogue(known),
		Report:           newReport(),
		notedNotPacks:    map[api.Name]bool{},
		unqueuedOutcomes: map[api.ImportOutcome]int{},
	}
	p.layout.numbers = cell.Numbers{Currency: known.Currency, Decimal: options.Decimal}
	p.layout.dates.Order = options.DateOrder
	p.layout.dates.Zone, err = time.LoadLocation(known.Timezone)
	if err != nil {
		return nil, fmt.Errorf("loading the chain's time zone: %w", err)
	}
	p.spool, err = newSpool(ctx)
	if err != nil {
		return nil, fmt.Errorf("making a temporary copy of the file: %w", err)
	}
	if err := p.read(path); err != nil {
		p.Close()
		return nil, err
	}
	if err := p.check(); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Close deletes the plan's copy of the file.
func (p *Plan) Close() { p.spool.close() }

// Findings lists all that there is to say of the rows, in their order.
func (p *Plan) Findings() iter.Seq2[Finding, error] { return p.spool.findings() }

// progress reports how far a stage has got. It returns an error if the import has been
// interrupted, which is how a long pass knows to stop.
func (p *Plan) progress(stage Stage, done, total int) error {
	if p.options.Progress != nil {
		p.options.Progress(stage, done, total)
	}
	return p.ctx.Err()
}

const callTimeout = 2 * time.Minute

func ask[Request, Result any](ctx context.Context, hq *client.Client, call api.Call[Request, Result], request Request) (Result, error) {
	ctx, stop := context.WithTimeout(ctx, callTimeout)
	defer stop()
	return client.Ask(ctx, hq, call, request)
}

func do[Request, Result any](p *Plan, route api.Route[Request, Result], request Request) (Result, error) {
	ctx, stop := context.WithTimeout(p.ctx, callTimeout)
	defer stop()
	return client.Do(ctx, p.hq, route, request)
}
