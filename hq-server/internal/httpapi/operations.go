package httpapi

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/running/access"
	"example.com/punchcard/hq-server/internal/running/refill"
	"example.com/punchcard/hq-server/internal/store"
)

// verdict is a pointer to an operation's result, which is the form in which the journal takes it.
type verdict[Result any] interface {
	*Result
	journal.Result
}

// rule routes an operation that moves value.
func rule[Request, Result any, Verdict verdict[Result]](s *Server, route api.Route[Request, Result], right ledger.Rights,
	decide func(*ledger.Draft, Request) (Result, error),
) {
	operation(s, route, right, func(command *journal.Command, request Request) {
		command.Rule = withRequest[Result, Verdict](decide, request)
	})
}

// edit routes an operation that is plain SQL.
func edit[Request, Result any, Verdict verdict[Result]](s *Server, route api.Route[Request, Result], right ledger.Rights,
	change func(store.Edit, Request) (Result, error),
) {
	operation(s, route, right, func(command *journal.Command, request Request) {
		command.Edit = withRequest[Result, Verdict](change, request)
	})
}

// withRequest gives a rule or an edit its request. The journal can then run it without knowing its types.
func withRequest[Result any, Verdict verdict[Result], State, Request any](
	run func(State, Request) (Result, error), request Request,
) func(State) (journal.Result, error) {
	return func(state State) (journal.Result, error) {
		result, err := run(state, request)
		return Verdict(&result), err
	}
}

// A commandMaker checks the fields that were sent under a key, and makes a command of them.
// Its caller must fill in the command's actor.
type commandMaker func(api.Key, fields) (journal.Command, error)

// setUpRights are those of the operations that go on while HQ recovers, since refills may need them.
const setUpRights = ledger.MayEditCatalogue | ledger.MayGrantAccess | ledger.MayEnrol

// operation routes a kind of operation. It is the one place that handles keys and
// fingerprints. It calls bind to put the rule or the edit into each command.
func operation[Request, Result any](
	s *Server, route api.Route[Request, Result], right ledger.Rights, bind func(*journal.Command, Request),
) {
	kind := route.Kind
	decode := decoder[Request]()
	s.needs[kind] = right
	s.commands[kind] = func(key api.Key, sent fields) (journal.Command, error) {
		command := journal.Command{Key: key, Kind: kind, Needs: right, Anytime: right&setUpRights != 0}
		request, err := decode(sent)
		if err != nil {
			return command, err
		}
		if timed, is := any(request).(interface{ Happened() *api.Instant }); is {
			command.At = timed.Happened()
		}
		if placed, is := any(request).(interface{ Place() api.BranchCode }); is {
			command.Branch = placed.Place()
		}
		bind(&command, request)
		command.Fingerprint, err = fingerprint(kind, sent, command.At)
		return command, err
	}
	described := Route{
		Method:  http.MethodPost,
		Path:    kind.Path(),
		Right:   right,
		Request: reflect.TypeFor[Request](),
		Result:  reflect.TypeFor[Result](),
		Keyed:   true,
	}
	s.handle(described, func(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
		return s.operate(w, r, caller, kind)
	})
}

// operate answers one request for an operation: it reads the command, finds out who
// signed it, has the journal decide it, and sends the verdict.
func (s *Server) operate(w http.ResponseWriter, r *http.Request, caller access.Caller, kind api.Kind) error {
	command, body, err := s.readCommand(w, r, kind)
	if err != nil {
		return err
	}
	if caller.Home != 0 && command.Branch != "" && command.Branch != caller.Token.Branch {
		return api.NewProblem(api.Forbidden, "this token is for branch %q only", caller.Token.Branch)
	}
	// Only a desk corrects its times, signs for its staff, and keeps verdicts for a refill.
	fromDesk := caller.Source == api.FromDesk
	var digest api.Digest
	if fromDesk {
		digest = api.DigestOf(kind, command.Key, body)
		if err := correctTime(&command, r.Header); err != nil {
			return err
		}
	}
	command.Actor, err = s.actor(r, caller, command.At, digest)
	if err != nil {
		return err
	}
	answer, err := s.submit(r.Context(), command)
	if err != nil {
		return err
	}
	if answer.Replayed {
		w.Header().Set(api.ReplayedHeader, "true")
	}
	if fromDesk {
		facts := refill.FactsOf(caller.Catalogue(), command.Actor, answer.Status, answer.At)
		w.Header().Set(api.SealHeader, string(facts.Seal(caller.Catalogue(), digest, answer.Body)))
	}
	write(w, answer.Status, answer.Body)
	return nil
}

// readCommand makes a command of a request's key, body and path. It also returns the body as it was sent.
func (s *Server) readCommand(w http.ResponseWriter, r *http.Request, kind api.Kind) (journal.Command, []byte, error) {
	key, err := api.ParseKey(r.Header.Get(api.KeyHeader))
	if err != nil {
		return journal.Command{}, nil, err
	}
	body, sent, err := readBody(w, r)
	if err != nil {
		return journal.Command{}, nil, err
	}
	readPath(r, kind.Path(), sent)
	command, err := s.commands[kind](key, sent)
	return command, body, err
}

// submit waits for a command's verdict. An edit may have changed a token or a PIN, so the guard is told of it.
func (s *Server) submit(ctx context.Context, command journal.Command) (journal.Answer, error) {
	answer, err := s.journal.Submit(ctx, command)
	if command.Edit != nil {
		s.guard.Edited()
	}
	return answer, err
}

// fingerprint covers the fields that were sent, in sorted order, and not the Go
// type, so it survives reformatting and fields added in later versions. A PIN
// is left out: it is short enough to be guessed from its hash.
func fingerprint(kind api.Kind, sent fields, at *api.Instant) ([]byte, error) {
	delete(sent, "pin")
	if at != nil {
		sent["at"] = at
	}
	canonical, err := json.Marshal(sent)
	if err != nil {
		return nil, fmt.Errorf("taking the request's fingerprint: %w", err)
	}
	sum := sha256.Sum256(append(canonical, kind...))
	return sum[:16], nil
}
