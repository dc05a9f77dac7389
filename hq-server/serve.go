package hq

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/running/access"
	"example.com/punchcard/hq-server/internal/running/recovery"
)

// Network says where and how HQ listens.
type Network struct {
	Listen            string
	PublicURL         string // what enrolment codes carry; the default follows from Listen
	CertFile, KeyFile string // the operator's certificate
	OwnTLS            bool   // serve HQ's own certificate even on loopback
	PlainHTTP         bool   // a proxy in front speaks TLS
}

// A Listener is HQ bound to its address.
type Listener struct {
	api.Address
	server   *http.Server
	listener net.Listener
}

// Listen binds HQ's address and records it for enrolment codes. Off loopback it
// speaks TLS unless plain HTTP is asked for.
func (h *HQ) Listen(ctx context.Context, network Network) (*Listener, error) {
	bound, err := new(net.ListenConfig).Listen(ctx, "tcp", network.Listen)
	if err != nil {
		return nil, err
	}
	l := &Listener{listener: bound, server: &http.Server{
		Handler:           h,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      10 * time.Minute, // a large ledger's reconciliation
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    16 << 10,
		// Scanners' failed handshakes would drown the log.
		ErrorLog: slog.NewLogLogger(h.log.Handler(), slog.LevelDebug),
	}}
	err = h.db.Write(ctx, func(tx *db.Tx) error {
		if err := l.secure(tx, network, bound.Addr().(*net.TCPAddr)); err != nil {
			return err
		}
		return access.Announce(tx, l.Address)
	})
	if err != nil {
		return nil, errors.Join(err, bound.Close())
	}
	if err := (recovery.Listener{Guard: h.guard, Log: h.log}).Start(ctx); err != nil {
		return nil, errors.Join(err, bound.Close())
	}
	return l, nil
}

// secure chooses the certificate, if any, and with it the address that desks are told.
func (l *Listener) secure(tx *db.Tx, network Network, bound *net.TCPAddr) (err error) {
	var certificate tls.Certificate
	switch {
	case network.CertFile != "":
		certificate, err = tls.LoadX509KeyPair(network.CertFile, network.KeyFile)
	case network.OwnTLS || (!bound.IP.IsLoopback() && !network.PlainHTTP):
		certificate, err = access.Certificate(tx)
		if err == nil {
			l.Pin = api.PinOf(certificate.Leaf)
		}
	}
	if err != nil {
		return fmt.Errorf("reading the certificate: %w", err)
	}
	scheme := "http"
	if certificate.Leaf != nil {
		scheme = "https"
		l.server.TLSConfig = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	if network.PublicURL == "" {
		l.URL = scheme + "://" + reachable(bound, certificate, l.Pin)
		return nil
	}
	l.URL = strings.TrimRight(network.PublicURL, "/")
	public, err := url.Parse(l.URL)
	if err != nil || public.Host == "" || (public.Scheme != "https" && public.Scheme != scheme) {
		return fmt.Errorf("the public URL must look like https://hq.example.com:8420, not %q", network.PublicURL)
	}
	return nil
}

// reachable guesses the host and port that another machine should use.
func reachable(bound *net.TCPAddr, certificate tls.Certificate, pin api.CertificatePin) string {
	port := fmt.Sprint(bound.Port)
	if pin == "" && certificate.Leaf != nil && len(certificate.Leaf.DNSNames) > 0 {
		return net.JoinHostPort(certificate.Leaf.DNSNames[0], port)
	}
	if !bound.IP.IsUnspecified() {
		return bound.String()
	}
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if local, is := address.(*net.IPNet); is && local.IP.IsGlobalUnicast() && local.IP.To4() != nil {
			return net.JoinHostPort(local.IP.String(), port)
		}
	}
	return net.JoinHostPort("127.0.0.1", port)
}

// graceFor is how long the requests in hand have to finish when HQ stops.
const graceFor = 10 * time.Second

// Serve answers until ctx ends, then gives the requests in hand time to finish.
func (l *Listener) Serve(ctx context.Context) error {
	l.dropSilentAtShutdown()
	failed := make(chan error, 1)
	go func() {
		if l.server.TLSConfig != nil {
			failed <- l.server.ServeTLS(l.listener, "", "")
		} else {
			failed <- l.server.Serve(l.listener)
		}
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, stop := context.WithTimeout(context.WithoutCancel(ctx), graceFor)
	defer stop()
	if l.server.Shutdown(grace) != nil {
		return l.server.Close()
	}
	return nil
}

// dropSilentAtShutdown closes connections that have never asked anything. Clients
// open such spares, and net/http would wait 5 seconds for each.
func (l *Listener) dropSilentAtShutdown() {
	var silent sync.Map
	l.server.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateNew {
			silent.Store(conn, conn)
		} else {
			silent.Delete(conn)
		}
	}
	l.server.RegisterOnShutdown(func() {
		for conn := range silent.Range {
			_ = conn.(net.Conn).Close()
		}
	})
}
