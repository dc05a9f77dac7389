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

type database struct {
	DB string `name:"db" default:"punchcard.db" predictor:"file" placeholder:"DB" help:"A SQLite file's path or a postgres:// URL (default: punchcard.db)."`
}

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

// open connects, and reads the catalogue. What must be closed afterwards is added to closers.
func (c *connection) open(ctx context.Context, closers *[]func()) (*owner, error) {
	ctx, stop := context.WithTimeout(ctx, 10*time.Minute)
	*closers = append(*closers, stop)
	hqClient, err := c.connect(ctx, closers)
	if err != nil {
		return nil, err
	}
	catalogue, err := client.Ask(ctx, hqClient, api.GetCatalogue, api.Nothing{})
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, fmt.Errorf("%w\nIf HQ serves its own certificate, give --cert-pin with the pin that `serve` logs", err)
	}
	if err != nil {
		return nil, err
	}
	return &owner{output: c.output, ctx: ctx, hq: hqClient, catalogue: catalogue}, nil
}

// connect makes a client of a running HQ, or else of one that it opens in this process.
func (c *connection) connect(ctx context.Context, closers *[]func()) (*client.Client, error) {
	if c.HQ != "" {
		if c.Token == "" {
			return nil, errors.New("--hq needs --token")
		}
		return client.New(api.Credentials{Address: api.Address{URL: c.HQ, Pin: c.CertPin}, Token: c.Token}), nil
	}
	ledger, err := hq.Open(ctx, c.DB, hq.Options{})
	if err != nil {
		return nil, err
	}
	*closers = append(*closers, ledger.Close)
	return client.Through(ledger, api.Credentials{}), nil
}

// AfterApply opens the connection for the command that was chosen.
func (c *connection) AfterApply(parsed *kong.Context, ctx context.Context, closers *[]func()) error {
	return parsed.BindSingletonProvider(func() (*owner, error) { return c.open(ctx, closers) })
}
