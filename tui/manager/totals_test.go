package manager

import (
	"reflect"
	"strings"
	"testing"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/words"
)

func TestTheDayShowsEverySumOfMoney(t *testing.T) {
	d := &kit.Desk{Words: words.New(words.English, hqtest.Shanghai)}
	for field := range reflect.TypeFor[api.Figures]().Fields() {
		if field.Type != reflect.TypeFor[api.Money]() {
			continue
		}
		var day api.Figures
		reflect.ValueOf(&day).Elem().FieldByIndex(field.Index).SetInt(123_45)
		if !strings.Contains(kit.Join(figures(d, day)...), "123.45") {
			t.Errorf("Add api.Figures.%s to figures in tui/manager/totals.go.", field.Name)
		}
	}
}
