package main

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func (s server) client(c *Chain) *client.Client {
	return client.New(api.Credentials{Address: s.Address, Token: c.Credentials.Token})
}

// status is 0 if there is no answer.
func (s server) status(t testing.TB, path string) int {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+path, nil)
	Check(t, err)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestTheOperatorsCommands(t *testing.T) {
	t.Parallel()
	office := newMachine(t)
	postgres := Postgres(t)
	office.says("run `punchcard init` first", "backup", "first.db")
	office.run(manual(t)[0]...)
	s := office.startHQ(freePort(t))
	Eventually(t, "HQ backs up by itself", func() bool { return strings.Contains(s.log(), "backed up") })
	automatic, err := filepath.Glob(filepath.Join(office.dir, "punchcard.db.backups", "*"))
	Check(t, err)
	office.run("branch", "add", "West", "West")
	office.says("Backed up and checked Lotus Spa: 2 operations", "backup", "first.db")
	office.says("stop `punchcard serve` first", "restore", "first.db", "--replace")
	s.kill()
	for _, step := range [][2]string{
		{"restore first.db", "already exists"},
		{"restore typo.db --replace", "no such database"},
		{"restore " + automatic[0] + " --replace", "kept as punchcard.db.replaced-"},
		{"branch list --json", `"name":"East"}]`},
		{"move --to first.db", "postgres:// URL"},
		{"move --to " + postgres + " --json", `"operations":1`},
		{"branch list", "no such database"},
		{"reconcile --db " + postgres, "The books agree"},
		{"serve --backup-keep 0", "at least 1"},
		{"version", "(" + runtime.Version()},
	} {
		office.says(step[1], strings.Fields(step[0])...)
	}
}

func TestTheShellCompletesCommandsAndFlags(t *testing.T) {
	t.Parallel()
	newMachine(t, "SHELL=/bin/bash").says("complete -C", "completion")
	for typed, want := range map[string]string{"resto": "restore\n", "serve --log-f": "--log-format\n", "serve --log-format j": "json\n"} {
		Equal(t, newMachine(t, "COMP_LINE=punchcard "+typed).run(), want)
	}
}

func TestTheLogNamesOperationsAndNoSecrets(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send SIGTERM")
	}
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	s := newMachine(t).startHQ(freePort(t), "--db", c.Database, "--log-level", "debug", "--log-format", "json")
	served := *c
	served.Owner = s.client(c)
	served.Member("1", "ten")
	served.Hire("mei", api.Manager, "east")
	charged := Do(&served, api.Redemptions, Swipe("1", "")).ID
	_, err := client.Do(t.Context(), served.Owner, api.Members, api.NewMember{Phone: "13800138000"})
	Problem(t, err, api.Invalid)
	Check(t, s.Process.Signal(syscall.SIGTERM))
	Check(t, s.Wait())

	outcomes := map[api.Key]string{}
	for line := range strings.Lines(s.log()) {
		var record struct {
			ID      api.Key
			Outcome string
		}
		Check(t, json.Unmarshal([]byte(line), &record))
		outcomes[record.ID] = record.Outcome
	}
	Equal(t, outcomes[charged], "accepted")
	for _, secret := range []string{string(c.Credentials.Token), `"` + string(PIN), "13800138000", "0013 8000"} {
		Equal(t, strings.Contains(s.log(), secret), false)
	}
}
