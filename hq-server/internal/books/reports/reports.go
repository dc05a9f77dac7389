// Package reports reads the ledger for people. A report is defined once, as
// columns and rows, and that serves the screen, the API, files and the command line.
package reports

import (
	"fmt"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

type column struct {
	heading messageID
	holds   api.ColumnType
}

func text(heading messageID) column  { return column{heading, api.TextColumn} }
func code(heading messageID) column  { return column{heading, api.CodeColumn} }
func count(heading messageID) column { return column{heading, api.CountColumn} }
func money(heading messageID) column { return column{heading, api.MoneyColumn} }

type report struct {
	title   messageID
	columns []column
	fill    func(*sheet) error
	// personal is set for a report that lists members. Reading it goes into the audit trail,
	// even if it is only shown on a screen.
	personal bool
}

var reports = map[api.ReportName]report{
	"liability": liability, "settlement": settlement, "takings": takings, "staff": staff, "watch": watch, "closes": closes,
	"expiring": expiring, "running-out": runningOut, "redemptions": redemptions, api.StatementReport: cardStatement,
	"balances": balances, "cards": cards, "catalogue": wholeCatalogue, "lots": lots, "entries": entries, "payments": payments,
	"visits": visits, "operations": operations, "reviews": allReviews, "audit": audit,
}

// IsExport reports whether reading a report belongs in the audit trail.
func IsExport(query api.ReportQuery) bool { return query.For == "file" || reports[query.Name].personal }

// Read is a page of a report.
func Read(r store.Reading, query api.ReportQuery) (api.Table, error) {
	chosen, known := reports[query.Name]
	if !known {
		return api.Table{}, api.NewProblem(api.NotFound, "there is no such report")
	}
	wholeChain := slices.Contains(api.Exports, query.Name)
	if wholeChain && !r.Actor.May(ledger.MayAudit) {
		return api.Table{}, api.NewProblem(api.Forbidden, "only the owner can export the whole chain")
	}
	s := newSheet(r, query, chosen)
	if !wholeChain && query.Name != api.StatementReport {
		if err := s.setSpan(); err != nil {
			return api.Table{}, err
		}
	}
	if err := chosen.fill(s); err != nil {
		return api.Table{}, fmt.Errorf("reading the %s report: %w", query.Name, err)
	}
	return s.Table, nil
}
