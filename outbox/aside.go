package outbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox/internal/vault"
)

// ErrUnfinished means that the outbox still has work for its chain, and so must stay where it is.
var ErrUnfinished = errors.New("this desk has work that its chain has not received")

// SetAside makes room for another chain. It moves the desk as it is to a new folder
// beside its own, where it can still refill its chain, and leaves an empty one behind.
func (o *Outbox) SetAside() (folder string, err error) {
	o.saving.Lock()
	defer o.saving.Unlock()
	if o.Unfinished() > 0 {
		return "", ErrUnfinished
	}
	folder = filepath.Clean(o.dir) + time.Now().Format(".until-20060102-150405")
	if err := o.copyTo(folder); err != nil {
		return "", fmt.Errorf("making %s: %w", folder, err)
	}
	// The enrolment goes first. If the desk stopped here with it, two folders could run as the same desk.
	if err := os.RemoveAll(o.enrolmentPath()); err != nil {
		return "", err
	}
	o.useEnrolment(Enrolment{})
	if err := o.startAfresh(); err != nil {
		return "", err
	}
	return folder, nil
}

// startAfresh empties the outbox, and gives it a new id. The caller holds o.saving.
func (o *Outbox) startAfresh() error {
	remove := []string{catalogueKey, wordKey}
	for _, entry := range o.Entries() {
		remove = append(remove, entryPrefix+string(entry.Key))
	}
	fresh := header{Format: format, ID: uuid.NewString(), Run: 1, Anchor: anchor{Uptime: o.options.Uptime(), Time: o.Now()}}
	if err := vault.Write(o.file, map[string]header{headerKey: fresh}, remove...); err != nil {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.header = fresh
	o.catalogue = &api.Catalogue{}
	o.entries = nil
	o.status.NotRefilled = 0
	clear(o.byKey)
	clear(o.undone)
	return nil
}

func (o *Outbox) copyTo(folder string) error {
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	outboxErr := o.file.CopyTo(filepath.Join(folder, File))
	enrolmentErr := writeEnrolment(filepath.Join(folder, enrolmentFile), o.Enrolment())
	return errors.Join(outboxErr, enrolmentErr)
}
