// Package languagetest checks a package's en.toml and zh.toml against each other, and
// against the source that uses them.
package languagetest

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/nicksnyder/go-i18n/v2/i18n"

	"example.com/punchcard/hq-server/language"
)

// Check fails the test unless every language has the same ids, each message has the same
// fields in every language, and every id that is used has a message.
func Check(t testing.TB, files fs.FS, used []string) {
	t.Helper()
	fields := map[language.Language]map[string][]string{}
	ids := slices.Clone(used)
	for _, l := range language.All {
		fields[l] = fieldsByID(t, files, l)
		ids = slices.AppendSeq(ids, maps.Keys(fields[l]))
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		want, inEnglish := fields[language.English][id]
		for _, l := range language.All {
			got, found := fields[l][id]
			if !found {
				t.Errorf("%s has no wording: add it to %s", id, l.File())
			} else if inEnglish && !slices.Equal(got, want) {
				t.Errorf("%s has the fields %v in %s, but %v in %s", id, got, l.File(), want, language.English.File())
			}
		}
	}
}

var field = regexp.MustCompile(`{{\.\w+}}`)

// fieldsByID gives the fields that each message of one language uses, sorted.
func fieldsByID(t testing.TB, files fs.FS, l language.Language) map[string][]string {
	t.Helper()
	content, err := fs.ReadFile(files, l.File())
	if err != nil {
		t.Fatal(err)
	}
	file, err := i18n.ParseMessageFileBytes(content, l.File(), map[string]i18n.UnmarshalFunc{"toml": toml.Unmarshal})
	if err != nil {
		t.Fatalf("parsing %s: %v", l.File(), err)
	}
	fields := map[string][]string{}
	for _, message := range file.Messages {
		fields[message.ID] = slices.Sorted(slices.Values(field.FindAllString(message.Other, -1)))
	}
	return fields
}

// InSource searches Go files for a pattern, and gives each distinct text that the pattern's
// first group matched. A path is a file, or a directory to search with all that is under it.
func InSource(t testing.TB, pattern string, paths ...string) []string {
	t.Helper()
	compiled := regexp.MustCompile(pattern)
	found := map[string]bool{}
	search := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		source, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		for _, match := range compiled.FindAllSubmatch(source, -1) {
			found[string(match[1])] = true
		}
		return nil
	}
	for _, path := range paths {
		if err := filepath.WalkDir(path, search); err != nil {
			t.Fatal(err)
		}
	}
	if len(found) == 0 {
		t.Fatalf("nothing in %v matches %s", paths, pattern)
	}
	return slices.Sorted(maps.Keys(found))
}
