package counter

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/words"
)

// sourceOf joins a package's Go files, without its tests.
func sourceOf(t *testing.T, dir string) string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		t.Fatal(err)
	}
	var source strings.Builder
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		source.Write(text)
	}
	return source.String()
}

func TestTheStatementKnowsEveryAccount(t *testing.T) {
	constants := regexp.MustCompile(`(\w+)\s+Account\s+= "(\w+)"`).FindAllStringSubmatch(sourceOf(t, "../../hq-server/api"), -1)
	if len(constants) == 0 {
		t.Fatal("found no constants of the type api.Account")
	}
	english := words.New(words.English, api.Chain{})
	for _, constant := range constants {
		name := constant[1]
		account := api.Account(constant[2])
		if !slices.ContainsFunc(accountViews, func(view accountView) bool { return view.account == account }) {
			t.Errorf("Add api.%s to accountViews in tui/counter/accounts.go, saying who has it and whether it counts money.", name)
		}
		if english.T("account."+string(account)) == "" {
			t.Errorf("Add %s under [account] in the desk's en.toml and zh.toml.", account)
		}
	}
}

func TestTheStatementKnowsEveryCause(t *testing.T) {
	causes := regexp.MustCompile(`causes\.declare\("(\w+)"`).FindAllStringSubmatch(sourceOf(t, "../../hq-server/internal/ledger"), -1)
	if len(causes) == 0 {
		t.Fatal("found no declarations of a ledger.Cause")
	}
	english := words.New(words.English, api.Chain{})
	for _, declaration := range causes {
		cause := declaration[1]
		if _, decided := offersUndo[cause]; !decided {
			t.Errorf("Add %q to offersUndo in tui/counter/accounts.go, saying whether the statement offers to undo it.", cause)
		}
		if english.T("moved."+cause) == "" {
			t.Errorf("Add %s under [moved] in the desk's en.toml and zh.toml.", cause)
		}
	}
}

func TestTheCounterUsesEveryFieldOfACard(t *testing.T) {
	source := sourceOf(t, ".")
	for field := range reflect.TypeFor[api.Card]().Fields() {
		if !regexp.MustCompile(`\bcard\.` + field.Name + `\b`).MatchString(source) {
			t.Errorf("No screen in tui/counter reads card.%s. If the member holds or owes it, show it in funds, in "+
				"tui/counter/holdings.go, and keep it up to date in the onCard of each operation that changes it, in tui/flow/op_*.go.",
				field.Name)
		}
	}
}
