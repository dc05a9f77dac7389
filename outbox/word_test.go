package outbox_test

import (
	"slices"
	"testing"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
)

// awaitWord returns once a desk holds HQ's word as it is now.
func (m *mishap) awaitWord(d *desk) {
	m.Helper()
	Eventually(m, "the desk has heard", func() bool {
		// The edition is read each time, since a recovery may change it again and the desk may skip one.
		return d.Status().Heard == Ask(m.Chain, api.GetCatalogue, api.Nothing{}).Edition
	})
}

// lookUpWith asks the restored HQ for a card with a token.
func (m *mishap) lookUpWith(token api.Secret) error {
	credentials := m.a.Enrolment().Credentials
	credentials.Token = token
	_, err := client.Ask(m.Context(), client.New(credentials), api.GetCard, api.CardQuery{Number: card})
	return err
}

func TestWhatWasShutStaysShutAfterARestore(t *testing.T) {
	withBackup(t, func(m *mishap) {
		m.Hire("amy", api.Cashier, "east")
		m.backUp()
		Do(m.Chain, api.Revocations, api.NamedToken{Name: "program"})
		Do(m.Chain, api.Revocations, api.NamedToken{Name: m.b.Enrolment().Desk})
		mei := api.Staff{Code: "mei", Name: "Mei", Role: api.Manager, Branches: []api.BranchCode{"east"}, Left: true}
		amy := api.Staff{Code: "amy", Name: "Amy", Role: api.Cashier, Branches: mei.Branches}
		Do(m.Chain, api.StaffEdits, api.StaffForm{Staff: mei})
		Do(m.Chain, api.StaffEdits, api.StaffForm{Staff: amy, PIN: "135790"})
		oldOwner := m.Credentials.Token
		m.Use(Do(m.Chain, api.Rotations, api.NamedToken{Name: "owner"}).Secret)
		m.awaitWord(m.a)

		m.restore()
		mei.Left = false // the owner puts something else right, and knows no better
		mei.Branches = []api.BranchCode{"east", "west"}
		Do(m.Chain, api.StaffEdits, api.StaffForm{Staff: mei})
		m.reconnect(m.a)
		m.awaitRecovered()
		Equal(m, m.recovery().Awaited, []api.AwaitedDesk{{Name: m.b.Enrolment().Desk, Branch: "east", Revoked: true}})
		for _, token := range []api.Secret{m.program, m.b.Enrolment().Token, oldOwner} {
			Problem(m, m.lookUpWith(token), api.Unauthorized)
		}
		Check(m, m.lookUpWith(m.Credentials.Token))
		for _, tried := range []api.SignIn{{Staff: "mei", PIN: PIN}, {Staff: "amy", PIN: PIN}} {
			_, err := client.Ask(m.Context(), m.a.Client(), api.SignIns, tried)
			Problem(m, err, api.WrongPIN)
		}
		_, err := client.Ask(m.Context(), m.a.Client(), api.SignIns, api.SignIn{Staff: "amy", PIN: "135790"})
		Check(m, err)
		trail := Ask(m.Chain, api.GetAudit, api.After{}).Items
		Equal(m, slices.ContainsFunc(trail, func(c api.Change) bool { return c.Kind == "access-restorations" }), true)
	})
}

func TestATokenThatNobodyCanVouchForWaitsForTheOwner(t *testing.T) {
	withBackup(t, func(m *mishap) {
		m.restore()
		m.reconnect(m.a, m.b)
		m.awaitRecovered()
		Problem(m, m.lookUpWith(m.program), api.Suspended)
		Equal(m, m.recovery().Suspended, []api.TokenName{"program"})

		Do(m.Chain, api.RecoverySteps, api.RecoveryStep{Confirm: []api.TokenName{"program"}})
		Check(m, m.lookUpWith(m.program))
		Equal(m, Ask(m.Chain, api.GetSummary, api.SummaryQuery{Day: today}).Recovery, nil)
	})
}

func TestAnOldWordDoesNotUndoALaterChange(t *testing.T) {
	withBackup(t, func(m *mishap) {
		m.awaitWord(m.a)
		m.a.cut()
		Do(m.Chain, api.Revocations, api.NamedToken{Name: "program"})
		m.a.Mend()
		m.awaitWord(m.a)
		Problem(m, m.lookUpWith(m.program), api.Unauthorized)
		Equal(m, m.recovery().Done(), true)
	})
}

func TestADeskThatWasEnrolledAfterTheBackupIsAwaitedUntilItHasReported(t *testing.T) {
	withBackup(t, func(m *mishap) {
		c := newDesk(m.Chain, 0)
		decide(c, api.Redemptions, Swipe(card, ""))
		m.awaitWord(m.a)
		c.cut()
		m.restore()
		defer c.stop()
		m.reconnect(m.b, m.a)
		awaited := []api.AwaitedDesk{{Name: c.Enrolment().Desk, Branch: "east", Unknown: true}}
		Eventually(m, "only the new desk is awaited", func() bool { return slices.Equal(m.recovery().Awaited, awaited) })
		Equal(m, m.recovery().Recovering, true)

		m.lead(c)
		c.await(outbox.Revoked)
		credentials, err := api.ParseCode(string(Do(m.Chain, api.EnrolmentCodes, api.NewEnrolment{Branch: "east"}).Secret))
		Check(m, err)
		credentials.Address = c.Enrolment().Address
		Check(m, c.Enrol(m.Context(), string(credentials.Code())))
		m.awaitRecovered()
		Equal(m, m.Left(card), 9)
		Equal(m, m.recovery().Awaited, []api.AwaitedDesk{})
		Equal(m, c.Enrolment().Desk, "east-4")
	})
}

func TestRestoringTheWrongBackupFirstForgetsNoRevocation(t *testing.T) {
	withBackup(t, func(m *mishap) {
		tooOld := m.backup
		m.Hire("eve", api.Manager, "east")
		m.backUp()
		right := m.backup
		eve := api.Staff{Code: "eve", Name: "Eve", Role: api.Manager, Branches: []api.BranchCode{"east"}, Left: true}
		Do(m.Chain, api.StaffEdits, api.StaffForm{Staff: eve})
		m.awaitWord(m.a)
		for _, backup := range []string{tooOld, right} {
			m.backup = backup
			m.restore()
			m.reconnect(m.a)
			Eventually(m, "only B is awaited", func() bool { return len(m.recovery().Awaited) == 1 })
			m.awaitWord(m.a)
		}
		_, err := client.Ask(m.Context(), m.a.Client(), api.SignIns, api.SignIn{Staff: "eve", PIN: PIN})
		Problem(m, err, api.WrongPIN)
	})
}
