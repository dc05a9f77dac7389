package importer

import (
	"cmp"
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
		unreadable = cmp.Or(unreadable, err)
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
	case best.doubt != nil || best.has(Card):
		err = best.doubt
	case unreadable != nil:
		err = unreadable
	default:
		err = wording.Say("file.no_header", "Columns", strings.Join(best.names, ", "), "Encoding", file.Encoding)
	}
	return found, best, err
}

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
		if h := readHeader(row.Number, names, mapping); h.beats(best) && !h.isMember(mapping) {
			best = h
		}
		above = own
	}
	return best, nil
}

// isMember tells a row of data, in which a column that is mapped by its letter is found too.
func (h header) isMember(mapping Mapping) bool {
	return strings.ContainsAny(h.name(Card), digits) && !strings.EqualFold(h.name(Card), mapping[Card])
}

func (h header) beats(other header) bool {
	return cmp.Or(cmp.Compare(len(h.columns), len(other.columns)), cmp.Compare(h.width(), other.width())) > 0
}

// width leaves out the empty cells at the end.
func (h header) width() int { return width(h.names) }

func width(cells []string) int {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return len(cells)
}
