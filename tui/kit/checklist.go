package kit

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// A checklist is the screen on which a field's several choices are ticked.
type checklist struct {
	Base
	title string
	rows  []*tick
	list  List
}

type tick struct {
	name string
	on   bool
}

// SeveralField takes one or more of some values.
func SeveralField[Value comparable, Values ~[]Value](d *Desk, label string, into *Values, values []Value, name func(Value) string) *Field {
	rows := Each(values, func(value Value) *tick { return &tick{name: name(value), on: slices.Contains(*into, value)} })
	f := &Field{Label: label, Choices: []string{""}, checklist: &checklist{Base: Base{d}, title: strings.TrimSpace(label), rows: rows}}
	f.clear = func() { *into = nil }
	f.read = func() string {
		*into = Where(values, func(value Value) bool { return rows[slices.Index(values, value)].on })
		f.Choices[0] = cmp.Or(strings.Join(Each(*into, name), ", "), d.T("choice.none_yet"))
		if len(*into) == 0 {
			return d.T("error.tick")
		}
		return ""
	}
	return f
}

func (c *checklist) Input(key tea.KeyPressMsg) { c.list.Move(key, len(c.rows)) }

func (c *checklist) Actions() []Action {
	toggle := func() {
		if row, chosen := Chosen(c.list, c.rows); chosen {
			row.on = !row.on
		}
	}
	return []Action{
		c.UpDown(),
		Harmless("space", c.T("key.tick"), toggle),
		Harmless("enter", c.T("key.done"), c.Back),
		Harmless("esc", "", c.Back),
	}
}

func (c *checklist) Draw(p *Page) {
	p.Title(c.title)
	Table(p, c.list, p.Room(), nil, c.rows, func(row *tick) []string {
		if row.on {
			return []string{"[x]", row.name}
		}
		return []string{"[ ]", row.name}
	})
}
