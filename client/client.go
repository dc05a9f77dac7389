package client

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/go-resty/resty/v2"

	"example.com/punchcard/hq-server/api"
)

var (
	// ErrNotHQ means that something answered, but not as HQ does: a Wi-Fi
	// login page, a proxy's error or a redirect.
	ErrNotHQ = errors.New("the answer did not come from HQ")
	// ErrWrongCertificate means that the server is not the HQ that was pinned.
	ErrWrongCertificate = errors.New("the server's certificate does not match HQ's pin")
)

const maxAnswer = 64 << 20

// A Client calls one HQ with one token. It is safe for concurrent use. Calls
// last as long as their context allows.
type Client struct {
	http    *resty.Client
	session api.Session
}

// New returns a client that reaches HQ over the network. If HQ serves its own
// certificate, the address needs the pin that `punchcard serve` logs.
func New(hq api.Credentials) *Client { return Through(Transport(hq.Address), hq) }

// Transport connects to HQ, and to no server that lacks its pinned key.
func Transport(hq api.Address) http.RoundTripper {
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		IdleConnTimeout:     time.Minute,
		MaxIdleConnsPerHost: 64,
		// HTTP/2 stays off: all calls would share one connection, and wait on it when it dies.
	}
	if hq.Pin != "" {
		transport.TLSClientConfig = &tls.Config{
			InsecureSkipVerify: true, // the pin takes the place of an authority
			VerifyConnection: func(server tls.ConnectionState) error {
				if api.PinOf(server.PeerCertificates[0]) != hq.Pin {
					return ErrWrongCertificate
				}
				return nil
			},
		}
	}
	return transport
}

// Through returns a client that uses the given transport. To keep the pin, wrap
// what [Transport] returns.
func Through(transport http.RoundTripper, hq api.Credentials) *Client {
	// A redirect would turn a POST into a GET, and take the token with it.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{http: resty.NewWithClient(&http.Client{Transport: transport, CheckRedirect: stay}).
		SetBaseURL(hq.URL).
		SetAuthToken(string(hq.Token)).
		SetHeader("Content-Type", "application/json").
		SetResponseBodyLimit(maxAnswer).
		SetLogger(silent{})}
}

// silent keeps resty from writing over the desk's screen.
type silent struct{}

func (silent) Errorf(string, ...any) {}
func (silent) Warnf(string, ...any)  {}
func (silent) Debugf(string, ...any) {}

// As returns a client whose calls are signed by someone at a desk. An
// integration has no use for it.
func (c *Client) As(session api.Session) *Client { return &Client{c.http, session} }

// Ask makes a call that is not an operation. HQ's own errors are [*api.Problem].
func Ask[Request, Result any](ctx context.Context, c *Client, call api.Call[Request, Result], request Request) (result Result, err error) {
	r := c.http.R().SetContext(ctx).SetHeader(api.StaffHeader, string(c.session.Sign(api.Reading)))
	if call.Method == http.MethodPost {
		r.SetBody(request)
	} else if err := inURL(r, call.Path, request); err != nil {
		return result, err
	}
	response, err := r.Execute(call.Method, call.Path)
	if err != nil {
		return result, err
	}
	if response.StatusCode() != http.StatusOK {
		return result, problemOf(response)
	}
	if response.Header().Get("Content-Type") != "application/json" || json.Unmarshal(response.Body(), &result) != nil {
		return result, ErrNotHQ
	}
	return result, nil
}

// inURL puts a request's fields, which are all text, in the path or the query.
func inURL[Request any](r *resty.Request, path string, request Request) error {
	encoded, err := json.Marshal(request)
	if err != nil {
		return err
	}
	var fields map[string]string
	err = json.Unmarshal(encoded, &fields)
	for name, value := range fields {
		if strings.Contains(path, "{"+name+"}") {
			r.SetPathParam(name, value)
		} else {
			r.SetQueryParam(name, value)
		}
	}
	return err
}

func problemOf(response *resty.Response) error {
	var problem api.Problem
	if response.Header().Get("Content-Type") != api.ProblemType || json.Unmarshal(response.Body(), &problem) != nil ||
		problem.Code == "" || problem.Status != response.StatusCode() {
		return fmt.Errorf("%w (%s)", ErrNotHQ, response.Status())
	}
	return &problem
}
