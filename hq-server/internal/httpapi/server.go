// Package httpapi is HQ's HTTP interface: one table of routes, and the checks
// that every request passes on its way to the journal.
package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"reflect"
	"strings"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/audit"
	"example.com/punchcard/hq-server/internal/books/feed"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/running/access"
	"example.com/punchcard/hq-server/internal/running/recovery"
)

// A Server answers HQ's routes.
type Server struct {
	http.ServeMux
	// Routes lists those that need a token.
	Routes []Route

	guard     *access.Guard
	journal   *journal.Journal
	recovery  recovery.Listener
	auditor   *audit.Auditor
	log       *slog.Logger
	needs     feed.Needs
	commands  map[api.Kind]commandMaker
	badTokens *strikes[string] // by address
	badCards  *strikes[ledger.TokenID]
}

// A Route describes one route, for the OpenAPI document and for tests.
type Route struct {
	Method, Path    string
	Right           ledger.Rights
	Request, Result reflect.Type
	Keyed           bool // it is an operation
}

// New makes the handler.
func New(guard *access.Guard, writer *journal.Journal, auditor *audit.Auditor, log *slog.Logger) *Server {
	s := &Server{
		guard:     guard,
		journal:   writer,
		log:       log,
		needs:     feed.Needs{},
		commands:  map[api.Kind]commandMaker{},
		recovery:  recovery.Listener{Guard: guard, Log: log},
		auditor:   auditor,
		badTokens: newStrikes[string](100, time.Second),
		badCards:  newStrikes[ledger.TokenID](30, 5*time.Second),
	}
	s.route()
	s.routeHealth()
	s.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.fail(w, r, api.NewProblem(api.NotFound, "there is no such route"))
	})
	return s
}

type operatorKey struct{}

// AsOperator marks a request that was made inside this process, by someone who
// has the database. Nothing that comes over a network can be so marked.
func AsOperator(r *http.Request) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), operatorKey{}, true))
}

// handle adds a route. Before the body is read, it turns away a caller who lacks the
// route's right. A desk is let through if someone on the staff could have that right,
// because their signature can be checked only once the body has been read.
func (s *Server) handle(route Route, answer func(http.ResponseWriter, *http.Request, access.Caller) error) {
	s.Routes = append(s.Routes, route)
	right := route.Right
	staffCanHaveIt := access.RightsOf(api.Owner)&right == right
	s.HandleFunc(route.Method+" "+route.Path, func(w http.ResponseWriter, r *http.Request) {
		caller, err := s.authenticate(r)
		if err != nil {
			s.fail(w, r, err)
			return
		}
		mayBeSignedFor := caller.Source == api.FromDesk && staffCanHaveIt
		if !caller.May(right) && !mayBeSignedFor {
			s.fail(w, r, errForbidden)
			return
		}
		if err := answer(w, r, caller); err != nil {
			s.fail(w, r, err)
		}
	})
}

var errForbidden = api.NewProblem(api.Forbidden, "this caller does not have the right to do this")

// authenticate slows guessing by address, but never turns away a token that it
// knows: desks may share an address with a revoked one.
func (s *Server) authenticate(r *http.Request) (access.Caller, error) {
	if r.Context().Value(operatorKey{}) != nil {
		return access.Operator(), nil
	}
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		secret = ""
	}
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	struckOut := s.badTokens.out(address)
	caller, err := s.guard.Authenticate(r.Context(), api.Secret(secret), !struckOut)
	if api.HasCode(err, api.Unauthorized) {
		if struckOut {
			return access.Caller{}, api.NewProblem(api.RateLimited, "too many wrong tokens from this address")
		}
		s.badTokens.add(address)
	}
	if err != nil {
		return access.Caller{}, err
	}
	caller.Address = address
	return caller, nil
}

// actor is the caller, with the rights of whoever signed for it at a desk.
func (s *Server) actor(r *http.Request, caller access.Caller, at *api.Instant, digest api.Digest) (ledger.Actor, error) {
	if caller.Source != api.FromDesk {
		return caller.Actor, nil
	}
	if at == nil {
		at = new(api.InstantOf(s.guard.Now()))
	}
	return s.guard.AtDesk(r.Context(), caller, access.Signed{
		Request:  digest,
		At:       *at,
		Staff:    api.Signature(r.Header.Get(api.StaffHeader)),
		Approver: api.Signature(r.Header.Get(api.ApproverHeader)),
	})
}

// fail answers with an error. Only an [api.Problem] is shown to the caller. Any other
// error goes to the log, and the caller is told to try again.
func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	key, _ := api.ParseKey(r.Header.Get(api.KeyHeader)) // what is not a key stays out of the log
	problem, isProblem := errors.AsType[*api.Problem](err)
	if isProblem {
		s.log.Debug("turned away", "id", key, "route", r.Pattern, "code", problem.Code)
	} else {
		if r.Context().Err() == nil {
			s.log.Error("no answer", "id", key, "route", r.Pattern, "error", err)
		}
		problem = api.NewProblem(api.Unavailable, "HQ could not answer; send the same request again")
	}
	switch problem.Status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	body, _ := json.Marshal(problem) // a Problem always marshals
	write(w, problem.Status, string(body))
}

func write(w http.ResponseWriter, status int, body string) {
	contentType := jsonType
	if status >= http.StatusBadRequest {
		contentType = api.ProblemType
	}
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body) // a caller who has gone will ask again
}
