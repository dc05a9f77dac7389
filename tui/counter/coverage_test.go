package counter

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
	"example.com/punchcard/outbox/cache"
	"example.com/punchcard/tui/kit"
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
	english := words.New(words.English, api.Chain{})
	for _, account := range api.Accounts() {
		if !slices.ContainsFunc(accountViews, func(view accountView) bool { return view.account == account }) {
			t.Errorf("Add the account %q to accountViews in tui/counter/accounts.go, saying who has it.", account)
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
			t.Errorf("No screen in tui/counter reads card.%s. Show it on the member's page.", field.Name)
		}
	}
}

func TestTheMembersPageShowsEveryBalanceOfACard(t *testing.T) {
	d := unenrolledDesk(t)
	var card api.Card
	for name, balance := range balancesIn("card", reflect.ValueOf(&card).Elem()) {
		without := funds(d, card, false)
		balance.SetInt(7)
		if funds(d, card, false) == without {
			t.Errorf("The member's page does not show %s. Add it to funds in tui/counter/holdings.go, and keep it up to "+
				"date in the onCard of each operation that changes it, in tui/flow/op_*.go.", name)
		}
		balance.SetInt(0)
	}
}

// balancesIn finds the numbers in a value and in the structs inside it, by their names.
func balancesIn(name string, value reflect.Value) map[string]reflect.Value {
	if value.CanInt() {
		return map[string]reflect.Value{name: value}
	}
	found := map[string]reflect.Value{}
	if value.Kind() == reflect.Struct {
		for field, inner := range value.Fields() {
			maps.Copy(found, balancesIn(name+"."+field.Name, inner))
		}
	}
	return found
}

func unenrolledDesk(t *testing.T) *kit.Desk {
	t.Helper()
	dir := t.TempDir()
	box, err := outbox.Open(dir, outbox.Options{})
	hqtest.Check(t, err)
	t.Cleanup(func() { hqtest.Check(t, box.Close()) })
	copies, err := cache.Open(dir, box, cache.DefaultLimit)
	hqtest.Check(t, err)
	t.Cleanup(func() { hqtest.Check(t, copies.Close()) })
	return &kit.Desk{Words: words.New(words.English, hqtest.Shanghai), Outbox: box, Cache: copies}
}
