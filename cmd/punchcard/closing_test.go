package main

import (
	"reflect"
	"strings"
	"testing"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/hqtest"
)

func TestCloseDayPrintsEverySumOfMoney(t *testing.T) {
	o := &owner{catalogue: api.Catalogue{Chain: hqtest.Shanghai}}
	for field := range reflect.TypeFor[api.Figures]().Fields() {
		if field.Type != reflect.TypeFor[api.Money]() {
			continue
		}
		var day api.Figures
		reflect.ValueOf(&day).Elem().FieldByIndex(field.Index).SetInt(123_45)
		if !strings.Contains(o.describeFigures(day), "123.45") {
			t.Errorf("Add api.Figures.%s to describeFigures in cmd/punchcard/closing.go.", field.Name)
		}
	}
}
