package access

import (
	"maps"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// News is what a roster from before a restore knows, and the ledger does not.
type News struct {
	// Tokens and Staff are those that were changed after the backup, as they became.
	Tokens []api.Token `json:"tokens,omitempty"`
	Staff  []api.Staff `json:"staff,omitempty"`
	// Desks were enrolled after the backup, for the first time or again, and may hold work.
	Desks []api.AwaitedDesk `json:"-"`
	// Latest is when the last of all this happened, or zero if there is no news.
	Latest api.Instant `json:"-"`

	updates []db.Step
}

// NewsIn compares a roster from before a restore with the ledger's own. A token or a person
// that the ledger lacks is not brought back. It is only added to those that HQ has heard
// of, so that the same roster is not news a second time: see [readRosters].
func NewsIn(tx *db.Tx, earlier Roster) (News, error) {
	var news News
	own, heard, err := readRosters(tx)
	if err != nil {
		return news, err
	}
	for _, name := range slices.Sorted(maps.Keys(earlier.Tokens)) {
		news.compareToken(earlier.Tokens[name], own, heard)
	}
	for _, code := range slices.Sorted(maps.Keys(earlier.Staff)) {
		news.comparePerson(earlier.Staff[code], own, heard)
	}
	if news.Latest != 0 {
		news.updates = append(news.updates, db.Statement(`UPDATE secrets SET heard = $1`, db.JSON{Of: heard}))
	}
	// The roster knows of a later recovery than the ledger does. So the same backup has been
	// put back a second time, which is news even if no token or person has changed.
	if earlier.Recovered > own.Recovered {
		news.Latest = max(news.Latest, earlier.Recovered)
	}
	return news, nil
}

func (n *News) compareToken(row tokenRow, own, heard Roster) {
	stored, known := own.Tokens[row.Name]
	if !known {
		stored = heard.Tokens[row.Name]
	}
	if row.Changed <= stored.Changed || (row.Hash == stored.Hash && row.Revoked == stored.Revoked) {
		return
	}
	n.Latest = max(n.Latest, row.Changed)
	if row.Kind == api.DeskToken {
		n.Desks = append(n.Desks, api.AwaitedDesk{Name: row.Name, Branch: row.Branch, Revoked: row.Revoked})
	}
	if !known {
		heard.Tokens[row.Name] = row
		return
	}
	// The roster may be out of date too, so an integration's token waits for the owner to confirm it.
	row.Suspended = row.Kind == api.IntegrationToken
	n.Tokens = append(n.Tokens, row.Token)
	n.updates = append(n.updates, db.Statement(`UPDATE tokens SET fields = $2, hash = $3, changed = $4 WHERE code = $1`,
		row.Name, db.JSON{Of: row.Token}, row.Hash, row.Changed))
}

func (n *News) comparePerson(row staffRow, own, heard Roster) {
	stored, known := own.Staff[row.Code]
	if !known {
		stored = heard.Staff[row.Code]
		stored.Code = row.Code
		stored.Name = row.Name
	}
	updated, differs := stored.updatedBy(row)
	if !differs {
		return
	}
	n.Latest = max(n.Latest, row.Changed.latest())
	if !known {
		heard.Staff[row.Code] = updated
		return
	}
	changed := updated.Changed
	n.Staff = append(n.Staff, updated.Staff)
	n.updates = append(n.updates, db.Statement(`
		UPDATE staff SET fields = $2, pin_hash = $3, pin_changed = $4, left_changed = $5, role_changed = $6, branches_changed = $7
		WHERE code = $1`, row.Code, db.JSON{Of: updated.Staff}, updated.PINHash, changed.PIN, changed.Left, changed.Role, changed.Branches))
}

// Changes reports whether there is anything to store.
func (n News) Changes() bool { return len(n.updates) > 0 }

// Store brings the tokens and the staff up to date.
func (n News) Store(tx *db.Tx) error { return tx.Run(append(n.updates, store.NewEdition())...) }

// SuspendIntegrations gives the steps that stop every integration's token until the
// owner confirms it. A token may have been revoked when no desk was there to hear.
func SuspendIntegrations(c *ledger.Catalogue) (steps []db.Step) {
	for _, token := range c.Tokens.All() {
		if token.Kind == api.IntegrationToken {
			steps = append(steps, suspend(c, token.Name, true))
		}
	}
	return steps
}

// ConfirmTokens gives the steps that end some tokens' suspension.
func ConfirmTokens(c *ledger.Catalogue, names []api.TokenName) (steps []db.Step) {
	for _, name := range names {
		steps = append(steps, suspend(c, name, false))
	}
	return steps
}

// suspend does not count as a change to the token. If it did, it would be later than a
// revocation that a late desk has yet to report, and would win over it.
func suspend(c *ledger.Catalogue, name api.TokenName, suspended bool) db.Step {
	id := c.Tokens.ID(name)
	token := c.Tokens.Get(id)
	token.Suspended = suspended
	return db.Statement(`UPDATE tokens SET fields = $2 WHERE id = $1`, id, db.JSON{Of: token})
}

// awaitEnrolled has a recovery wait for a desk that is being enrolled, which may
// be one that the backup does not have.
func awaitEnrolled(e store.Edit, desk api.AwaitedDesk) error {
	if !e.Recovery.Listening(e.Op.Received) {
		return nil
	}
	return e.Tx.Run(store.SaveRecovery(e.Recovery.Awaiting(desk)))
}

// awaitReturning has a recovery wait for a desk that was enrolled before, and so
// may hold work, under its new name in place of its former one.
func awaitReturning(e store.Edit, former api.TokenName, desk api.AwaitedDesk) error {
	inTime := e.Op.Received < e.Recovery.Until()
	if former == "" || (!inTime && !e.Recovery.Awaits(former)) {
		return nil
	}
	state := e.Recovery.Excusing(former).Awaiting(desk)
	state.Open = true
	return e.Tx.Run(store.SaveRecovery(state))
}
