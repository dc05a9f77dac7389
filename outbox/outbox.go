// Package outbox is the desk's side of the promise: an operation is saved
// before it is sent, and is sent under the same key until HQ gives a verdict.
package outbox

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/uuid"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox/internal/bell"
	"example.com/punchcard/outbox/internal/vault"
)

// ErrInUse means that another desk has the folder open.
var ErrInUse = errors.New("another desk is using this folder")

// attendFor is how long after a swipe the member is taken to be at the counter.
const attendFor = 2 * time.Minute

// Options are all optional.
type Options struct {
	Version   api.Name
	Transport func(api.Address) http.RoundTripper // see [client.Transport]
	// Clock is the computer's own, which may be wrong and may be set at any time.
	Clock func() time.Time
	// Uptime is the clock that cannot be set. If only Clock is given, it follows that.
	Uptime func() Uptime
}

func (o Options) withDefaults() Options {
	switch clock := o.Clock; {
	case o.Uptime != nil:
	case clock == nil:
		o.Uptime = SystemUptime
	default:
		o.Uptime = func() Uptime { return Uptime{Boot: "clock", Elapsed: clock().Sub(time.UnixMilli(0))} }
	}
	if o.Clock == nil {
		o.Clock = time.Now
	}
	if o.Transport == nil {
		o.Transport = client.Transport
	}
	return o
}

// An Outbox is a desk's folder, open. It is safe for concurrent use, and none
// of its readers waits for the disk or the network.
type Outbox struct {
	dir         string
	options     Options
	lock        *flock.Flock
	file        *vault.Vault
	runID       string
	wake        bell.Bell // delivery has something to look at
	redial      bell.Bell // the line should be tried now
	changed     bell.Bell
	reconnected bell.Bell // the line or the edition has changed, and so may the ledger

	saving    sync.Mutex // held from reading an entry or the header to storing its next state
	corrected correction // guarded by saving

	mu         sync.Mutex
	header     header
	catalogue  *api.Catalogue
	entries    []*Entry // by number; a change replaces the entry
	unfinished []*Entry // those of them that the courier has work on
	byKey      map[api.Key]*Entry
	undone     map[api.Key]int
	attended   map[api.Key]time.Time
	enrolment  Enrolment
	client     *client.Client
	status     Status
	retryNow   bool
	rollDue    bool     // HQ has been away, and has not said yet whether it lacks anything
	missing    []*Entry // what it lacks
}

// Open opens a desk's folder, making it if need be. A damaged outbox is set
// aside and rebuilt from what can be read; [Status] then says so.
func Open(dir string, options Options) (*Outbox, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	o := &Outbox{
		dir: dir, options: options.withDefaults(), runID: uuid.NewString(),
		wake: bell.New(), redial: bell.New(), changed: bell.New(), reconnected: bell.New(),
		byKey: map[api.Key]*Entry{}, undone: map[api.Key]int{}, attended: map[api.Key]time.Time{},
		lock: flock.New(filepath.Join(dir, "desk.lock")),
	}
	if locked, err := o.lock.TryLock(); !locked {
		return nil, cmp.Or(err, fmt.Errorf("%w: %s", ErrInUse, dir))
	}
	if err := o.load(); err != nil {
		return nil, errors.Join(err, o.Close())
	}
	return o, nil
}

// Close closes the folder, once [Outbox.Run] has returned.
func (o *Outbox) Close() (err error) {
	if o.file != nil {
		err = o.file.Close()
	}
	return errors.Join(err, o.lock.Unlock())
}

// Add saves an entry and starts sending. After an error it is neither saved nor
// sent. The caller is taken to be showing the entry to the cashier until it calls
// [Outbox.Acknowledge] or [Outbox.Leave].
func (o *Outbox) Add(entry Entry) error {
	o.saving.Lock()
	defer o.saving.Unlock()
	o.mu.Lock()
	entry.State = Queued
	entry.Branch = o.enrolment.Branch
	entry.Name = entry.Name.Masked()
	o.checkTime(&entry)
	if replaced := o.byKey[entry.replacedSale()]; replaced != nil {
		entry.Place = replaced.Number
	}
	o.attended[entry.Key] = time.Now().Add(attendFor)
	o.mu.Unlock()
	return o.store(entry)
}

// Keep saves an operation that went straight to HQ, so that it is refilled after a restore.
func (o *Outbox) Keep(op client.Operation, verdict client.Verdict) error {
	entry := Entry{Operation: op, Branch: o.Enrolment().Branch, At: o.Now(), DecidedAt: o.Now()}
	entry.decide(verdict)
	o.saving.Lock()
	defer o.saving.Unlock()
	return o.store(entry)
}

// Acknowledge says that the cashier saw a refusal with the member still there,
// so no manager needs to. If it comes too late, the review stands.
func (o *Outbox) Acknowledge(key api.Key) error {
	defer o.Leave(key)
	o.saving.Lock()
	defer o.saving.Unlock()
	entry, _ := o.Entry(key)
	if entry.State != Refused || entry.Review != ReviewPending || !o.Attended(key) {
		return nil
	}
	entry.Review = ReviewAcknowledged
	return o.store(entry)
}

// Leave says that nobody is looking at an entry any more.
func (o *Outbox) Leave(key api.Key) {
	o.mu.Lock()
	delete(o.attended, key)
	o.mu.Unlock()
	o.wake.Ring()
}

// Attended reports whether the entry's member is taken to be at the counter.
func (o *Outbox) Attended(key api.Key) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return time.Now().Before(o.attended[key])
}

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

// Changed receives when an entry, the status or the catalogue has changed. It has one listener.
func (o *Outbox) Changed() <-chan struct{} { return o.changed }
