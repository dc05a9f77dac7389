package kit

import (
	"slices"
)

// Each applies a function to every item.
func Each[Item, Result any](items []Item, of func(Item) Result) []Result {
	results := make([]Result, len(items))
	for i, item := range items {
		results[i] = of(item)
	}
	return results
}

// Where is the items that pass a test.
func Where[Item any](items []Item, passes func(Item) bool) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return !passes(item) })
}
