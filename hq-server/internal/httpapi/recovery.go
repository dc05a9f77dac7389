package httpapi

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/running/access"
	"example.com/punchcard/hq-server/internal/running/refill"
	"example.com/punchcard/hq-server/internal/store"
)

// wordKind is the kind of the operation by which a desk's word changes access.
const wordKind api.Kind = "access-restorations"

// exchangeWord learns what a desk's word knows and the ledger does not, and gives it a new one.
func (s *Server) exchangeWord(ctx context.Context, desk access.Caller, word api.Word) (api.Word, error) {
	earlier, err := access.Unlock(desk.Catalogue(), word)
	if err != nil {
		return api.Word{}, err
	}
	news, err := onSnapshot(s, func(r store.Reading, earlier access.Roster) (access.News, error) {
		return access.NewsIn(r.Tx, earlier)
	})(ctx, desk, earlier)
	if err == nil && news.Latest != 0 {
		err = s.recovery.Notice(ctx, news.Latest)
	}
	if err == nil && len(news.Desks) > 0 {
		err = s.recovery.AwaitUnknown(ctx, news.Desks)
	}
	if err == nil && news.Changes() {
		err = s.restoreAccess(ctx, desk, earlier)
	}
	if err != nil {
		return api.Word{}, err
	}
	return onSnapshot(s, currentWord)(ctx, desk, api.Nothing{})
}

// restoreAccess is an operation, so that it is in the audit trail.
func (s *Server) restoreAccess(ctx context.Context, desk access.Caller, earlier access.Roster) error {
	_, err := s.submit(ctx, journal.Command{
		Key: api.Key("word:" + rand.Text()), Kind: wordKind, Fingerprint: []byte(wordKind), Actor: desk.Actor, Anytime: true,
		Edit: func(e store.Edit) (journal.Result, error) {
			news, err := access.NewsIn(e.Tx, earlier) // again, now under the ledger's lock
			if err == nil {
				err = news.Store(e.Tx)
			}
			if err == nil {
				err = e.Tx.Run(e.Audit(db.JSON{}, db.JSON{Of: news}))
			}
			return e.Op.Saved(), err
		},
	})
	return err
}

func currentWord(r store.Reading, _ api.Nothing) (api.Word, error) {
	roster, err := access.ReadRoster(r.Tx)
	if err != nil {
		return api.Word{}, err
	}
	return roster.Lock(r.Catalogue)
}

func (s *Server) refill(ctx context.Context, desk access.Caller, lost api.Refill) (api.Refilled, error) {
	names := desk.Catalogue()
	digest := api.DigestOf(lost.Kind, lost.ID, []byte(lost.Request))
	facts, err := refill.Unseal(names, lost.Seal, digest, lost.Verdict)
	if err != nil {
		return api.Refilled{}, err
	}
	if err := s.recovery.NoticeRefill(ctx, lost.ID, facts.At); err != nil {
		return api.Refilled{}, err
	}
	var sent fields
	if s.commands[lost.Kind] == nil || json.Unmarshal([]byte(lost.Request), &sent) != nil {
		return api.Refilled{}, api.BadField("request", "is not one that this HQ knows")
	}
	dropNulls(sent)
	command, err := s.commands[lost.Kind](lost.ID, sent)
	if err != nil {
		return api.Refilled{}, err
	}
	command.At = &facts.At
	command.Actor = facts.Actor(names, desk.Actor)
	command.Lost = &journal.Lost{
		Status: facts.Status,
		Body:   lost.Verdict,
	}
	if facts.Status == http.StatusConflict && command.Edit != nil { // its SQL might succeed this time
		command.Edit = nil
		command.Rule = func(d *ledger.Draft) (journal.Result, error) { return d.Op.Verdict(), nil }
	}
	answer, err := s.submit(ctx, command)
	if err != nil {
		return api.Refilled{}, err
	}
	if answer.Status == http.StatusConflict && facts.Status != http.StatusConflict {
		s.log.Warn("not refilled", "id", lost.ID, "kind", lost.Kind, "desk", desk.Token.Name)
	} else {
		s.log.Info("refilled", "id", lost.ID, "kind", lost.Kind, "desk", desk.Token.Name)
	}
	facts.Status = answer.Status
	return api.Refilled{Status: answer.Status, Verdict: answer.Body, Seal: facts.Seal(names, digest, answer.Body)}, nil
}
