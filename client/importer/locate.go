package importer

import (
	"slices"
	"strings"

	"example.com/punchcard/client/importer/cell"
	"example.com/punchcard/client/importer/table"
	"example.com/punchcard/client/importer/wording"
)

// headerRows is how far down a header is looked for.
const headerRows = 50

// locate finds the table whose header names the most fields.
func locate(file *table.File, sheet string, mapping Mapping) (found table.Table, best header, err error) {
	var sheets, withCards []string
	var unreadable error
	for _, candidate := range file.Tables {
		sheets = append(sheets, candidate.Sheet)
		if sheet != "" && !strings.EqualFold(candidate.Sheet, sheet) {
			continue
		}
		h, err := headerOf(candidate, mapping)
		if unreadable == nil {
			unreadable = err
		}
		if h.has(Card) && len(h.columns) > 1 && candidate.Sheet != "" {
			withCards = append(withCards, candidate.Sheet)
		}
		if h.beats(best) {
			found = candidate
			best = h
		}
	}
	switch {
	case len(withCards) > 1:
		err = wording.Say("file.several_sheets", "Sheets", strings.Join(withCards, ", "))
	case sheet != "" && !slices.ContainsFunc(sheets, func(name string) bool { return strings.EqualFold(name, sheet) }):
		err = wording.Say("file.unknown_sheet", "Value", sheet, "Sheets", strings.Join(slices.Compact(sheets), ", "))
	case best.fault != nil:
		err = best.fault
	case best.has(Card):
		return found, best, nil
	case unreadable != nil:
		err = unreadable
	default:
		err = wording.Say("file.no_header", "Columns", strings.Join(best.names, ", "), "Encoding", file.Encoding)
	}
	return found, best, err
}

// headerOf finds the likeliest header among a table's first rows.
func headerOf(candidate table.Table, mapping Mapping) (best header, err error) {
	var above []string
	for row, err := range candidate.Rows {
		if err != nil || row.Number > headerRows {
			return best, err
		}
		names := make([]string, max(len(row.Cells), len(above)))
		for i := range names {
			if i < len(row.Cells) {
				names[i] = cell.Text(row.Cells[i])
			}
		}
		own := slices.Clone(names)
		// In a header of two rows, a name that spans both is stored in the upper one.
		for i, name := range above {
			if names[i] == "" && recognise(name).field != "" {
				names[i] = name
			}
		}
		h := readHeader(row.Number, names, mapping)
		if h.beats(best) && !h.isMember(mapping) {
			best = h
		}
		above = own
	}
	return best, nil
}
