package access

import (
	"maps"
	"reflect"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/catalogue"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// News is what a roster from before a restore knows, and the ledger does not.
type News struct {
	// Tokens and Staff are those that were changed after the backup, as they became.
	Tokens []api.Token `json:"tokens,omitempty"`
	Staff  []api.Staff `json:"staff,omitempty"`
	// Desks were enrolled after the backup. They are not brought back, but they may hold work.
	Desks []api.AwaitedDesk `json:"-"`
	// Latest is when the last of all this happened, or zero if there is no news.
	Latest api.Instant `json:"-"`

	updates []db.Step
}

// NewsIn holds an earlier roster against the ledger's own.
func NewsIn(tx *db.Tx, earlier Roster) (News, error) {
	var news News
	own, err := ReadRoster(tx)
	if err != nil {
		return news, err
	}
	for _, name := range slices.Sorted(maps.Keys(earlier.Tokens)) {
		row := earlier.Tokens[name]
		stored, known := own.Tokens[name]
		// The roster may be out of date too, so the owner has the last word on an integration.
		row.Fields.Suspended = row.Fields.Kind == api.IntegrationToken
		stored.Fields.Suspended = row.Fields.Suspended
		switch {
		case known && row.supersedes(stored):
			news.Tokens = append(news.Tokens, row.Fields)
			news.add(row.Changed, `UPDATE tokens SET fields = $2, hash = $3, changed = $4 WHERE code = $1`,
				name, db.JSON{Of: row.Fields}, row.Hash, row.Changed)
		case !known && row.Fields.Kind == api.DeskToken && !row.Fields.Revoked:
			news.Desks = append(news.Desks, api.AwaitedDesk{Name: name, Branch: row.Fields.Branch})
			news.Latest = max(news.Latest, row.Changed)
		}
	}
	for _, code := range slices.Sorted(maps.Keys(earlier.Staff)) {
		row := earlier.Staff[code]
		stored, known := own.Staff[code]
		if known && row.supersedes(stored) {
			news.Staff = append(news.Staff, row.Fields)
			news.add(row.Changed, `UPDATE staff SET fields = $2, pin_hash = $3, changed = $4 WHERE code = $1`,
				code, db.JSON{Of: row.Fields}, row.Hash, row.Changed)
		}
	}
	return news, nil
}

func (r rosterRow[Holder]) supersedes(stored rosterRow[Holder]) bool {
	return r.Changed > stored.Changed && (r.Hash != stored.Hash || !reflect.DeepEqual(r.Fields, stored.Fields))
}

func (n *News) add(changed api.Instant, sql string, args ...any) {
	n.Latest = max(n.Latest, changed)
	n.updates = append(n.updates, db.Statement(sql, args...))
}

// Changes reports whether any token or person must be brought up to date.
func (n News) Changes() bool { return len(n.updates) > 0 }

// Store brings those tokens and people up to date.
func (n News) Store(tx *db.Tx) error { return tx.Run(append(n.updates, catalogue.NewEdition())...) }

// SuspendIntegrations is the steps that stop every integration's token until the
// owner confirms it. A token may have been revoked when no desk was there to hear.
func SuspendIntegrations(c *ledger.Catalogue) (steps []db.Step) {
	for _, token := range c.Tokens.All() {
		if token.Kind == api.IntegrationToken {
			steps = append(steps, suspend(c, token.Name, true))
		}
	}
	return steps
}

// ConfirmTokens is the steps that end some tokens' suspension.
func ConfirmTokens(c *ledger.Catalogue, names []api.TokenName) (steps []db.Step) {
	for _, name := range names {
		steps = append(steps, suspend(c, name, false))
	}
	return steps
}

// suspend leaves the row's stamp alone, so that a late desk's word can still revoke the token.
func suspend(c *ledger.Catalogue, name api.TokenName, suspended bool) db.Step {
	id := c.Tokens.ID(name)
	token := c.Tokens.Get(id)
	token.Suspended = suspended
	return db.Statement(`UPDATE tokens SET fields = $2 WHERE id = $1`, id, db.JSON{Of: token})
}

// awaitEnrolled has a recovery wait for a desk that is being enrolled, which may
// be one that the backup does not have.
func awaitEnrolled(e catalogue.Edit, desk api.AwaitedDesk) error {
	if !e.Recovery.Listening(e.Op.Received) {
		return nil
	}
	return e.Tx.Run(catalogue.SaveRecovery(e.Recovery.Awaiting(desk)))
}

// awaitReturning has a recovery wait for a desk that was enrolled before, and so
// may hold work, under its new name in place of its former one.
func awaitReturning(e catalogue.Edit, former api.TokenName, desk api.AwaitedDesk) error {
	inTime := e.Op.Received < e.Recovery.Until()
	if former == "" || (!inTime && !e.Recovery.Awaits(former)) {
		return nil
	}
	state := e.Recovery.Excusing(former).Awaiting(desk)
	state.Open = true
	return e.Tx.Run(catalogue.SaveRecovery(state))
}
