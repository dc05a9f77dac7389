package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"example.com/punchcard/client/importer/cell"
	"example.com/punchcard/client/importer/wording"
)

// A header is a table's column names, and the column of each field that it has.
type header struct {
	row     int
	names   []string
	columns map[Field]int
	fault   error // why it cannot be used. It is reported only if this row is chosen as the header.
}

// readHeader takes a row for the header. The mapping has the first say, and the other columns
// are recognised by their names.
func readHeader(row int, names []string, mapping Mapping) header {
	h := header{row: row, names: names, columns: map[Field]int{}}
	mapped := map[int]bool{}
	for field, name := range mapping {
		column := findColumn(names, name)
		if column >= 0 {
			h.columns[field] = column
			mapped[column] = true
		} else if name != "" {
			h.fault = wording.Say("file.unknown_column", "Value", name, "Columns", strings.Join(names, ", "))
		}
	}
	ranks := map[Field]int{}
	twice := map[Field]bool{}
	for column, name := range names {
		known := recognise(name)
		_, chosen := mapping[known.field]
		if chosen || mapped[column] || known.field == "" {
			continue
		}
		best := ranks[known.field]
		if best == 0 || known.rank <= best {
			h.columns[known.field] = column
			ranks[known.field] = known.rank
			twice[known.field] = known.rank == best
		}
	}
	for _, field := range fields {
		if twice[field] {
			h.fault = wording.Say("file.column_twice", "Value", h.name(field), "Field", field, "Letter", letter(h.columns[field]))
		}
	}
	return h
}

// findColumn finds a column by its header, or else by its letter. It returns -1 if there is none.
func findColumn(names []string, wanted string) int {
	if wanted == "" {
		return -1
	}
	column := slices.IndexFunc(names, func(name string) bool { return cell.Fold(name) == cell.Fold(wanted) })
	if column >= 0 {
		return column
	}
	number, err := excelize.ColumnNameToNumber(wanted)
	if err == nil && number <= len(names) {
		return number - 1
	}
	return -1
}

func letter(column int) string {
	name, _ := excelize.ColumnNumberToName(column + 1) // a table has far fewer columns than a sheet can
	return name
}

func (h header) has(field Field) bool {
	_, has := h.columns[field]
	return has
}

// hasPacks reports whether the file says how many visits are left, outright or as a total and the number used.
func (h header) hasPacks() bool { return h.has(Left) || (h.has(Used) && h.has(Total)) }

func (h header) name(field Field) string { return h.cell(h.names, field) }

func (h header) cell(cells []string, field Field) string {
	column, has := h.columns[field]
	if has && column < len(cells) {
		return cells[column]
	}
	return ""
}

// isMember reports whether this row is a member's and not a header, going by a digit in the
// card's column. With --map card=A, any row has a card's column, so any could pass for the header.
func (h header) isMember(mapping Mapping) bool {
	return strings.ContainsAny(h.name(Card), digits) && !strings.EqualFold(h.name(Card), mapping[Card])
}

// beats prefers the header that names more fields, and then the wider one.
func (h header) beats(other header) bool {
	return cmp.Or(cmp.Compare(len(h.columns), len(other.columns)), cmp.Compare(h.width(), other.width())) > 0
}

// width counts the columns, without the empty cells at the end.
func (h header) width() int { return width(h.names) }

func width(cells []string) int {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return len(cells)
}
