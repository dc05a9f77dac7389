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
	entryPrefix  = "entry/"
	keepFinished = 35 * 24 * time.Hour
)

// load reads the folder into memory, and records in the header that a new run has begun.
func (o *Outbox) load() error {
	path := filepath.Join(o.dir, File)
	file, err := openOrRebuild(path)
	if err != nil {
		return fmt.Errorf("opening %s: %w", path, err)
	}
	o.file = file
	o.header, _, err = vault.Read[header](file, headerKey)
	if err != nil {
		return fmt.Errorf("reading the header of %s: %w", path, err)
	}
	if err := o.header.refuseNewer(); err != nil {
		return fmt.Errorf("opening %s: %w", path, err)
	}
	o.status.Damaged = o.header.Damaged
	if err := o.loadEntries(); err != nil {
		return fmt.Errorf("reading the entries of %s: %w", path, err)
	}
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

func (o *Outbox) loadEntries() error {
	var entries []*Entry
	err := vault.Each(o.file, entryPrefix, func(_ string, entry Entry) { entries = append(entries, &entry) })
	if err != nil {
		return err
	}
	slices.SortStableFunc(entries, func(a, b *Entry) int { return byNumber(a, b.Number) })
	o.remember(entries)
	return nil
}

func openOrRebuild(path string) (*vault.Vault, error) {
	file, err := vault.Open(path)
	if !errors.Is(err, vault.ErrDamaged) {
		return file, err
	}
	if err := rebuild(path); err != nil {
		return nil, err
	}
	return vault.Open(path)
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

// writeFile puts a synced file at a path, whole or not at all.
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

// store puts entries on disk together, and only then lets anyone see them. It numbers
// those that are new. The caller holds o.saving.
func (o *Outbox) store(entries ...Entry) error {
	if len(entries) == 0 {
		return nil
	}
	records := map[string]Entry{}
	last := o.lastNumber()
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

// lastNumber is the highest number that has been used. The checkpoint may be past every
// entry that pruning has left, and a roll call would skip a new entry numbered below it.
func (o *Outbox) lastNumber() uint64 {
	last := o.checkpoint().UpTo
	if len(o.entries) > 0 {
		last = max(last, o.entries[len(o.entries)-1].Number)
	}
	return last
}

// prune drops the finished entries that were decided over 35 days ago. It takes the
// time from HQ's pulse, because the desk's own clock could be years out.
func (o *Outbox) prune(now api.Instant) error {
	o.saving.Lock()
	defer o.saving.Unlock()
	old := func(e *Entry) bool { return !e.unfinished() && e.DecidedAt < now.Add(-keepFinished) }
	var keys []string
	o.mu.Lock()
	for _, entry := range o.entries {
		if old(entry) {
			keys = append(keys, entryPrefix+string(entry.Key))
			o.forget(entry)
		}
	}
	o.entries = slices.DeleteFunc(o.entries, old)
	o.mu.Unlock()
	if len(keys) == 0 {
		return nil
	}
	return vault.Write[Entry](o.file, nil, keys...)
}
