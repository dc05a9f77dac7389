package ledger

import "slices"

// A Table holds one copy of each row that was loaded.
type Table[Key comparable, Row any] struct {
	rows    map[Key]Row
	missing []Key // asked for, and not loaded yet
	guessed []Key // taken to have no row, without asking
	touched []Key // put during this batch
}

// Put stores a row.
func (t *Table[Key, Row]) Put(key Key, row Row) {
	put(&t.rows, key, row)
	t.touched = append(t.touched, key)
}

func put[Key comparable, Row any](rows *map[Key]Row, key Key, row Row) {
	if *rows == nil {
		*rows = map[Key]Row{}
	}
	(*rows)[key] = row
}

// Peek reads a row without asking for it to be loaded.
func (t *Table[Key, Row]) Peek(key Key) (row Row, asked bool) {
	row, asked = t.rows[key]
	return row, asked
}

// Missing returns the keys that need loading, and clears that list. The caller must Put each row that
// it finds; a key that it does not Put is taken to have no row.
func (t *Table[Key, Row]) Missing() (keys []Key) {
	keys = t.missing
	t.missing = nil
	return keys
}

// Guessed lists the keys that were taken to have no row, for the commit to prove.
// It leaves out those that the batch has since written, since for them the table's
// unique key is the proof.
func (t *Table[Key, Row]) Guessed(written func(Row) bool) []Key {
	return slices.DeleteFunc(slices.Clone(t.guessed), func(key Key) bool { return written(t.rows[key]) })
}

// get reads a row. If that is not loaded, it notes the key and returns the zero row.
func get[Key comparable, Row any](v *View, t *Table[Key, Row], key Key) Row {
	row, asked := t.rows[key]
	if !asked {
		t.Put(key, row)
		t.missing = append(t.missing, key)
		v.Missed = true
	}
	return row
}

// guess is [get] for a row that seldom exists. While the view is guessing, a row that
// is not loaded is taken not to exist.
func guess[Key comparable, Row any](v *View, t *Table[Key, Row], key Key) Row {
	if !v.Guessing {
		return get(v, t, key)
	}
	row, asked := t.rows[key]
	if !asked {
		t.Put(key, row)
		t.guessed = append(t.guessed, key)
	}
	return row
}

// end closes a batch. If that was not stored, the rows that it touched are forgotten.
func (t *Table[Key, Row]) end(stored bool) {
	if !stored {
		for _, key := range t.touched {
			delete(t.rows, key)
		}
	}
	t.missing = nil
	t.guessed = t.guessed[:0]
	t.touched = t.touched[:0]
}

func (t Table[Key, Row]) emptied() Table[Key, Row] {
	return Table[Key, Row]{rows: emptied(t.rows), guessed: t.guessed[:0], touched: t.touched[:0]}
}

// emptied clears a map for reuse. It drops a large one instead, because clearing that would slow every
// later batch.
func emptied[Key comparable, Row any](rows map[Key]Row) map[Key]Row {
	if len(rows) > 256 {
		return nil
	}
	clear(rows)
	return rows
}
