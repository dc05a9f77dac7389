package main

import (
	"strings"
	"testing"

	. "example.com/punchcard/hq-server/hqtest"
)

func TestARestoreSaysWhatItLosesAndTheOwnerEndsItsWaits(t *testing.T) {
	t.Parallel()
	office := newMachine(t)
	office.run(manual(t)[0]...)
	office.startHQ(freePort(t)).kill()
	office.run("desks", "enrol", "East", "--name", "front")
	office.run("token", "add", "leaked", "--scope", "read")
	office.run("token", "add", "program", "--scope", "read")
	office.run("backup", "first.db")
	office.run("token", "revoke", "leaked")

	said := office.run("restore", "first.db", "--replace")
	for _, want := range []string{
		"members' PINs", "integrations' operations", "1 tokens or desks", "2 hours after `serve` starts", "front, at East",
		"revoked after the backup: program\n",
	} {
		if !strings.Contains(said, want) {
			t.Errorf("restore does not say %q:\n%s", want, said)
		}
	}
	office.says("listening to its desks", "close-day", "East", "2027-01-01", "--cash", "0")
	office.says("does not wait for a desk called", "recovery", "without", "back")
	Equal(t, strings.Contains(office.run("recovery", "without", "front"), "front"), false)
	office.says("waits for nothing", "recovery", "confirm", "program")
	office.says(`"name":"leaked","kind":"integration","scopes":["read"],"revoked":true`, "token", "list", "--json")
}
