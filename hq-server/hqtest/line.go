package hqtest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"

	"example.com/punchcard/hq-server/api"
)

// A Fault is what a bad line does in place of passing a request to HQ.
type Fault func(w http.ResponseWriter, r *http.Request, hq http.Handler)

// Cut drops the connection.
func Cut(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

// BlackHole never answers.
func BlackHole(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

// LoseReplies lets HQ commit, and then drops the connection.
func LoseReplies(w http.ResponseWriter, r *http.Request, hq http.Handler) {
	hq.ServeHTTP(httptest.NewRecorder(), r)
	Cut(w, r, hq)
}

// A Line is a real proxy on loopback in front of HQ.
type Line struct {
	// Operations counts the operations that have been sent down it.
	Operations atomic.Int64
	// Refills counts the lost verdicts that have been offered down it.
	Refills atomic.Int64

	chain *Chain
	url   string
	fault atomic.Pointer[Fault]
}

// Line makes a line that works.
func (c *Chain) Line() *Line {
	target, err := url.Parse(c.Credentials.URL)
	Check(c, err)
	hq := httputil.NewSingleHostReverseProxy(target)
	l := &Line{chain: c}
	hq.ErrorHandler = func(w http.ResponseWriter, r *http.Request, _ error) { Cut(w, r, hq) }
	l.Mend()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(api.KeyHeader) != "" && !strings.HasSuffix(r.URL.Path, api.Enrolments.Kind.Path()) {
			l.Operations.Add(1)
		}
		if r.URL.Path == api.Refills.Path {
			l.Refills.Add(1)
		}
		(*l.fault.Load())(w, r, hq)
	}))
	c.Cleanup(proxy.Close)
	l.url = proxy.URL
	return l
}

// Break gives the line a fault.
func (l *Line) Break(fault Fault) { l.fault.Store(&fault) }

// Mend makes the line work.
func (l *Line) Mend() {
	l.Break(func(w http.ResponseWriter, r *http.Request, hq http.Handler) { hq.ServeHTTP(w, r) })
}

// Code is an enrolment code that leads down the line.
func (l *Line) Code(branch api.BranchCode) string {
	credentials, err := api.ParseCode(l.chain.Code(branch))
	Check(l.chain, err)
	credentials.URL = l.url
	return string(credentials.Code())
}
