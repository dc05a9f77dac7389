// Package outbox is the desk's side of the promise: an operation is saved
// before it is sent, and is sent under the same key until HQ gives a verdict.
package outbox

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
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
	if o.Uptime == nil {
		o.Uptime = uptimeFollowing(o.Clock)
	}
	if o.Clock == nil {
		o.Clock = time.Now
	}
	if o.Transport == nil {
		o.Transport = client.Transport
	}
	return o
}

// uptimeFollowing is an uptime that moves with a test's clock, or the system's if there is no such clock.
func uptimeFollowing(clock func() time.Time) func() Uptime {
	if clock == nil {
		return SystemUptime
	}
	return func() Uptime { return Uptime{Boot: "clock", Elapsed: clock().Sub(time.UnixMilli(0))} }
}

// An Outbox is a desk's folder, open. It is safe for concurrent use, and none
// of its readers waits for the disk or the network.
type Outbox struct {
	dir     string
	options Options
	lock    *flock.Flock
	file    *vault.Vault
	runID   string

	wake    bell.Bell // the courier has something to look at
	redial  bell.Bell // HQ's pulse should be asked for now
	rollNow bell.Bell // the line or HQ's edition has changed, so HQ may have been restored
	changed bell.Bell // see [Outbox.Changed]

	// saving is held from reading an entry or the header until its next state is stored.
	// Whoever needs both locks takes this one first.
	saving  sync.Mutex
	lastFix clockFix // guarded by saving

	// mu guards all that follows, and is never held while waiting for the disk or the network.
	mu         sync.Mutex
	header     header
	catalogue  *api.Catalogue
	entries    []*Entry // by number; an entry is never changed, but replaced with a new one
	unfinished []*Entry // those of them that are queued, or whose review is pending
	byKey      map[api.Key]*Entry
	undone     map[api.Key]int       // for each operation, how many entries undo or replace it
	attended   map[api.Key]time.Time // until when each entry's member is taken to be at the counter
	enrolment  Enrolment
	client     *client.Client
	status     Status
	retryNow   bool     // the courier should end its pauses between retries
	rollDue    bool     // HQ has been away, and has not said yet whether it lacks anything
	missing    []*Entry // what HQ lacks since it was restored
}

// Open opens a desk's folder, making it if need be. A damaged outbox is set
// aside and rebuilt from what can be read; [Status] then says so.
func Open(dir string, options Options) (*Outbox, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	o := &Outbox{
		dir: dir, options: options.withDefaults(), runID: uuid.NewString(),
		wake: bell.New(), redial: bell.New(), changed: bell.New(), rollNow: bell.New(),
		byKey: map[api.Key]*Entry{}, undone: map[api.Key]int{}, attended: map[api.Key]time.Time{},
		lock: flock.New(filepath.Join(dir, "desk.lock")),
	}
	locked, err := o.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("locking the desk's folder: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("%w: %s", ErrInUse, dir)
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
	o.markOrFixTime(&entry)
	replaced := o.byKey[entry.replacedSale()]
	if replaced != nil {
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
	inTime := entry.State == Refused && entry.Review == ReviewPending && o.Attended(key)
	if !inTime {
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

// Changed receives when an entry, the status or the catalogue has changed. It has one listener.
func (o *Outbox) Changed() <-chan struct{} { return o.changed }
