package httpapi

import (
	"slices"
	"testing"

	"example.com/punchcard/hq-server/api"
)

func TestEveryKindOfOperationHasALineInTheRouteTable(t *testing.T) {
	routed := Unconnected().commands
	for _, kind := range api.Kinds() {
		if routed[kind] == nil {
			t.Errorf(`package api declares the operation %q, but HQ has no route for it.
Add one of these lines to hq-server/internal/httpapi/routes.go:
	rule(s, api.ItsRoute, ledger.MayItsRight, itsRule) // if it moves value; the rule goes in hq-server/internal/rules
	edit(s, api.ItsRoute, ledger.MayItsRight, itsEdit) // if it is plain SQL; the edit goes in hq-server/internal/records`, kind)
		}
	}
	for kind := range routed {
		if !slices.Contains(api.Kinds(), kind) {
			t.Errorf(
				"routes.go routes %q, which has no traits. Declare it in hq-server/api with operation[Request, Result](kind, traits).",
				kind,
			)
		}
	}
}
