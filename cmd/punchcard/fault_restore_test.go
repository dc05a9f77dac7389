package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

// A setback is one backup, and the ledger's going back to it.
type setback struct {
	file       string
	began      time.Time
	operations int64 // in the backup
	byHand     bool
	lost       []api.Event // what the old ledger had beyond the backup
}

func (b *setback) String() string {
	if b.byHand {
		return "restore by hand"
	}
	return "restore"
}

func (r *faultRun) backUp() {
	backup := &setback{file: filepath.Join(r.office.dir, fmt.Sprintf("backup-%d.db", len(r.setbacks))), began: time.Now()}
	var contents hq.Contents
	said := r.operate("backup", backup.file, "--json")
	Check(r, json.NewDecoder(strings.NewReader(said)).Decode(&contents))
	backup.operations = contents.Operations
	r.setbacks = append(r.setbacks, backup)
}

// operate runs a command that copies the ledger. If the books are wrong it makes the copy
// and then fails, and the run goes on so that the judge can say what is wrong with them.
func (r *faultRun) operate(args ...string) string {
	said, exit := r.office.try(args...)
	if exit != 0 {
		r.Errorf("punchcard %s: exit %d\n%s", strings.Join(args, " "), exit, said)
	}
	return said
}

func (r *faultRun) loseTouchWith(desk int) {
	r.desks[desk].cutOff()
	r.boss.absent.Store(&r.desks[desk].name)
	r.boss.expectsMore.Store(true)
}

// restore kills HQ, and starts it again on the last backup.
func (r *faultRun) restore(byHand bool) {
	backup := r.setbacks[len(r.setbacks)-1]
	backup.byHand = byHand
	for _, server := range r.servers {
		server.kill()
	}
	backup.lost = r.readOldLedger(backup.operations)
	r.putBack(backup)
	for i, port := range r.ports {
		r.servers[i] = r.office.startHQ(port)
	}
	r.suffered[backup.String()]++
	unsure := r.program.unsureSince(backup.began)
	r.resends.Go(func() error { return r.program.resend(r.Context(), unsure) })
}

// readOldLedger serves the ledger that is about to be lost, on a port that no caller
// knows. So the judge learns exactly which verdicts the restore takes away.
func (r *faultRun) readOldLedger(after int64) (events []api.Event) {
	old := r.office.startHQ(freePort(r))
	defer old.kill()
	reader := client.New(api.Credentials{Address: old.Address, Token: r.Credentials.Token})
	r.eachEvent(reader, after, func(event api.Event) { events = append(events, event) })
	return events
}

func (r *faultRun) putBack(backup *setback) {
	if r.postgres != nil {
		_, err := r.postgres.Ask(`DROP SCHEMA public CASCADE; CREATE SCHEMA public`)
		Check(r, err)
	}
	switch {
	case !backup.byHand:
		r.operate("restore", backup.file, "--replace")
	case r.postgres != nil:
		// A move copies the rows and begins no recovery, as PostgreSQL's own tools would.
		r.operate("move", "--db", backup.file, "--to", r.Database)
	default:
		for _, leftover := range []string{r.Database + "-wal", r.Database + "-shm"} {
			if err := os.Remove(leftover); !errors.Is(err, fs.ErrNotExist) {
				Check(r, err)
			}
		}
		Check(r, os.Rename(backup.file, r.Database))
	}
}

// welcomeBack reconnects the late desk, which holds a verdict that HQ has lost. Once that and
// the mini-program's work are back, the owner expects nothing more, so no refill waits for long.
func (r *faultRun) welcomeBack(desk int, held api.Key) {
	backup := r.setbacks[len(r.setbacks)-1]
	r.boss.absent.Store(nil)
	r.desks[desk].reconnect()
	r.awaitReturn(backup, map[api.Key]bool{held: true})
	Check(r, r.resends.Wait())
	r.boss.expectsMore.Store(false)
	ofDesks := map[api.Key]bool{}
	for _, event := range backup.lost {
		if event.Source == api.FromDesk {
			ofDesks[event.ID] = true
		}
	}
	r.awaitReturn(backup, ofDesks)
}

// awaitReturn follows the restored ledger until it has a verdict for each key. If one
// never comes the test goes on, so that the judge can say what else is wrong.
func (r *faultRun) awaitReturn(backup *setback, missing map[api.Key]bool) {
	query := api.After{After: api.Cursor(fmt.Sprint(backup.operations))}
	giveUp := time.Now().Add(time.Minute)
	for len(missing) > 0 {
		if time.Now().After(giveUp) {
			r.Errorf("%d operations never came back after a %s; first: %s", len(missing), backup, slices.Sorted(maps.Keys(missing))[0])
			return
		}
		page, _ := client.Ask(r.Context(), r.Owner, api.GetEvents, query) // HQ may still be getting over a kill
		for _, event := range page.Items {
			delete(missing, event.ID)
			query.After = event.Position
		}
		if page.Next == "" {
			time.Sleep(50 * time.Millisecond)
		}
	}
}
