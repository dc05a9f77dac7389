package journal

import (
	"net/http"

	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// suspects is the steps that note accepted refills, and accepted operations whose time is a guess. The
// rules cannot fully check those for repeats and blocked cards, so package audit checks them
// afterwards. Nearly every batch has none.
func suspects(records []ledger.Record) []db.Step {
	var refilled, doubtful []ledger.Operation
	for _, record := range records {
		switch {
		case record.Status != http.StatusCreated:
		case record.Refill != nil:
			refilled = append(refilled, record.Operation)
		case record.NotBefore != 0:
			doubtful = append(doubtful, record.Operation)
		}
	}
	return []db.Step{addRefilled.Of(refilled), addDoubtful.Of(doubtful)}
}

var addRefilled = db.NewInsert("refilled", `operation_id`, func(op ledger.Operation) []any { return []any{op.ID} })

var addDoubtful = db.NewInsert("doubtful_times", `operation_id, earliest`, func(op ledger.Operation) []any {
	return []any{op.ID, op.NotBefore}
})
