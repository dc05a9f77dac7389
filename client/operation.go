package client

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"example.com/punchcard/hq-server/api"
)

// An Operation is a request, to the byte, under its key. It can be stored, and
// sent any number of times.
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
// can set a Key of its own that follows from the order.
func Prepare[Request, Result any](route api.Route[Request, Result], request Request) Operation {
	body, _ := json.Marshal(request) // the api types always marshal
	return Operation{Key: NewKey(), Kind: route.Kind, Body: string(body)}
}

// Digest is what staff sign, and what a manager approves.
func (op Operation) Digest() api.Digest { return api.DigestOf(op.Kind, op.Key, []byte(op.Body)) }

// path fills in the id of a route that has one, such as a hold's capture.
func (op Operation) path() string {
	before, after, hasID := strings.Cut(op.Kind.Path(), "{id}")
	var request struct{ ID string }
	if hasID {
		_ = json.Unmarshal([]byte(op.Body), &request) // without one, HQ finds no such route
	}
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

// A Verdict is HQ's stored answer to an operation. Its Body is the route's result
// with status 201, or 200 for an order that was charged already, and a refusal
// with 409. Replayed says that the key had its verdict before this attempt.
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
	if status := response.StatusCode(); status != http.StatusCreated && status != http.StatusOK {
		err := problemOf(response)
		if problem, is := errors.AsType[*api.Problem](err); !is || !problem.IsRefusal() {
			return Verdict{}, err
		}
	}
	var echo api.Verdict
	if json.Unmarshal(response.Body(), &echo) != nil || echo.ID != op.Key {
		return Verdict{}, ErrNotHQ
	}
	header := response.Header()
	return Verdict{
		response.StatusCode(),
		response.Body(),
		header.Get(api.ReplayedHeader) == "true",
		api.Seal(header.Get(api.SealHeader)),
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
	err = json.Unmarshal(verdict.Body, &result)
	return result, err
}
