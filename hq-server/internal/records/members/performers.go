package members

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/rules/packs"
	"example.com/punchcard/hq-server/internal/store"
)

// NamePerformer records who performed a redemption's service.
func NamePerformer(e store.Edit, request api.NamePerformer) (api.PerformerNamed, error) {
	r, err := journal.Look(e.Reading(), func(d *ledger.Draft) (ledger.Redemption, error) {
		d.Op = e.Op
		_, r, err := packs.Correctable(d, request.Operation)
		return r, err
	})
	if err != nil {
		return api.PerformerNamed{}, err
	}
	performer, err := e.Staff.Find(request.Performer)
	if err != nil {
		return api.PerformerNamed{}, err
	}
	return api.PerformerNamed{Verdict: e.Op.Verdict(), NamePerformer: request}, e.Tx.Run(
		db.Statement(`INSERT INTO performances VALUES ($1, $2, $3, $4)`, e.Op.ID, r.Operation, r.Performer, performer),
		db.Statement(`UPDATE redemptions SET performer_id = $2 WHERE operation_id = $1`, r.Operation, performer),
	)
}
