package client

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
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

// maxAnswer is the size in bytes of the largest answer that a client will read.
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
			InsecureSkipVerify: true, // VerifyConnection checks the pin, in place of a certificate authority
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
	noRedirects := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{http: resty.NewWithClient(&http.Client{Transport: transport, CheckRedirect: noRedirects}).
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
func (c *Client) As(session api.Session) *Client { return &Client{http: c.http, session: session} }
