package wording

import (
	"path/filepath"
	"testing"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/hq-server/language/languagetest"
)

func TestAllThatIsSaidIsInBothLanguages(t *testing.T) {
	commands, err := filepath.Glob("../../../cmd/punchcard/import*.go")
	Check(t, err)
	used := languagetest.InSource(t, `[Ss]ay\(\s*"(\w+\.\w+)"`, append(commands, "..")...)
	for _, outcome := range api.ImportOutcomes {
		used = append(used, "outcome."+string(outcome))
	}
	Equal(t, len(used) > 80, true)
	languagetest.Check(t, files, used)
}
