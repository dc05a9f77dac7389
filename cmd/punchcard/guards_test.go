package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "example.com/punchcard/hq-server/hqtest"
)

var (
	removeGuards = flag.Bool("faults.guards", false, "remove each guard in turn, and see that the fault run fails")
	compileCuts  = flag.Bool("faults.compile", false, "remove each guard in turn, and see that the code still compiles")
)

// A cut replaces text that occurs once in a file.
type cut struct{ file, from, to string }

const (
	schemaFile = "hq-server/internal/db/migrations/0001_ledger.sql"
	drawFile   = "hq-server/internal/rules/packs/draw.go"
)

// Most guards stand both in the rule and in the database, and either alone keeps
// the books right. So each is cut at every level.
var guards = []struct {
	name, finding string
	cuts          []cut
}{
	{
		"key",
		decidedTwice,
		[]cut{
			{
				"hq-server/internal/journal/verdict.go",
				"first, decided := b.view.FirstAnswer(r.Key)",
				"first, decided := ledger.Record{}, false",
			},
			{schemaFile, "key         TEXT NOT NULL UNIQUE,\n    kind ", "key TEXT NOT NULL,\n    kind "},
			{schemaFile, "CREATE TABLE lots", "CREATE INDEX keys ON operations (key);\nCREATE TABLE lots"},
		},
	},
	{"order claim", orderTwice, []cut{
		{"hq-server/internal/rules/packs/redeem.go", "\t\td.Take(order)\n", ""},
	}},
	{"conditional update", overdrawn, []cut{
		{drawFile, "min(wanted, api.Visits(ledger.Sum(i.lots))/i.Cost(service))", "wanted"},
		{"hq-server/internal/ledger/draft_lots.go", "taken = min(wanted, lot.Remaining)", "taken = wanted"},
		{"hq-server/internal/journal/write.go", " AND (remaining + $3 >= 0 OR kind IN `+belowZero+`)", ""},
		{schemaFile, " CHECK (remaining >= 0 OR kind IN ('pass', 'shortfall'))", ""},
		{schemaFile, " CHECK (value >= 0)", ""},
	}},
	{"counter", overLimit, []cut{
		{drawFile, "wanted = room\n", ""},
		{schemaFile, " AND used <= most", ""},
	}},
	{"repeat guard", repeatCharged, []cut{
		{"hq-server/internal/rules/packs/repeat.go", "if d.Op.Refill != nil {", "if d.Op.Refill == nil {"},
	}},
	{"save before send", lostAtDesk, []cut{
		{"outbox/file.go", "records[entryPrefix+string(entry.Key)] = entry", `if entry.State != Queued {
			records[entryPrefix+string(entry.Key)] = entry
		}`},
	}},
}

// TestEveryGuardCanStillBeCut notices at once when the code has moved away from
// a cut, which [TestTheFaultRunMissesNoGuard] would show only to whoever next ran it.
func TestEveryGuardCanStillBeCut(t *testing.T) {
	for _, guard := range guards {
		t.Run(guard.name, func(t *testing.T) {
			overlayOf(t, guard.cuts) // it fails unless each cut's text occurs exactly once
		})
	}
}

func TestTheCodeCompilesWithoutEachGuard(t *testing.T) {
	if !*compileCuts {
		t.Skip("it runs the compiler for each guard; give -faults.compile")
	}
	for _, guard := range guards {
		t.Run(guard.name, func(t *testing.T) {
			// Building only the packages that are cut saves linking the program for each guard.
			arguments := []string{"build", "-o", os.DevNull, "-overlay", overlayOf(t, guard.cuts)}
			arguments = append(arguments, packagesOf(guard.cuts)...)
			output, err := exec.CommandContext(t.Context(), "go", arguments...).CombinedOutput()
			if err != nil {
				t.Fatalf("the cut code does not compile: %v\n%s", err, output)
			}
		})
	}
}

// packagesOf lists the folders of the Go files that are cut.
func packagesOf(cuts []cut) []string {
	var folders []string
	for _, c := range cuts {
		if filepath.Ext(c.file) == ".go" {
			folders = append(folders, filepath.Join("../..", filepath.Dir(c.file)))
		}
	}
	return folders
}

// TestTheFaultRunMissesNoGuard shows that the fault run can fail. Go's overlay
// builds it from scratch copies of the files that are cut.
func TestTheFaultRunMissesNoGuard(t *testing.T) {
	if !*removeGuards {
		t.Skip("it rebuilds the program for each guard; give -faults.guards")
	}
	for _, guard := range guards {
		t.Run(guard.name, func(t *testing.T) {
			run := exec.CommandContext(
				t.Context(), "go", "test", "-overlay", overlayOf(t, guard.cuts), "-count=1", "-run=^TestFaults$", "-v", ".",
			)
			output, _ := run.CombinedOutput() // it must fail, and for the right reason
			for _, engine := range strings.Split(string(output), "=== RUN   TestFaults/")[1:] {
				name, _, _ := strings.Cut(engine, "\n")
				_, finding, found := strings.Cut(engine, guard.finding)
				finding, _, _ = strings.Cut(finding, "\n")
				if !found {
					t.Errorf("on %s it did not find that %s", name, guard.finding)
				}
				t.Log(name+":", guard.finding+finding)
			}
			if t.Failed() || !strings.Contains(string(output), "--- FAIL: TestFaults/") {
				t.Fatalf("%s", output)
			}
		})
	}
}

func overlayOf(t *testing.T, cuts []cut) (path string) {
	scratch := t.TempDir()
	copies := map[string]string{}
	for _, c := range cuts {
		original, err := filepath.Abs(filepath.Join("../..", c.file))
		Check(t, err)
		text, err := os.ReadFile(cmp.Or(copies[original], original))
		Check(t, err)
		if n := strings.Count(string(text), c.from); n != 1 {
			t.Fatalf("%s has %q %d times; the cut must follow the code", c.file, c.from, n)
		}
		copies[original] = filepath.Join(scratch, filepath.Base(c.file))
		Check(t, os.WriteFile(copies[original], []byte(strings.Replace(string(text), c.from, c.to, 1)), 0o600))
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": copies})
	Check(t, err)
	path = filepath.Join(scratch, "overlay.json")
	Check(t, os.WriteFile(path, overlay, 0o600))
	return path
}
