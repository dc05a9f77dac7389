package kit

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/tui/words"
)

// A List is the place of the cursor in some rows. It is -1 while none is chosen.
type List struct{ At int }

var steps = map[string]int{"up": -1, "down": 1, "pgup": -10, "pgdown": 10}

// Move follows a key, and keeps the cursor within the rows.
func (l *List) Move(key tea.KeyPressMsg, rows int) {
	step := steps[key.String()]
	if step != 0 {
		l.At = max(0, min(l.At+step, rows-1))
	}
}

// Sideways is -1 for the left key, 1 for the right key, and 0 for any other.
func Sideways(key tea.KeyPressMsg) int {
	switch key.String() {
	case "left":
		return -1
	case "right":
		return 1
	default:
		return 0
	}
}

// Chosen is the item under the cursor.
func Chosen[Item any](l List, items []Item) (item Item, chosen bool) {
	if l.At < 0 || l.At >= len(items) {
		return item, false
	}
	return items[l.At], true
}

// more is put in the margin of the first or last visible row, if there are hidden rows beyond it.
const more = ": "

// window is the rows that fit around the cursor.
func window(at, rows, height int) (first, last int) {
	height = max(height, 1)
	first = max(0, min(at-height/2, rows-height))
	return first, min(first+height, rows)
}

// Table adds as many items as fit in height lines, around the list's cursor.
// Only those are asked for their cells, so a long list costs nothing.
func Table[Item any](p *Page, l List, height int, head []string, items []Item, cells func(Item) []string) {
	var rows [][]string
	if head != nil {
		rows = append(rows, head)
		height--
	}
	headRows := len(rows)
	first, last := window(l.At, len(items), height)
	for _, item := range items[first:last] {
		rows = append(rows, cells(item))
	}
	for i, line := range Columns(rows, p.Width-2) {
		item := first + i - headRows
		switch {
		case i < headRows:
			line = Quiet.Render("  " + line)
		case item == l.At:
			line = Inverse.Render(Fit("> "+line, p.Width))
		case item == first && first > 0, item == last-1 && last < len(items):
			line = more + line
		default:
			line = "  " + line
		}
		p.Lines = append(p.Lines, line)
	}
}

// Columns lines cells up, narrowing the widest column until all fit.
func Columns(rows [][]string, width int) (lines []string) {
	const gap = "  "
	if len(rows) == 0 {
		return nil
	}
	widths := make([]int, len(rows[0]))
	total := len(gap) * (len(widths) - 1)
	for i := range widths {
		for _, row := range rows {
			widths[i] = max(widths[i], min(Width(words.Plain(row[i])), width))
		}
		total += widths[i]
	}
	for ; total > width && slices.Max(widths) > 1; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i := range row {
			cells[i] = Fit(row[i], widths[i])
		}
		lines = append(lines, strings.TrimRight(strings.Join(cells, gap), " "))
	}
	return lines
}

// UpDown is the help for a list's keys.
func (d *Desk) UpDown() Action { return Action{Key: d.T("key.up_down"), Label: d.T("key.move")} }

// Grid adds rows in columns, the first as their head.
func (p *Page) Grid(head []string, rows [][]string) {
	Table(p, List{At: -1}, p.Room(), head, rows, func(row []string) []string { return row })
}
