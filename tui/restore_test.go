package tui_test

import (
	"net/http"
	"path/filepath"
	"testing"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func TestTheDeskSaysThatItHasRefilledARestoredHQ(t *testing.T) {
	p := atTheCounter(t)
	backup, database := filepath.Join(t.TempDir(), "backup.db"), SQLite(t)
	_, err := hq.Backup(t.Context(), p.hq.Database, backup)
	Check(t, err)
	p.redeem(card, "9 left")
	p.press(enter)
	p.cut()
	_, err = hq.Restore(t.Context(), database, backup, false)
	Check(t, err)
	restored, err := hq.Open(t.Context(), database, hq.Options{Now: p.hq.Now, Log: p.hq.Logger})
	Check(t, err)
	defer restored.Close()
	defer p.Break(Cut)
	p.Break(func(w http.ResponseWriter, r *http.Request, _ http.Handler) { restored.ServeHTTP(w, r) })
	p.Outbox.SendNow()
	p.see("HQ was restored from a backup (noticed at 10:42)")
	p.hq.Owner = client.Through(restored, api.Credentials{})
	p.until("the visit is back", func() bool { return p.hq.Left(card) == 9 })
	p.hq.Use(p.hq.Credentials.Token)
}
