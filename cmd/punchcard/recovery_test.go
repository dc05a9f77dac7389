package main

import (
	"strings"
	"testing"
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
		"members' PINs", "integrations' operations", "Tokens and desks changed: 1.", "2 hours after `serve` starts", "front, at East",
		"revoked after the backup: program\n",
	} {
		if !strings.Contains(said, want) {
			t.Errorf("restore does not say %q:\n%s", want, said)
		}
	}
	office.says("listening to its desks", "close-day", "East", "2027-01-01", "--cash", "0")
	office.says("does not wait for a desk called", "recovery", "without", "back")
	office.says("HQ does not wait for these desks", "recovery", "without", "front")
	office.run("recovery", "give-up")
	office.says("waits for nothing", "recovery", "confirm", "program")
	office.says(`"name":"leaked","kind":"integration","scopes":["read"],"revoked":true`, "token", "list", "--json")
}
