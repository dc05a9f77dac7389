package outbox_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
	"example.com/punchcard/outbox/cache"
	"example.com/punchcard/outbox/internal/vault"
)

// namesake is another chain with the same name, branches and card.
func namesake(c *Chain) *Chain {
	other := New(c.TB, SQLite(c), Shanghai)
	other.Member(card, "ten")
	return other
}

// forgetChain makes a stopped outbox as release 0.1.0 left it, which was never told its chain.
func (d *desk) forgetChain() {
	file, err := vault.Open(filepath.Join(d.dir, outbox.File))
	Check(d.chain, err)
	defer file.Close()
	header, _, err := vault.Read[map[string]any](file, "header")
	Check(d.chain, err)
	delete(header, "chain")
	Check(d.chain, vault.Write(file, map[string]map[string]any{"header": header}))
}

func TestAnOutboxIsBoundToItsChain(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(d *desk){
		"a queue":         func(d *desk) { d.cut(); d.swipe(card) },
		"decided entries": func(d *desk) { d.swipe(card); d.drain(); d.cut() },
		"a queue from an earlier release": func(d *desk) {
			Eventually(d.chain, "the desk has checked in", func() bool { return Ask(d.chain, api.GetDesks, api.Nothing{}).Items[0].LastContact != 0 })
			d.cut()
			d.swipe(card)
			d.stop()
			d.forgetChain()
			d.start()
		},
	} {
		t.Run(name, func(t *testing.T) {
			withDesk(t, func(c *Chain, d *desk) {
				prepare(d)
				other := namesake(c)
				code := other.Code("east")
				Problem(c, d.Enrol(c.Context(), code), api.WrongChain)
				Check(c, d.Enrol(c.Context(), c.Code("east")))
				d.drain()
				Equal(c, c.Left(card), 9)
				Equal(c, other.Left(card), 10)
				Equal(c, d.Entries()[0].Seal != "", true)

				empty := newDesk(c, 0)
				Check(c, empty.Enrol(c.Context(), code)) // the code is still good, and an empty outbox may go anywhere
				empty.await(outbox.Online)
			})
		})
	}
}

func TestAnotherChainsEnrolmentInTheFolderIsNotUsed(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		d.cut()
		key := d.swipe(card)
		d.stop()
		other := namesake(c)
		theirs, err := os.ReadFile(filepath.Join(newDesk(other, 0).dir, "enrolment.json"))
		Check(c, err)
		Check(c, os.WriteFile(filepath.Join(d.dir, "enrolment.json"), theirs, 0o600))
		d.start()
		d.await(outbox.NotEnrolled)
		Equal(c, d.fate(key), []string{"queued"})
		Equal(c, other.Left(card), 10)
	})
}

func TestNothingIsQueuedThatARestartWouldNotFind(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not let an open file be deleted")
	}
	withDesk(t, func(c *Chain, d *desk) {
		d.cut()
		path := filepath.Join(d.dir, outbox.File)
		before := d.swipe(card)
		Check(c, os.Remove(path))
		after := d.swipe("other")
		d.stop()
		d.start()
		Equal(c, d.fate(before, after), []string{"queued", "queued"})
		Equal(c, d.Status().Damaged, "")

		for _, replace := range []func(older []byte) error{
			func(older []byte) error { return os.WriteFile(path, older, 0o600) },
			func(older []byte) error {
				return errors.Join(os.WriteFile(path+".copy", older, 0o600), os.Rename(path+".copy", path))
			},
		} {
			d.await(outbox.Offline)
			older := d.file()
			d.swipe("third")
			Check(c, replace(older))
			lost := outbox.Entry{Operation: client.Prepare(api.Redemptions, Swipe(card, ""))}
			Equal(c, errors.Is(d.Add(lost), vault.ErrReplaced), true)
			d.stop()
			d.start()
		}
	})
}

func TestTheCatalogueOutlivesTheCache(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		copies, err := cache.Open(d.dir, d.Outbox, 10)
		Check(c, err)
		Check(c, copies.Refresh(c.Context()))
		Check(c, copies.Close())
		d.cut()
		d.stop()
		Check(c, os.Remove(filepath.Join(d.dir, "cache.db")))
		d.start()
		Equal(c, len(d.Catalogue().Services), 2)
	})
}

func TestTheCatalogueOfAnEarlierReleasesCacheMovesToTheOutbox(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		file, err := vault.Open(filepath.Join(d.dir, "cache.db"))
		Check(c, err)
		catalogue := Ask(c, api.GetCatalogue, api.Nothing{})
		Check(c, vault.Write(file, map[string]any{"layout/1": true, "catalogue": catalogue}))
		Check(c, file.Close())
		copies, err := cache.Open(d.dir, d.Outbox, 10)
		Check(c, err)
		defer copies.Close()
		Equal(c, *d.Catalogue(), catalogue)
	})
}
