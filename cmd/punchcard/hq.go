package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"strings"

	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
)

type database struct {
	DB string `name:"db" default:"punchcard.db" placeholder:"DB" help:"A SQLite file's path or a postgres:// URL (default: punchcard.db)."`
}

type initCommand struct {
	database
	output
	Name     api.Name `required:"" help:"The chain's name."`
	Timezone string   `required:"" placeholder:"Asia/Shanghai" help:"The time zone of the business day, for all branches."`
	Cutoff   string   `default:"04:00" help:"When the business day begins."`
	Currency string   `required:"" placeholder:"CNY" help:"The currency's ISO 4217 code."`
}

func (c initCommand) Run(ctx context.Context) error {
	token, err := hq.Init(ctx, c.DB, api.Chain{Name: c.Name, Timezone: c.Timezone, Cutoff: c.Cutoff, Currency: strings.ToUpper(c.Currency)})
	if err != nil {
		return err
	}
	return c.say(map[string]api.Secret{"token": token},
		"The owner's token may do everything, and is shown only now:\n\n    %s\n\nNext: punchcard serve", token)
}

type serveCommand struct {
	database
	Listen    string `default:"127.0.0.1:8420" help:"The address to listen on. Use :8420 to let other machines in; HQ then speaks TLS."`
	PublicURL string `name:"public-url" placeholder:"URL" help:"The address that desks should use, if it is not this machine's own."`
	TLSCert   string `name:"tls-cert" type:"existingfile" and:"certificate" xor:"tls" placeholder:"FILE" help:"Your certificate, in place of HQ's own."`
	TLSKey    string `name:"tls-key" type:"existingfile" and:"certificate" placeholder:"FILE" help:"Your certificate's key."`
	TLS       bool   `name:"tls" xor:"tls" help:"Speak TLS with HQ's own certificate even on loopback, as behind a tunnel."`
	PlainHTTP bool   `name:"plain-http" xor:"tls" help:"Speak plain HTTP off loopback, because a proxy in front speaks TLS."`
}

func (c serveCommand) Run(ctx context.Context) error {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400) // the live heap is a few megabytes, so the default collects all the time
	}
	ledger, err := hq.Open(ctx, c.DB, hq.Options{})
	if err != nil {
		return err
	}
	defer ledger.Close()
	listener, err := ledger.Listen(ctx, hq.Network{
		Listen: c.Listen, PublicURL: c.PublicURL, CertFile: c.TLSCert, KeyFile: c.TLSKey, OwnTLS: c.TLS, PlainHTTP: c.PlainHTTP,
	})
	if err != nil {
		return fmt.Errorf("cannot serve on %s: %w", c.Listen, err)
	}
	slog.Info("HQ is serving", "url", listener.URL, "pin", listener.Pin)
	return listener.Serve(ctx)
}
