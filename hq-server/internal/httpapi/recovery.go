package httpapi

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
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

// exchangeWord takes the [api.Word] that a desk has kept, and gives it a new one. After
// a restore the old word may know of changes that the ledger has lost, such as a revoked token.
func (s *Server) exchangeWord(ctx context.Context, desk access.Caller, word api.Word) (api.Word, error) {
	earlier, err := access.Unlock(desk.Catalogue(), word)
	if err != nil {
		return api.Word{}, err
	}
	if err := s.learnFrom(ctx, desk, earlier); err != nil {
		return api.Word{}, fmt.Errorf("learning from a desk's word: %w", err)
	}
	return onSnapshot(s, currentWord)(ctx, desk, api.Nothing{})
}

// learnFrom acts on whatever an earlier roster knows and the ledger does not. Nearly always that is nothing.
func (s *Server) learnFrom(ctx context.Context, desk access.Caller, earlier access.Roster) error {
	news, err := onSnapshot(s, newsIn)(ctx, desk, earlier)
	if err != nil {
		return err
	}
	if news.Latest != 0 {
		if err := s.recovery.Notice(ctx, news.Latest); err != nil {
			return err
		}
	}
	if len(news.Desks) > 0 {
		if err := s.recovery.AwaitUnknown(ctx, news.Desks); err != nil {
			return err
		}
	}
	if !news.Changes() {
		return nil
	}
	return s.restoreAccess(ctx, desk, earlier)
}

func newsIn(r store.Reading, earlier access.Roster) (access.News, error) {
	return access.NewsIn(r.Tx, earlier)
}

// restoreAccess stores the changes that an earlier roster knows of. It does so as an
// operation, so that they are in the audit trail.
func (s *Server) restoreAccess(ctx context.Context, desk access.Caller, earlier access.Roster) error {
	_, err := s.submit(ctx, journal.Command{
		Key:         api.Key("word:" + rand.Text()),
		Kind:        wordKind,
		Fingerprint: []byte(wordKind),
		Actor:       desk.Actor,
		Anytime:     true,
		Edit: func(e store.Edit) (journal.Result, error) {
			news, err := access.NewsIn(e.Tx, earlier) // again, now under the ledger's lock
			if err != nil {
				return nil, err
			}
			if err := news.Store(e.Tx); err != nil {
				return nil, err
			}
			return e.Op.Saved(), e.Tx.Run(e.Audit(db.JSON{}, db.JSON{Of: news}))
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

// refill takes back an operation that a restore lost, from the desk that kept it. The seal
// proves that HQ once gave this verdict to this request. The answer is the verdict that the
// operation has now, with a new seal in case HQ is restored again.
func (s *Server) refill(ctx context.Context, desk access.Caller, lost api.Refill) (api.Refilled, error) {
	digest := api.DigestOf(lost.Kind, lost.ID, []byte(lost.Request))
	facts, err := refill.Unseal(desk.Catalogue(), lost.Seal, digest, lost.Verdict)
	if err != nil {
		return api.Refilled{}, err
	}
	if err := s.recovery.NoticeRefill(ctx, lost.ID, facts.At); err != nil {
		return api.Refilled{}, err
	}
	command, err := s.refillCommand(desk, lost, facts)
	if err != nil {
		return api.Refilled{}, err
	}
	answer, err := s.submit(ctx, command)
	if err != nil {
		return api.Refilled{}, err
	}
	wasRefused := facts.Status == http.StatusConflict
	isRefused := answer.Status == http.StatusConflict
	if isRefused && !wasRefused {
		s.log.Warn("not refilled", "id", lost.ID, "kind", lost.Kind, "desk", desk.Token.Name)
	} else {
		s.log.Info("refilled", "id", lost.ID, "kind", lost.Kind, "desk", desk.Token.Name)
	}
	facts.Status = answer.Status
	seal := facts.Seal(desk.Catalogue(), digest, answer.Body)
	return api.Refilled{Status: answer.Status, Verdict: answer.Body, Seal: seal}, nil
}

// refillCommand makes a lost operation's command again, with the time and the actor that it had.
func (s *Server) refillCommand(desk access.Caller, lost api.Refill, facts refill.Facts) (journal.Command, error) {
	makeCommand, known := s.commands[lost.Kind]
	var sent fields
	err := json.Unmarshal([]byte(lost.Request), &sent)
	if !known || err != nil {
		return journal.Command{}, api.BadField("request", "is not one that this HQ knows")
	}
	dropNulls(sent)
	command, err := makeCommand(lost.ID, sent)
	if err != nil {
		return journal.Command{}, err
	}
	command.At = &facts.At
	command.Actor = facts.Actor(desk.Catalogue(), desk.Actor)
	command.Lost = &journal.Lost{Status: facts.Status, Body: lost.Verdict}
	// An edit that was refused must stay refused, but its SQL might succeed this time.
	// So a rule that does nothing runs in its place, and the journal stores the old refusal.
	if facts.Status == http.StatusConflict && command.Edit != nil {
		command.Edit = nil
		command.Rule = func(d *ledger.Draft) (journal.Result, error) { return d.Op.Verdict(), nil }
	}
	return command, nil
}
