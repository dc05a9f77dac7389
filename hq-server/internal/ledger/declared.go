package ledger

import (
	"maps"
	"slices"
)

// declared is a table of named values and their traits, such as the kinds of lot or the causes of
// entries. Each value is made by calling declare, so none can lack traits. The names are stored in the
// database, so a released one must never change.
type declared[Word ~string, Traits any] map[Word]Traits

func (d declared[Word, Traits]) declare(word Word, traits Traits) Word {
	d[word] = traits
	return word
}

// all is in alphabetical order, so that SQL made from it is always the same.
func (d declared[Word, Traits]) all() []Word { return slices.Sorted(maps.Keys(d)) }

func (d declared[Word, Traits]) where(wanted func(Traits) bool) []Word {
	return slices.DeleteFunc(d.all(), func(word Word) bool { return !wanted(d[word]) })
}
