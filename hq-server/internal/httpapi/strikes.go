package httpapi

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// strikes counts each caller's wrong guesses, and forgives them one at a time.
type strikes[Caller comparable] struct {
	allowed int
	forgive time.Duration
	callers *lru.Cache[Caller, *rate.Limiter]
}

func newStrikes[Caller comparable](allowed int, forgive time.Duration) *strikes[Caller] {
	callers, _ := lru.New[Caller, *rate.Limiter](1 << 14) // fails only for a size below 1
	return &strikes[Caller]{allowed: allowed, forgive: forgive, callers: callers}
}

func (s *strikes[Caller]) add(caller Caller) {
	s.callers.ContainsOrAdd(caller, rate.NewLimiter(rate.Every(s.forgive), s.allowed))
	if guesses, kept := s.callers.Get(caller); kept {
		guesses.Allow()
	}
}

// out reports whether a caller has used up their wrong guesses for now.
func (s *strikes[Caller]) out(caller Caller) bool {
	guesses, struck := s.callers.Peek(caller)
	return struck && guesses.Tokens() < 1
}

// throttled stops a token from trying one card number after another to find those that
// exist. After too many misses it refuses real cards too, or the refusal would show which
// are real. The owner is never held up, since they can list every card anyway.
func throttled[Request, Result any](
	s *Server, lookUp func(store.Reading, Request) (Result, error),
) func(store.Reading, Request) (Result, error) {
	return func(r store.Reading, request Request) (result Result, err error) {
		if s.badCards.out(r.Actor.Token) && !r.Actor.May(ledger.MayAudit) {
			return result, api.NewProblem(api.RateLimited, "too many unknown cards; wait a few seconds")
		}
		result, err = lookUp(r, request)
		matches, isSearch := any(result).(api.Page[api.Card])
		if err != nil || (isSearch && len(matches.Items) == 0) {
			s.badCards.add(r.Actor.Token)
		}
		return result, err
	}
}
