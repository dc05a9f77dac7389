package reports

import (
	"testing"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
	"example.com/punchcard/hq-server/language/languagetest"
)

func TestEveryMessageThatIsUsedIsInBothLanguages(t *testing.T) {
	languagetest.Check(t, files, languagetest.InSource(t, `"((?:title|column|cell|mark)\.\w+)"`, "."))
}

// checkTerms fails unless each of the names has a message for [term] in both languages.
func checkTerms[Name ~string](t *testing.T, names ...Name) {
	t.Helper()
	var ids []string
	for _, name := range names {
		ids = append(ids, "term."+string(name))
	}
	languagetest.Check(t, files, ids)
}

// constantsOf finds the values of a string type's constants in the source under a directory.
func constantsOf(t *testing.T, typeName, dir string) []string {
	t.Helper()
	return languagetest.InSource(t, `\b`+typeName+` += "(\w+)"`, dir)
}

func TestEachOfTheLedgersOwnWordsIsInBothLanguages(t *testing.T) {
	checkTerms(t, ledger.Causes()...)
	checkTerms(t, ledger.Purposes()...)
	checkTerms(t, liabilityRows...)
	checkTerms(t, api.Accounts()...)
	checkTerms(t, constantsOf(t, "Source", "../../../api")...)
	checkTerms(t, constantsOf(t, "Method", "../../../api")...)
	checkTerms(t, api.Methods...)
	for _, kind := range api.KindsWhere(func(kind api.Traits) bool { return kind.Redating != "" }) {
		checkTerms(t, kind.Traits().Redating)
	}
}

func TestAWordWithNoTranslationIsShownAsItIs(t *testing.T) {
	s := newSheet(store.Reading{}, api.ReportQuery{Lang: "zh"}, takings)
	for name, want := range map[api.Method]string{"cash": "现金", "bank_transfer": "bank transfer", "": ""} {
		if got := term(s, name).Text; got != want {
			t.Errorf("%q is shown as %q, want %q", name, got, want)
		}
	}
}
