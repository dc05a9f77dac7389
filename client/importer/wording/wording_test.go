package wording

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/BurntSushi/toml"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

var field = regexp.MustCompile(`{{\.\w+}}`)

func fieldsByID(t *testing.T, name string) map[string][]string {
	var groups map[string]map[string]string
	_, err := toml.DecodeFS(files, name, &groups)
	Check(t, err)
	fields := map[string][]string{}
	for group, messages := range groups {
		for id, text := range messages {
			fields[group+"."+id] = slices.Sorted(slices.Values(field.FindAllString(text, -1)))
		}
	}
	return fields
}

func TestAllThatIsSaidIsInBothLanguages(t *testing.T) {
	english := fieldsByID(t, "en.toml")
	Equal(t, fieldsByID(t, "zh.toml"), english)
	var used []string
	for _, outcome := range api.ImportOutcomes {
		used = append(used, "outcome."+string(outcome))
	}
	for _, pattern := range []string{"../*.go", "../*/*.go", "../../../cmd/punchcard/import*.go"} {
		paths, err := filepath.Glob(pattern)
		Check(t, err)
		for _, path := range paths {
			source, err := os.ReadFile(path)
			Check(t, err)
			for _, call := range regexp.MustCompile(`[Ss]ay\(\s*"(\w+\.\w+)"`).FindAllSubmatch(source, -1) {
				used = append(used, string(call[1]))
			}
		}
	}
	Equal(t, len(used) > 80, true)
	known := slices.Collect(maps.Keys(english))
	Equal(t, slices.DeleteFunc(used, func(id string) bool { return slices.Contains(known, id) }), []string{})
}
