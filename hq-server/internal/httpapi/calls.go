package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/running/access"
	"example.com/punchcard/hq-server/internal/store"
)

// read routes a query. Its transaction ends before the answer is sent, so a
// slow download holds nothing in the database.
func read[Request, Result any](s *Server, route api.Call[Request, Result], right ledger.Rights,
	query func(store.Reading, Request) (Result, error),
) {
	call(s, route, right, onSnapshot(s, query))
}

// onSnapshot gives a query a read transaction of its own each time that it is called.
func onSnapshot[Request, Result any](
	s *Server, query func(store.Reading, Request) (Result, error),
) func(context.Context, access.Caller, Request) (Result, error) {
	return func(ctx context.Context, caller access.Caller, request Request) (result Result, err error) {
		err = s.guard.DB.Read(ctx, func(tx *db.Tx) error {
			now := api.InstantOf(s.guard.Now())
			current, err := s.guard.Cache.Current(tx)
			if err != nil {
				return err
			}
			result, err = query(store.Reading{Catalogue: current, Tx: tx, Actor: caller.Actor, Now: now}, request)
			return err
		})
		return result, err
	}
}

// look makes a query of a function that reads a draft, as a rule does. Where a rule
// would refuse with a 409, such as unknown_card, the query answers 404.
func look[Request, Result any](query func(*ledger.Draft, Request) (Result, error)) func(store.Reading, Request) (Result, error) {
	return func(r store.Reading, request Request) (Result, error) {
		result, err := journal.Look(r, func(d *ledger.Draft) (Result, error) { return query(d, request) })
		if problem, is := errors.AsType[*api.Problem](err); is && meansUnknown(problem.Code) {
			problem.Status = http.StatusNotFound
		}
		return result, err
	}
}

// meansUnknown reports whether a code says that a request names something that does not exist.
func meansUnknown(code api.Code) bool { return strings.HasPrefix(string(code), "unknown_") }

// call routes a request that has no key and no verdict.
func call[Request, Result any](s *Server, route api.Call[Request, Result], right ledger.Rights,
	answer func(context.Context, access.Caller, Request) (Result, error),
) {
	decode := decoder[Request]()
	described := Route{
		Method:  route.Method,
		Path:    route.Path,
		Right:   right,
		Request: reflect.TypeFor[Request](),
		Result:  reflect.TypeFor[Result](),
	}
	s.handle(described, func(w http.ResponseWriter, r *http.Request, caller access.Caller) (err error) {
		caller.Actor, err = s.actor(r, caller, nil, api.AnyRead)
		if err != nil {
			return err
		}
		if !caller.May(right) {
			return errForbidden
		}
		sent := readURL(r, route.Path)
		if route.Method == http.MethodPost {
			_, sent, err = readBody(w, r)
			if err != nil {
				return err
			}
		}
		request, err := decode(sent)
		if err != nil {
			return err
		}
		result, err := answer(r.Context(), caller, request)
		if err != nil {
			return err
		}
		body, err := json.Marshal(result)
		if err != nil {
			return fmt.Errorf("writing the answer: %w", err)
		}
		write(w, http.StatusOK, string(body))
		return nil
	})
}
