package ledger

import (
	"maps"
	"slices"
)

// declared is the table of one family of the ledger's words, such as the kinds of
// lot. A word is made by adding its row, so none can be without traits. The words
// are stored, so a released one must never change.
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
