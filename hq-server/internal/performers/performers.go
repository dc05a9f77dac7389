// Package performers records who performed a service, after the swipe.
package performers

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/catalogue"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/ledger/packs"
)

// Name records who performed a redemption's service.
func Name(e catalogue.Edit, request api.NamePerformer) (api.PerformerNamed, error) {
	var r ledger.Redemption
	if _, err := e.Tx.Get([]any{&r.Operation, &r.Branch, &r.Day}, `
		SELECT id, r.branch_id, r.day FROM operations JOIN redemptions r ON operation_id = id WHERE key = $1`, request.Operation); err != nil {
		return api.PerformerNamed{}, err
	}
	performer, unknown := e.Staff.Find(request.Performer)
	if err := cmp.Or(e.Op.CheckTime(), packs.MayCorrect(e.Op, r), unknown); err != nil {
		return api.PerformerNamed{}, err
	}
	return api.PerformerNamed{Verdict: e.Op.Verdict(), NamePerformer: request},
		e.Tx.Exec(`UPDATE redemptions SET performer_id = $2 WHERE operation_id = $1`, r.Operation, performer)
}
