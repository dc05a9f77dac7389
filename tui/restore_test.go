package tui_test

import (
	"net/http"
	"path/filepath"
	"testing"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

// backUp returns what cuts the desk off and restores the backup, which in turn returns what reconnects it.
func (p *person) backUp() (restore func() (reconnect func())) {
	backup := filepath.Join(p.hq.TempDir(), "backup.db")
	_, err := hq.Backup(p.hq.Context(), p.hq.Database, backup)
	Check(p.hq, err)
	return func() func() {
		p.cut()
		database := SQLite(p.hq)
		_, err = hq.Restore(p.hq.Context(), database, backup, false)
		Check(p.hq, err)
		restored, err := hq.Open(p.hq.Context(), database, hq.Options{Now: p.hq.Now, Log: p.hq.Logger})
		Check(p.hq, err)
		p.hq.Cleanup(func() {
			p.Close()
			restored.Close()
			p.hq.Use(p.hq.Credentials.Token)
		})
		p.hq.Owner = client.Through(restored, api.Credentials{})
		return func() {
			p.Break(func(w http.ResponseWriter, r *http.Request, _ http.Handler) { restored.ServeHTTP(w, r) })
			p.Outbox.SendNow()
		}
	}
}

func TestTheDeskSaysThatItHasRefilledARestoredHQ(t *testing.T) {
	p := atTheCounter(t)
	restore := p.backUp()
	p.redeem(card, "9 left")
	p.press(enter)
	reconnect := restore()
	reconnect()
	p.see("HQ was restored from a backup (noticed at 10:42)")
	p.until("the visit is back", func() bool { return p.hq.Left(card) == 9 })
}

func TestWhileHQRecoversTheDeskRecordsSwipesAndTheOwnerEndsTheWaits(t *testing.T) {
	p := atTheCounter(t)
	Do(p.hq, api.Tokens, api.NewToken{Name: "program", Scopes: []api.Scope{"read"}})
	p.otherDesk("west")
	p.switchToOwner()
	restore := p.backUp()
	reconnect := restore()
	reconnect()
	p.see("HQ: RECOVERING", "repeat nothing")

	p.swipe("8800001\r") // whom only the other desk may know
	p.see("HQ is recovering from a restore. This desk has never seen this card")
	p.lacks("New member")
	p.redeem(card, "QUEUED")
	p.press(enter)

	p.press(tea.KeyF7) // signing in works throughout
	p.signIn(2)
	p.see("lacks the work of: west-1")
	p.press(tea.KeyF6)
	p.see("lacks the work of")
	p.lacks("All in order")
	p.press(esc)
	p.menu("Recovery")
	p.see("or until 12:42", "> Desk west-1", "Program program", "members' PINs")
	Equal(t, p.hq.Left(card), 10)
	p.press(tea.KeyF4, down, enter)
	p.see("F4 Nothing more will come", "HQ: online   Queued: 0")
	p.press(tea.KeyF4, down, enter)
	p.see("> Program program")
	p.press(tea.KeyF4, down, enter)
	p.see("HQ waits for nothing more")
	Equal(t, p.hq.Left(card), 9)
}

func TestAManagerGivesBackAVisitThatWasChargedTwice(t *testing.T) {
	p := atTheCounter(t)
	restore := p.backUp()
	p.redeem(card, "9 left")
	p.press(enter)
	reconnect := restore()
	Do(p.hq, api.RecoverySteps, api.RecoveryStep{Without: []api.TokenName{p.Outbox.Enrolment().Desk}})
	Do(p.hq, api.Redemptions, Swipe(card, "1001"))
	reconnect()
	p.until("the visit is back", func() bool { return p.hq.Left(card) == 8 })
	Equal(t, Ask(p.hq, api.GetReconciliation, api.Nothing{}).Reviews, 1)

	p.switchToManager()
	p.menu("Reviews")
	p.see("may have been charged twice", "It was also redeemed at 10:42 at East")
	p.press(enter)
	p.pick("One service: give this visit back")
	p.done("9 left")
	p.see("Nothing is waiting")
}
