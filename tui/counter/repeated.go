package counter

import (
	"slices"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// repeatWithin is how soon the same sale, top-up or use of points is taken for a mistake.
const repeatWithin = 10 * time.Minute

// confirmIfRepeated calls do. If this desk has just made an identical request on the
// same route, and it still stands, the cashier must first answer the question.
func confirmIfRepeated[Request, Result any](
	m member, route api.Route[Request, Result], question string, identical func(outbox.Entry, Request) bool, do func(),
) {
	for _, entry := range slices.Backward(m.Outbox.Entries()) {
		if entry.At.Apart(m.Outbox.Now()) > repeatWithin {
			continue
		}
		request, _, sameRoute := outbox.Read(*entry, route)
		if sameRoute && identical(*entry, request) && flow.Undoable(m.Desk, *entry) {
			earlier := kit.Join(m.Words.Clock(entry.At), flow.StateOf(m.Desk, *entry), flow.Describe(m.Desk, *entry)[0])
			m.Choose(question, m.heading(earlier), kit.Answer(m.T("sell.again_no"), nil), kit.Answer(m.T("sell.again_yes"), do))
			return
		}
	}
	do()
}
