package journal_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	. "example.com/punchcard/hq-server/hqtest"
)

// docs/architecture.md names these exceptions. A new one belongs there too, or better in a rule.
func TestOnlyTheJournalWritesTheLedgersRows(t *testing.T) {
	want := map[string][]string{
		"records/members/merge.go":      {"UPDATE lots", "UPDATE redemptions"},
		"records/members/performers.go": {"UPDATE redemptions"},
		"books/reconcile/repair.go":     {"UPDATE lots"},
	}
	write := regexp.MustCompile(`(INSERT INTO |UPDATE |DELETE FROM |db\.New(Insert|Update|Upsert)\(\s*")` +
		`(operations|lots|entries|takings|counters|claims|redemptions)\b`)
	got := map[string][]string{}
	internal := os.DirFS("..")
	Check(t, fs.WalkDir(internal, ".", func(path string, _ fs.DirEntry, err error) error {
		isSource := strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go")
		if err != nil || !isSource || strings.HasPrefix(path, "journal/") {
			return err
		}
		source, err := fs.ReadFile(internal, path)
		if writes := write.FindAllString(string(source), -1); writes != nil {
			got[path] = writes
		}
		return err
	}))
	Equal(t, got, want)
}
