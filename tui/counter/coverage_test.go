package counter

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/hq-server/language/languagetest"
	"example.com/punchcard/outbox"
	"example.com/punchcard/outbox/cache"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/words"
)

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
	causes := languagetest.InSource(t, `causes\.declare\("(\w+)"`, "../../hq-server/internal/ledger")
	english := words.New(words.English, api.Chain{})
	for _, cause := range causes {
		if _, decided := offersUndo[cause]; !decided {
			t.Errorf("Add %q to offersUndo in tui/counter/accounts.go, saying whether the statement offers to undo it.", cause)
		}
		if english.T("moved."+cause) == "" {
			t.Errorf("Add %s under [moved] in the desk's en.toml and zh.toml.", cause)
		}
	}
}

func TestTheCounterUsesEveryFieldOfACard(t *testing.T) {
	files, err := filepath.Glob("*.go")
	hqtest.Check(t, err)
	screens := slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "_test.go") })
	used := languagetest.InSource(t, `\bcard\.(\w+)`, screens...)
	for field := range reflect.TypeFor[api.Card]().Fields() {
		if !slices.Contains(used, field.Name) {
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
