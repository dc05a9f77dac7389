package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"example.com/punchcard/hq-server/api"
)

// An Operation is the exact bytes of a request, with its idempotency key. It can be stored,
// and sent any number of times.
type Operation struct {
	Key      api.Key       `json:"key"`
	Kind     api.Kind      `json:"kind"`
	Body     string        `json:"body"`
	Staff    api.Signature `json:"staff,omitempty"`
	Approver api.Signature `json:"approver,omitempty"`

	// A desk sets one of these if the request's time came from a clock that it could
	// not check: see [api.ClockErrorHeader].
	ClockError time.Duration `json:"clock_error,omitempty"`
	NotBefore  api.Instant   `json:"not_before,omitempty"`
}

// NewKey makes a key that sorts by time.
func NewKey() api.Key { return api.Key(uuid.Must(uuid.NewV7()).String()) }

// Prepare makes an operation under a new key. A caller with nowhere to store it
// can replace the Key with one that it can work out again, such as from its order's number.
func Prepare[Request, Result any](route api.Route[Request, Result], request Request) Operation {
	body, _ := json.Marshal(request) // the api types always marshal
	return Operation{Key: NewKey(), Kind: route.Kind, Body: string(body)}
}

// Digest is what staff sign, and what a manager approves.
func (op Operation) Digest() api.Digest { return api.DigestOf(op.Kind, op.Key, []byte(op.Body)) }

// path is where the operation is posted. If the route's path has an {id}, as that of a
// hold's capture does, the id is taken from the body.
func (op Operation) path() string {
	before, after, hasID := strings.Cut(op.Kind.Path(), "{id}")
	if !hasID {
		return before
	}
	var request struct{ ID string }
	_ = json.Unmarshal([]byte(op.Body), &request) // if the body has no id, HQ answers that there is no such route
	return before + url.PathEscape(request.ID) + after
}

func (op Operation) headers() map[string]string {
	headers := map[string]string{api.KeyHeader: string(op.Key), api.StaffHeader: string(op.Staff), api.ApproverHeader: string(op.Approver)}
	if op.ClockError != 0 {
		headers[api.ClockErrorHeader] = strconv.FormatInt(op.ClockError.Milliseconds(), 10)
	}
	if op.NotBefore != 0 {
		headers[api.NotBeforeHeader] = op.NotBefore.Time().Format(time.RFC3339Nano)
	}
	return headers
}

// A Verdict is HQ's stored answer to an operation. With status 201, its Body is the route's
// result. So it is with 200, which means that the order had been charged already. With 409,
// the Body is a refusal. Replayed says that the key had its verdict before this attempt.
type Verdict struct {
	Status   int             `json:"status"`
	Body     json.RawMessage `json:"body"`
	Replayed bool            `json:"replayed,omitempty"`
	Seal     api.Seal        `json:"seal,omitempty"` // only a desk gets one
}

// Refusal is nil if the operation was accepted.
func (v Verdict) Refusal() *api.Problem {
	if v.Status != http.StatusConflict {
		return nil
	}
	var refusal api.Problem
	_ = json.Unmarshal(v.Body, &refusal) // Send has parsed it once already
	return &refusal
}

// Send makes one attempt. Only an answer that echoes the key is a verdict;
// after any error, the outcome is not known yet.
func (c *Client) Send(ctx context.Context, op Operation) (Verdict, error) {
	response, err := c.http.R().SetContext(ctx).SetBody([]byte(op.Body)).SetHeaders(op.headers()).Post(op.path())
	if err != nil {
		return Verdict{}, err
	}
	status := response.StatusCode()
	if status != http.StatusCreated && status != http.StatusOK {
		// A refusal is a verdict too. Any other problem leaves the outcome unknown.
		err := problemOf(response)
		problem, fromHQ := errors.AsType[*api.Problem](err)
		if !fromHQ || !problem.IsRefusal() {
			return Verdict{}, err
		}
	}
	var echo api.Verdict
	err = json.Unmarshal(response.Body(), &echo)
	if err != nil || echo.ID != op.Key {
		return Verdict{}, ErrNotHQ
	}
	header := response.Header()
	return Verdict{
		Status:   status,
		Body:     response.Body(),
		Replayed: header.Get(api.ReplayedHeader) == "true",
		Seal:     api.Seal(header.Get(api.SealHeader)),
	}, nil
}

// Do sends a request once, under a new key, and returns a refusal as an
// [*api.Problem]. To be able to try again, use [Prepare] and [Client.Send].
func Do[Request, Result any](ctx context.Context, c *Client, route api.Route[Request, Result], request Request) (result Result, err error) {
	op := Prepare(route, request)
	op.Staff = c.session.Sign(op.Digest())
	verdict, err := c.Send(ctx, op)
	if err != nil {
		return result, err
	}
	if refusal := verdict.Refusal(); refusal != nil {
		return result, refusal
	}
	if err := json.Unmarshal(verdict.Body, &result); err != nil {
		return result, fmt.Errorf("reading HQ's answer to %s: %w", op.Kind, err)
	}
	return result, nil
}
