package api

import (
	"encoding/json"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
)

// GetReport reads a page of a report.
var GetReport = Call[ReportQuery, Table]{"GET", "/v1/reports/{name}"}

// ReportName names a report.
type ReportName string

// StatementReport is one card's statement, as a table.
const StatementReport ReportName = "statement"

var (
	// Reports are for a range of days, and for one branch or all.
	Reports = []ReportName{"liability", "settlement", "takings", "staff", "expiring", "running-out", "watch", "closes", "redemptions"}
	// Exports are together everything that a chain owns. Only the owner reads them.
	Exports = []ReportName{"balances", "cards", "catalogue", "lots", "entries", "payments", "visits", "operations", "reviews", "audit"}
)

// ReportQuery asks for a page of a report.
type ReportQuery struct {
	After  Cursor     `json:"after,omitempty"`
	Name   ReportName `json:"name"`
	From   Day        `json:"from,omitempty" doc:"The default is the first of the last day's month. For expiring, it is today."`
	To     Day        `json:"to,omitempty" doc:"The default is today. For expiring, it is 30 days on."`
	Branch BranchCode `json:"branch,omitempty" doc:"The default is the caller's own, or all if it has none."`
	Card   CardNumber `json:"card,omitempty" doc:"For the statement."`
	Lang   string     `json:"lang,omitempty" enum:"en,zh" doc:"Of the headings. The default is en."`
	For    string     `json:"for,omitempty" enum:"screen,file" doc:"A file, and any list of members, goes in the audit trail."`
}

// A Table is a page of a report.
type Table struct {
	Title   string   `json:"title"`
	From    Day      `json:"from,omitempty"`
	To      Day      `json:"to,omitempty"`
	Columns []Column `json:"columns"`
	Rows    [][]Cell `json:"rows"`
	Next    Cursor   `json:"next,omitempty"`
}

// A Column is a heading, and what its numbers are.
type Column struct {
	Heading string     `json:"heading"`
	Type    ColumnType `json:"type" enum:"text,code,count,money"`
}

// ColumnType is how a column's cells are shown.
type ColumnType string

// The types. A code is text that a spreadsheet would take for a number, such as a card's.
const (
	TextColumn  ColumnType = "text"
	CodeColumn  ColumnType = "code"
	CountColumn ColumnType = "count"
	MoneyColumn ColumnType = "money"
)

// A Cell is a whole number, or text. A column of numbers may hold a word, such as "unlimited".
type Cell struct {
	Text     string
	Number   int64
	IsNumber bool
}

// Schema implements [huma.SchemaProvider].
func (Cell) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeInteger}}}
}

// MarshalJSON writes a JSON number or string.
func (c Cell) MarshalJSON() ([]byte, error) {
	if c.IsNumber {
		return strconv.AppendInt(nil, c.Number, 10), nil
	}
	return json.Marshal(c.Text)
}

// UnmarshalJSON is the inverse of [Cell.MarshalJSON].
func (c *Cell) UnmarshalJSON(data []byte) (err error) {
	c.IsNumber = data[0] != '"'
	if c.IsNumber {
		c.Number, err = strconv.ParseInt(string(data), 10, 64)
		return err
	}
	return json.Unmarshal(data, &c.Text)
}
