package httpapi

import (
	"context"
	"encoding/json"
	"errors"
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

func onSnapshot[Request, Result any](
	s *Server, query func(store.Reading, Request) (Result, error),
) func(context.Context, access.Caller, Request) (Result, error) {
	return func(ctx context.Context, caller access.Caller, request Request) (result Result, err error) {
		err = s.guard.DB.Read(ctx, func(tx *db.Tx) (err error) {
			r := store.Reading{Tx: tx, Actor: caller.Actor, Now: api.InstantOf(s.guard.Now())}
			r.Catalogue, err = s.guard.Cache.Current(tx)
			if err == nil {
				result, err = query(r, request)
			}
			return err
		})
		return result, err
	}
}

// look makes a query of a pure function. What a rule would refuse as unknown is not found.
func look[Request, Result any](query func(*ledger.Draft, Request) (Result, error)) func(store.Reading, Request) (Result, error) {
	return func(r store.Reading, request Request) (Result, error) {
		result, err := journal.Look(r, func(d *ledger.Draft) (Result, error) { return query(d, request) })
		if problem, is := errors.AsType[*api.Problem](err); is && strings.HasPrefix(string(problem.Code), "unknown_") {
			problem.Status = http.StatusNotFound
		}
		return result, err
	}
}

// call routes a request that has no key and no verdict.
func call[Request, Result any](s *Server, route api.Call[Request, Result], right ledger.Rights,
	answer func(context.Context, access.Caller, Request) (Result, error),
) {
	decode := decoder[Request]()
	described := Route{route.Method, route.Path, right, reflect.TypeFor[Request](), reflect.TypeFor[Result](), false}
	s.handle(described, func(w http.ResponseWriter, r *http.Request, caller access.Caller) (err error) {
		caller.Actor, err = s.actor(r, caller, nil, func() api.Digest { return api.Reading })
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
		if err == nil {
			write(w, http.StatusOK, string(body))
		}
		return err
	})
}
