package outbox

import (
	"cmp"
	"slices"

	"example.com/punchcard/hq-server/api"
)

// This file keeps a copy of every entry in memory, so that no reader waits for the disk.

// Entry finds an entry by its key.
func (o *Outbox) Entry(key api.Key) (Entry, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if entry := o.byKey[key]; entry != nil {
		return *entry, true
	}
	return Entry{}, false
}

// Undone reports whether this desk has undone or replaced an operation, or has queued that.
func (o *Outbox) Undone(key api.Key) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.undone[key] > 0
}

// Entries lists all entries, oldest first. They must not be changed.
func (o *Outbox) Entries() []*Entry {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.entries)
}

// after lists the entries that were saved after the one with a number.
func (o *Outbox) after(number uint64) []*Entry {
	o.mu.Lock()
	defer o.mu.Unlock()
	next, _ := slices.BinarySearchFunc(o.entries, number+1, byNumber)
	return slices.Clone(o.entries[next:])
}

// Unfinished is how many entries HQ has yet to hear of, or to be given back.
func (o *Outbox) Unfinished() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.unfinished) + len(o.missing)
}

// remember puts entries that are on disk into memory, in place of their earlier states.
func (o *Outbox) remember(entries []*Entry) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, entry := range entries {
		was := o.byKey[entry.Key]
		if was != nil {
			o.addToCounts(was, -1)
		}
		o.entries = putInList(o.entries, was, entry)
		if entry.unfinished() {
			o.unfinished = putInList(o.unfinished, was, entry)
		} else {
			o.unfinished = takeFromList(o.unfinished, was, entry.Number)
		}
		o.byKey[entry.Key] = entry
		o.addToCounts(entry, 1)
	}
}

// forget takes an entry out of the maps and counts. The caller holds o.mu, and takes it out of o.entries.
func (o *Outbox) forget(entry *Entry) {
	delete(o.byKey, entry.Key)
	delete(o.undone, entry.Key)
	if entry.NotRefilled {
		o.status.NotRefilled--
	}
}

// addToCounts counts an entry in when by is 1, and out again when it is -1.
func (o *Outbox) addToCounts(entry *Entry, by int) {
	if entry.State == Queued {
		o.status.Queued += by
	}
	if entry.NotRefilled {
		o.status.NotRefilled += by
	}
	if entry.Failed() {
		return
	}
	if undone := entry.undoes(); undone != "" {
		o.undone[undone] += by
	}
}

// putInList replaces an entry's earlier state, or else inserts it in the order of numbers.
func putInList(list []*Entry, was, now *Entry) []*Entry {
	at, listed := findInList(list, was, now.Number)
	if !listed {
		return slices.Insert(list, at, now)
	}
	list[at] = now
	return list
}

func takeFromList(list []*Entry, was *Entry, number uint64) []*Entry {
	at, listed := findInList(list, was, number)
	if !listed {
		return list
	}
	return slices.Delete(list, at, at+1)
}

// findInList says where an entry is, or else where one with its number would go. It
// compares pointers too, because two entries of a salvaged file may have one number.
func findInList(list []*Entry, entry *Entry, number uint64) (at int, listed bool) {
	at, _ = slices.BinarySearchFunc(list, number, byNumber)
	for at < len(list) && list[at].Number == number && list[at] != entry {
		at++
	}
	return at, at < len(list) && list[at] == entry
}

func byNumber(e *Entry, number uint64) int { return cmp.Compare(e.Number, number) }
