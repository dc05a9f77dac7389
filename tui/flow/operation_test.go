package flow

import (
	"slices"
	"testing"

	"example.com/punchcard/hq-server/api"
)

const howToRegister = `The desk does not know the operation %q. Do one of two things.

If a desk submits it, or a manager can meet it in a review, add this to the init function of a file tui/flow/op_*.go:

	register(api.ROUTE, operation[%T, %T]{
		describe: func(d *kit.Desk, request %[2]T, result %[3]T) []string { ... },
		slip:     memberGetsSlip, // or noSlip
		onCard:   func(u cardUpdate, request %[2]T, result %[3]T) { ... }, // or noEffectOnCard: true
	})

The optional fields, such as the balance that is shown afterwards, are explained in tui/flow/operation.go.

Otherwise add api.ROUTE.Kind to neverShown, in tui/flow/operation.go.`

func TestEveryKindIsRegisteredOrNeverShown(t *testing.T) {
	for _, kind := range api.Kinds() {
		_, registered := handlers[kind]
		hidden := slices.Contains(neverShown, kind)
		if !registered && !hidden {
			request, _ := api.RequestAs[any](kind, "{}")
			result, _ := api.ResultAs[any](kind, "{}")
			t.Errorf(howToRegister, kind, request, result)
		}
		if registered && hidden {
			t.Errorf("%q is registered, so take it out of neverShown in tui/flow/operation.go", kind)
		}
	}
}

func TestEveryRegistrationMakesTheRequiredChoices(t *testing.T) {
	for kind, h := range handlers {
		lacks := func(advice string) { t.Errorf("The registration of %q in tui/flow/op_*.go must %s.", kind, advice) }
		if h.describe == nil {
			lacks("set describe, which words the operation for the outcome screen, the outbox and the slip")
		}
		if h.slip == 0 {
			lacks("set slip to memberGetsSlip or noSlip")
		}
		if h.onCard == nil && !h.noEffectOnCard {
			lacks("set onCard, to show its effect on the member's page while it is queued, or else noEffectOnCard")
		}
		if h.onCard != nil && h.noEffectOnCard {
			lacks("set only one of onCard and noEffectOnCard")
		}
	}
}

func TestWhatRedeemsVisitsSaysWhichVisits(t *testing.T) {
	for _, kind := range api.KindsWithResult[api.Redemption]() {
		h, registered := handlers[kind]
		if registered && (h.visits == nil || h.again == nil) {
			t.Errorf("%q results in a redemption, so its registration in tui/flow/op_*.go must set visits and again.", kind)
		}
	}
}

func TestUndoRightsFollowTheTraitsExceptForAResolution(t *testing.T) {
	want := map[api.Kind]api.Undoer{
		api.Redemptions.Kind: api.ItsCashier,
		api.Earnings.Kind:    api.AManager,
		api.Pauses.Kind:      api.Nobody,
		api.Resolutions.Kind: api.Nobody,
	}
	for kind, undoer := range want {
		if got := handlers[kind].undoneBy; got != undoer {
			t.Errorf("%q is undone by %v, want %v", kind, got, undoer)
		}
	}
}
