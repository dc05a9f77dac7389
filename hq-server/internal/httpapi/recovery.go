package httpapi

import (
	"context"
	"encoding/json"
	"net/http"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/access"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/refill"
)

func (s *Server) callRoll(ctx context.Context, desk access.Caller, call api.RollCall) (api.Roll, error) {
	roll, err := refill.CallRoll(ctx, s.guard.DB, api.InstantOf(s.guard.Now()), desk.Actor.Token, call)
	if err == nil && roll.WentBack {
		s.log.Warn("a desk has found that the ledger went back", "desk", desk.Token.Name)
	}
	return roll, err
}

func (s *Server) refill(ctx context.Context, desk access.Caller, lost api.Refill) (api.Refilled, error) {
	names, digest := desk.Catalogue(), api.DigestOf(lost.Kind, lost.ID, []byte(lost.Request))
	facts, err := refill.Unseal(names, lost.Seal, digest, lost.Verdict)
	if err != nil {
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
	command.At, command.Actor, command.Lost = &facts.At, facts.Actor(names, desk.Actor), &journal.Lost{
		Status: facts.Status,
		Body:   lost.Verdict,
	}
	if facts.Status == http.StatusConflict && command.Edit != nil { // its SQL might succeed this time
		command.Edit, command.Rule = nil, func(d *ledger.Draft) (journal.Result, error) { return d.Op.Verdict(), nil }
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
