package main

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"strings"

	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/words"
)

type output struct {
	JSON bool `name:"json" help:"Print JSON."`
}

// say prints a result as JSON, or a sentence about it.
func (o output) say(result any, format string, args ...any) error {
	if o.JSON {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	_, err := fmt.Printf(format+"\n", args...)
	return err
}

// list prints items as JSON, or as a table under a tab-separated heading.
func list[Item any](o output, items []Item, heading string, cells func(Item) []any) error {
	rows := [][]string{strings.Split(heading, "\t")}
	for _, item := range items {
		var row []string
		for _, value := range cells(item) {
			row = append(row, cell(value))
		}
		rows = append(rows, row)
	}
	if items == nil {
		items = []Item{} // so that JSON has [] and not null
	}
	return o.say(items, "%s", strings.Join(kit.Columns(rows, 1000), "\n"))
}

// cell is a value as a table shows it. A zero value is blank.
func cell(value any) string {
	v := reflect.ValueOf(value)
	switch {
	case v.IsZero():
		return ""
	case v.Kind() == reflect.Bool:
		return "yes"
	case v.Kind() == reflect.Slice:
		return words.Plain(strings.Trim(fmt.Sprint(value), "[]"))
	default:
		return words.Plain(fmt.Sprint(value))
	}
}
