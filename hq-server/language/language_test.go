package language_test

import (
	"fmt"
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"example.com/punchcard/hq-server/language"
	"example.com/punchcard/hq-server/language/languagetest"
)

func files(english, chinese string) fs.FS {
	return fstest.MapFS{"en.toml": {Data: []byte(english)}, "zh.toml": {Data: []byte(chinese)}}
}

func TestAMessageIsSaidInTheLanguageAskedForOrElseInEnglish(t *testing.T) {
	messages := language.Load(files(`age.days = "{{.N}} days"`, `age.days = "{{.N}} 天"`))
	for l, want := range map[language.Language]string{language.English: "3 days", language.Chinese: "3 天", "fr": "3 days", "": "3 days"} {
		if got := messages.Say(l, "age.days", "N", 3); got != want {
			t.Errorf("in %q: got %q, want %q", l, got, want)
		}
	}
	if got := messages.Say(language.Chinese, "age.years"); got != "" {
		t.Errorf("an id with no message gave %q", got)
	}
}

type countedFiles struct {
	fs.FS
	opened int
}

func (c *countedFiles) Open(name string) (fs.File, error) {
	c.opened++
	return c.FS.Open(name)
}

func TestTheFilesAreReadOnceAndOnlyWhenNeeded(t *testing.T) {
	counted := &countedFiles{FS: files(`yes = "Yes"`, `yes = "是"`)}
	messages := language.Load(counted)
	if counted.opened != 0 {
		t.Errorf("Load opened %d files", counted.opened)
	}
	messages.Say(language.English, "yes")
	messages.Say(language.Chinese, "yes")
	if counted.opened != len(language.All) {
		t.Errorf("two messages opened %d files", counted.opened)
	}
}

// complaints keeps what a check reports, in place of failing the test.
type complaints struct {
	testing.TB
	made []string
}

func (c *complaints) Errorf(format string, args ...any) {
	c.made = append(c.made, fmt.Sprintf(format, args...))
}

func TestTheCheckSaysWhatToAdd(t *testing.T) {
	got := &complaints{TB: t}
	languagetest.Check(got, files("a = 'A'\nb = '{{.N}}'\nfine = 'F'", "b = '{{.M}}'\nc = 'C'\nfine = 'F'"), []string{"fine", "d"})
	want := []string{
		"a has no wording: add it to zh.toml",
		"b has the fields [{{.M}}] in zh.toml, but [{{.N}}] in en.toml",
		"c has no wording: add it to en.toml",
		"d has no wording: add it to en.toml",
		"d has no wording: add it to zh.toml",
	}
	if !slices.Equal(got.made, want) {
		t.Errorf("got %q, want %q", got.made, want)
	}
}
