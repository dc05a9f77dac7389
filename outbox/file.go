package outbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/uuid"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox/internal/vault"
)

// File is the outbox's name in its folder.
const File = "outbox.db"

const (
	format       = 1
	headerKey    = "header"
	entryPrefix  = "entry/"
	keepFinished = 35 * 24 * time.Hour
)

// The header is what the outbox knows of itself and of HQ.
type header struct {
	Format  int           `json:"format"`
	ID      string        `json:"id"`
	Run     int64         `json:"run"`
	Chain   api.ChainID   `json:"chain,omitempty"` // whose operations these are
	Anchor  anchor        `json:"anchor"`
	Offset  time.Duration `json:"offset"` // HQ's clock less the computer's, for a guess after a restart
	Pulse   api.Pulse     `json:"pulse"`
	Damaged string        `json:"damaged,omitempty"` // the file that was set aside, until HQ knows

	Vouched  vouched     `json:"vouched"`
	Restored api.Instant `json:"restored,omitempty"`
	Heard    api.Edition `json:"heard,omitempty"` // the edition of the word that is kept
}

func (h header) refuseNewer() error {
	if h.Format > format {
		return fmt.Errorf("it is from a newer Punchcard (format %d; this one knows %d); nothing was changed", h.Format, format)
	}
	return nil
}

func (o *Outbox) load() error {
	path := filepath.Join(o.dir, File)
	file, err := vault.Open(path)
	if errors.Is(err, vault.ErrDamaged) {
		err = rebuild(path)
		if err == nil {
			file, err = vault.Open(path)
		}
	}
	if err != nil {
		return fmt.Errorf("opening %s: %w", path, err)
	}
	o.file = file
	o.header, _, err = vault.Read[header](file, headerKey)
	if err != nil {
		return err
	}
	if err := o.header.refuseNewer(); err != nil {
		return fmt.Errorf("opening %s: %w", path, err)
	}
	o.status.Damaged = o.header.Damaged
	var entries []*Entry
	if err := vault.Each(file, entryPrefix, func(_ string, entry Entry) { entries = append(entries, &entry) }); err != nil {
		return err
	}
	slices.SortStableFunc(entries, func(a, b *Entry) int { return byNumber(a, b.Number) })
	o.remember(entries)
	if err := o.loadEnrolment(); err != nil {
		return err
	}
	o.loadCatalogue()
	start := o.anchorAtStart()
	return o.changeHeader(func(h *header) {
		h.Format = format
		h.ID = cmp.Or(h.ID, uuid.NewString())
		h.Run++
		h.Anchor = start
	})
}

// rebuild keeps a copy of a damaged file, and replaces it with what can be read.
func rebuild(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	records := vault.Salvage(data)
	var salvaged header
	_ = json.Unmarshal(records[headerKey], &salvaged) // without one, this is a new outbox
	if err := salvaged.refuseNewer(); err != nil {
		return err
	}
	salvaged.Damaged = path + time.Now().Format(".damaged-20060102-150405")
	records[headerKey], err = json.Marshal(salvaged)
	if err != nil {
		return err
	}
	if err := writeFile(salvaged.Damaged, data); err != nil {
		return err
	}
	return vault.Create(path, records)
}

func writeFile(path string, data []byte) error {
	return vault.Replace(path, func(draft string) error {
		file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = file.Write(data)
		return errors.Join(err, file.Sync(), file.Close())
	})
}

func (o *Outbox) changeHeader(change func(*header)) error {
	o.saving.Lock()
	defer o.saving.Unlock()
	o.mu.Lock()
	change(&o.header)
	changed := o.header
	o.mu.Unlock()
	return vault.Write(o.file, map[string]header{headerKey: changed})
}

// store puts entries on disk together, and only then lets anyone see them. The
// caller holds o.saving.
func (o *Outbox) store(entries ...Entry) error {
	if len(entries) == 0 {
		return nil
	}
	records := map[string]Entry{}
	last := o.vouched().UpTo // which may be past the entries that are left
	if len(o.entries) > 0 {
		last = max(last, o.entries[len(o.entries)-1].Number)
	}
	var stored []*Entry
	for _, entry := range entries {
		if entry.Number == 0 {
			last++
			entry.Number = last
		}
		records[entryPrefix+string(entry.Key)] = entry
		stored = append(stored, &entry)
	}
	if err := vault.Write(o.file, records); err != nil {
		return err
	}
	o.remember(stored)
	o.wake.Ring()
	o.changed.Ring()
	return nil
}

func (o *Outbox) remember(entries []*Entry) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, entry := range entries {
		was := o.byKey[entry.Key]
		if was != nil {
			o.count(was, -1)
		}
		o.entries = refile(o.entries, was, entry, true)
		o.unfinished = refile(o.unfinished, was, entry, entry.unfinished())
		o.byKey[entry.Key] = entry
		o.count(entry, 1)
	}
}

// refile keeps a list in the order of its numbers as an entry changes. After
// damage, two entries may have one number.
func refile(list []*Entry, was, now *Entry, belongs bool) []*Entry {
	at, _ := slices.BinarySearchFunc(list, now.Number, byNumber)
	for at < len(list) && list[at].Number == now.Number && list[at] != was {
		at++
	}
	switch listed := at < len(list) && list[at] == was; {
	case listed && belongs:
		list[at] = now
	case listed:
		list = slices.Delete(list, at, at+1)
	case belongs:
		list = slices.Insert(list, at, now)
	}
	return list
}

func (o *Outbox) count(entry *Entry, by int) {
	if entry.State == Queued {
		o.status.Queued += by
	}
	if entry.NotRefilled {
		o.status.NotRefilled += by
	}
	if target := entry.undoes(); target != "" && !entry.Failed() {
		o.undone[target] += by
	}
}

// prune drops what was settled over 35 days before the last time that HQ gave.
// The desk's own clock could be years out.
func (o *Outbox) prune(now api.Instant) error {
	o.saving.Lock()
	defer o.saving.Unlock()
	old := func(e *Entry) bool { return !e.unfinished() && e.DecidedAt < now.Add(-keepFinished) }
	var keys []string
	o.mu.Lock()
	for _, entry := range o.entries {
		if old(entry) {
			keys = append(keys, entryPrefix+string(entry.Key))
			delete(o.byKey, entry.Key)
			delete(o.undone, entry.Key)
			if entry.NotRefilled {
				o.status.NotRefilled--
			}
		}
	}
	o.entries = slices.DeleteFunc(o.entries, old)
	o.mu.Unlock()
	if len(keys) == 0 {
		return nil
	}
	return vault.Write[Entry](o.file, nil, keys...)
}
