package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"time"

	"github.com/alecthomas/kong"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
)

// connection is how an owner's command reaches the ledger. Given no --hq it
// opens the database itself and needs no token, which is also how a lost token
// or PIN is reset.
type connection struct {
	database
	output
	HQ      string             `name:"hq" placeholder:"URL" help:"Use a running HQ instead of the database."`
	Token   api.Secret         `help:"The token for --hq. PUNCHCARD_TOKEN keeps it out of the shell's history."`
	CertPin api.CertificatePin `name:"cert-pin" help:"The pin that HQ logs when it serves its own certificate."`
}

// An owner is a command's connection, open.
type owner struct {
	output
	ctx       context.Context
	hq        *client.Client
	catalogue api.Catalogue
}

func (c *connection) open(ctx context.Context, closers *[]func()) (*owner, error) {
	ctx, stop := context.WithTimeout(ctx, 10*time.Minute)
	*closers = append(*closers, stop)
	o := &owner{output: c.output, ctx: ctx}
	switch {
	case c.HQ != "" && c.Token == "":
		return nil, errors.New("--hq needs --token")
	case c.HQ != "":
		o.hq = client.New(api.Credentials{Address: api.Address{URL: c.HQ, Pin: c.CertPin}, Token: c.Token})
	default:
		ledger, err := hq.Open(ctx, c.DB, hq.Options{})
		if err != nil {
			return nil, err
		}
		*closers = append(*closers, ledger.Close)
		o.hq = client.Through(ledger, api.Credentials{})
	}
	var err error
	o.catalogue, err = client.Ask(ctx, o.hq, api.GetCatalogue, api.Nothing{})
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		err = fmt.Errorf("%w\nIf HQ serves its own certificate, give --cert-pin with the pin that `serve` logs", err)
	}
	return o, err
}

// AfterApply opens the connection for the command that was chosen.
func (c *connection) AfterApply(parsed *kong.Context, ctx context.Context, closers *[]func()) error {
	return parsed.BindSingletonProvider(func() (*owner, error) { return c.open(ctx, closers) })
}

// save makes an operation, and says so.
func save[Request any](o *owner, route api.Route[Request, api.Saved], request Request) error {
	if _, err := client.Do(o.ctx, o.hq, route, request); err != nil {
		return err
	}
	return o.say(request, "Saved.")
}

// one finds the thing to edit.
func one[Thing any, Code ~string](things []Thing, code Code, codeOf func(Thing) Code) (thing Thing, err error) {
	for _, thing := range things {
		if codeOf(thing) == code {
			return thing, nil
		}
	}
	return thing, fmt.Errorf("there is no %q; `list` shows the codes", code)
}
