package outbox_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
	"example.com/punchcard/outbox/internal/vault"
)

func (d *desk) file() []byte {
	data, err := os.ReadFile(filepath.Join(d.dir, outbox.File))
	Check(d.chain, err)
	return data
}

func (d *desk) restartWith(data []byte) {
	d.stop()
	Check(d.chain, os.WriteFile(filepath.Join(d.dir, outbox.File), data, 0o600))
	d.start()
}

func TestAnAlteredOutboxIsKeptAsideRecoveredAndReported(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		d.cut()
		whole := d.swipe(card)
		altered := d.swipe("7777777")
		d.stop()
		damaged := bytes.ReplaceAll(d.file(), []byte("7777777"), []byte("7777778"))
		d.restartWith(damaged)
		aside, err := os.ReadFile(d.Status().Damaged)
		Check(c, err)
		Equal(c, bytes.Equal(aside, damaged), true)
		d.drain()
		Equal(c, d.fate(whole, altered), []string{"confirmed", ""})
		awaitAlarm(c, api.OutboxDamaged)
	})
}

func TestAnOutboxFromANewerVersionIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, outbox.File)
	Check(t, vault.Create(path, map[string]json.RawMessage{"header": []byte(`{"format":999}`), "entry/1": []byte(`"7777777"`)}))
	whole, err := os.ReadFile(path)
	Check(t, err)
	for _, data := range [][]byte{whole, bytes.ReplaceAll(whole, []byte("7777777"), []byte("7777778"))} {
		Check(t, os.WriteFile(path, data, 0o600))
		_, refusal := outbox.Open(dir, outbox.Options{})
		after, err := os.ReadFile(path)
		Check(t, err)
		if !strings.Contains(fmt.Sprint(refusal), "newer Punchcard") {
			t.Fatalf("got %v, want a refusal of a newer Punchcard's file", refusal)
		}
		if !bytes.Equal(after, data) {
			t.Fatal("the file was changed")
		}
	}
}

// Whatever is done to the file, either nothing is lost or the desk says so; and
// it never makes an entry up.
func TestNoDamageGoesUnnoticed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	random := rand.New(rand.NewPCG(1, 2))
	box, err := outbox.Open(dir, outbox.Options{})
	Check(t, err)
	saved := map[api.Key]string{}
	for range 40 {
		op := client.Prepare(api.Redemptions, Swipe(card, ""))
		saved[op.Key] = op.Body
		Check(t, box.Add(outbox.Entry{Operation: op}))
	}
	Check(t, box.Close())
	whole, err := os.ReadFile(filepath.Join(dir, outbox.File))
	Check(t, err)
	used := len(bytes.TrimRight(whole, "\x00"))
	page := os.Getpagesize()
	reopen := func(data []byte) (entries int) {
		dir := t.TempDir()
		Check(t, os.WriteFile(filepath.Join(dir, outbox.File), data, 0o600))
		box, err := outbox.Open(dir, outbox.Options{})
		Check(t, err)
		defer box.Close()
		for _, entry := range box.Entries() {
			Equal(t, entry.Body, saved[entry.Key])
		}
		Equal(t, len(box.Entries()) == len(saved) || box.Status().Damaged != "", true)
		return len(box.Entries())
	}
	flipped := func(at int) []byte {
		data := slices.Clone(whole)
		data[at] ^= 1 << random.IntN(8)
		return data
	}
	Equal(t, reopen(nil), 0)
	Equal(t, reopen(flipped(16+50)), 40)
	Equal(t, reopen(flipped(page+16+50)), 40)
	for range 100 {
		reopen(whole[:random.IntN(used)])
		Equal(t, reopen(flipped(random.IntN(used))) >= 39, true)
		Equal(t, reopen(flipped(random.IntN(used/page)*page+random.IntN(48))) >= 39, true) // bbolt's own bookkeeping
	}
	for start := 2 * page; start < used; start += page {
		const branch, header, element = 1, 16, 16
		if whole[start+8] == branch && whole[start+9] == 0 { // where its first two keys are, and how long
			for _, at := range []int{2, 3, 6, 7, element + 2, element + 3, element + 6, element + 7} {
				Equal(t, reopen(flipped(start+header+at)), 40)
			}
		}
	}
}

func TestHQNoticesACopiedOrResetOutbox(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		d.stop()
		old := d.file()
		d.start()
		d.swipe(card)
		d.drain()
		c.Pass(time.Second)
		d.cut()
		d.swipe("nobody") // a longer queue is news, so the desk checks in
		d.stop()
		d.start()
		d.drain()
		Eventually(c, "the desk checks in", func() bool { return Ask(c, api.GetDesks, api.Nothing{}).Items[0].LastContact == c.Instant() })
		awaitAlarm(c, "")
		d.restartWith(old)
		awaitAlarm(c, api.OutboxCopied)

		again, err := api.ParseCode(string(Do(c, api.EnrolmentCodes, api.NewEnrolment{Branch: "east", Name: "east-1"}).Secret))
		Check(c, err)
		Check(c, d.Enrol(c.Context(), string(again.Code())))
		Eventually(c, "the desk checks in", func() bool { return Ask(c, api.GetDesks, api.Nothing{}).Items[0].LastContact != 0 })
		awaitAlarm(c, "")
		d.stop()
		Check(c, os.Remove(filepath.Join(d.dir, outbox.File)))
		d.start()
		awaitAlarm(c, api.OutboxReset)
		Eventually(c, "the desk is told", func() bool { return d.Status().Alarm == api.OutboxReset })
	})
}

func TestDecidedEntriesArePrunedAfter35Days(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		old := d.swipe(card)
		d.drain()
		c.Pass(2 * 24 * time.Hour)
		recent := d.swipe(card)
		d.drain()
		c.Pass(34 * 24 * time.Hour)
		Eventually(c, "the old one goes", func() bool { return d.fate(old)[0] == "" })
		d.stop()
		d.start()
		Equal(c, d.fate(old, recent), []string{"", "confirmed"})
	})
}

func TestAFolderIsForOneDeskAndItsOwner(t *testing.T) {
	t.Parallel()
	d := newDesk(New(t, SQLite(t), Shanghai), 0)
	_, err := outbox.Open(d.dir, outbox.Options{})
	Equal(t, errors.Is(err, outbox.ErrInUse), true)
	Equal(t, bytes.Contains(d.file(), []byte(d.Enrolment().Token)), false)
	files, err := os.ReadDir(d.dir)
	Check(t, err)
	for _, file := range files {
		info, err := file.Info()
		Check(t, err)
		Equal(t, info.Mode().Perm() == 0o600 || runtime.GOOS == "windows", true)
	}
}
