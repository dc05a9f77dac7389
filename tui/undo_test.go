package tui_test

import (
	"testing"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func TestACashierNeedsAManagerToUndoPointsThatWereGivenByHand(t *testing.T) {
	p := atTheShop(t)
	p.menu("Give points")
	p.say("100\rreferral")
	p.approve()
	p.see("Points 100")
	p.press(tea.KeyF4)
	p.see("This needs a reason and a manager.")
	p.say("wrong member")
	p.approve()
	p.done("Undo")
	Equal(t, p.holds(card).Points, api.PointsBalance{})
}
