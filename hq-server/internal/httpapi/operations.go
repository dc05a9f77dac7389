package httpapi

import (
	"crypto/sha256"
	"encoding/json"
	"net/http"
	"reflect"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/access"
	"example.com/punchcard/hq-server/internal/catalogue"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
)

type verdict[Result any] interface {
	*Result
	journal.Result
}

// rule routes an operation that moves value.
func rule[Request, Result any, Verdict verdict[Result]](s *Server, route api.Route[Request, Result], right ledger.Rights,
	decide func(*ledger.Draft, Request) (Result, error),
) {
	operation(s, route, right, func(command *journal.Command, request Request) {
		command.Rule = func(d *ledger.Draft) (journal.Result, error) {
			result, err := decide(d, request)
			return Verdict(&result), err
		}
	})
}

// edit routes an operation that is plain SQL.
func edit[Request, Result any, Verdict verdict[Result]](s *Server, route api.Route[Request, Result], right ledger.Rights,
	change func(catalogue.Edit, Request) (Result, error),
) {
	operation(s, route, right, func(command *journal.Command, request Request) {
		command.Edit = func(e catalogue.Edit) (journal.Result, error) {
			result, err := change(e, request)
			return Verdict(&result), err
		}
	})
}

// operation is the one place that handles keys and fingerprints.
func operation[Request, Result any](
	s *Server,
	route api.Route[Request, Result],
	right ledger.Rights,
	bind func(*journal.Command, Request),
) {
	kind := route.Kind
	s.needs[kind] = right
	decode := decoder[Request](s.schemas)
	described := Route{http.MethodPost, kind.Path(), right, reflect.TypeFor[Request](), reflect.TypeFor[Result](), true}
	s.handle(described, func(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
		key, err := api.ParseKey(r.Header.Get(api.KeyHeader))
		if err != nil {
			return err
		}
		body, sent, err := readBody(w, r)
		if err != nil {
			return err
		}
		readPath(r, kind.Path(), sent)
		request, err := decode(sent)
		if err != nil {
			return err
		}
		command := journal.Command{Key: key, Kind: kind, Needs: right}
		if timed, is := any(request).(interface{ Happened() *api.Instant }); is {
			command.At = timed.Happened()
		}
		if placed, is := any(request).(interface{ Place() api.BranchCode }); is {
			if command.Branch = placed.Place(); caller.Home != 0 && command.Branch != caller.Token.Branch {
				return api.NewProblem(api.Forbidden, "this token is for branch %q only", caller.Token.Branch)
			}
		}
		if command.Fingerprint, err = fingerprint(kind, sent, command.At); err != nil {
			return err
		}
		if command.Actor, err = s.actor(r, caller, command.At, func() api.Digest { return api.DigestOf(kind, key, body) }); err != nil {
			return err
		}
		bind(&command, request)
		answer, err := s.journal.Submit(r.Context(), command)
		if err != nil {
			return err
		}
		if command.Edit != nil {
			s.guard.Edited()
		}
		if answer.Replayed {
			w.Header().Set(api.ReplayedHeader, "true")
		}
		write(w, answer.Status, answer.Body)
		return nil
	})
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
	sum := sha256.Sum256(append(canonical, kind...))
	return sum[:16], err
}
