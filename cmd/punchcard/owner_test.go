package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func TestTheOwnersCommands(t *testing.T) {
	t.Parallel()
	office := newMachine(t)
	office.says("run `punchcard init` first", "branch", "list")
	commands := manual(t)
	for _, command := range [][]string{commands[0], commands[1], commands[5], commands[6]} {
		office.run(command...)
	}
	for _, step := range [][2]string{
		{"branch add west 城西", "Saved"},
		{"branch add west Again", "already a branch"},
		{"branch rename west 西店", "Saved"},
		{"branch list", "west  西店"},
		{"service edit Facial --price 1,5", "not a price"},
		{"service edit Facial --price 168.5", "Saved"},
		{"service list --json", `"price":16850`},
		{"product add pass Pass --price 1 --service Facial", "--visits"},
		{"product add pass Pass --price 1 --service Facial --visits 0", "--unlimited"},
		{"product add pass Pass --price 300 --service Facial --unlimited --per-day 1 --valid-days 30", "Saved"},
		{"product add ten X --price 1 --visits 1 --service Foot=10", "already a product"},
		{"service edit Foot", "there is no"},
		{"product add x X --price 1 --visits 1 --service Facial=5", "list price 168.50"},
		{"product edit ten --retired", "Saved"},
		{"product list", "unlimited Facial (1 a day)"},
		{"product list --json", `"valid_months":12`},
		{"staff edit lin --left --branch west", "Saved"},
		{"staff list", "lin   Lin   cashier  west      yes"},
		{"staff pin mei --pin 12", "4 to 12 digits"},
		{"staff pin mei --pin 4321", "4321"},
		{"staff pin nobody", "there is no"},
		{"token add mini --scope read,steal", "scopes[1]"},
		{"token add mini --scope read,redeem --branch west", "shown only now"},
		{"token revoke mini", "Saved"},
		{"token list", "read redeem  yes"},
		{"desks enrol East", "start `punchcard serve` first"},
		{"desks list --json", "[]"},
		{"settings --unconfirmed-per-card 3", "--idle-lock-minutes 15\n--unconfirmed-per-card 3"},
		{"audit", "token-revocations"},
	} {
		office.says(step[1], strings.Fields(step[0])...)
	}
}

func TestALostOwnersTokenIsResetFromTheDatabase(t *testing.T) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	office := newMachine(t, "PUNCHCARD_DB="+c.Database)
	elsewhere := newMachine(t, "PUNCHCARD_HQ="+c.Credentials.URL)
	var rotated api.Issued
	Check(t, json.Unmarshal([]byte(office.run("token", "rotate", "owner", "--json")), &rotated))
	elsewhere.says("East", "branch", "list", "--token", string(rotated.Secret))
	elsewhere.says("valid token", "branch", "list", "--token", string(c.Credentials.Token))
	c.Use(rotated.Secret)
}

func TestReconcileExitsWith1WhenTheBooksDisagree(t *testing.T) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	c.Member("1", "ten")
	office := newMachine(t)
	office.run("reconcile", "--db", c.Database)
	byHand, err := sql.Open("sqlite", c.Database)
	Check(t, err)
	defer byHand.Close()
	_, err = byHand.ExecContext(t.Context(), `UPDATE lots SET remaining = 7`)
	Check(t, err)
	c.Damaged = true
	output, exit := office.try("reconcile", "--db", c.Database)
	Equal(t, fmt.Sprint(exit, strings.Contains(output, "stored 7, computed 10")), "1 true")
	_, exit = office.try("reconcile", "--db", filepath.Join(office.dir, "typo.db"))
	Equal(t, exit != 0, true)
}
