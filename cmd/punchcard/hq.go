package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
)

type database struct {
	DB string `name:"db" default:"punchcard.db" predictor:"file" placeholder:"DB" help:"A SQLite file's path or a postgres:// URL (default: punchcard.db)."`
}

type initCommand struct {
	database
	output
	Name     api.Name         `required:"" help:"The chain's name."`
	Timezone string           `required:"" placeholder:"Asia/Shanghai" help:"The time zone of the business day, for all branches."`
	Cutoff   string           `default:"04:00" help:"When the business day begins."`
	Currency string           `required:"" placeholder:"CNY" help:"The currency's ISO 4217 code."`
	Branch   []api.BranchCode `help:"Open these branches too, each named by its code."`
}

func (c initCommand) Run(ctx context.Context) error {
	token, err := hq.Init(ctx, c.DB, api.Chain{Name: c.Name, Timezone: c.Timezone, Cutoff: c.Cutoff, Currency: strings.ToUpper(c.Currency)})
	if err != nil {
		return err
	}
	err = c.say(map[string]api.Secret{"token": token}, "The owner's token may do everything, and is shown only now:\n\n%s", token)
	if err != nil || len(c.Branch) == 0 {
		return err
	}
	ledger, err := hq.Open(ctx, c.DB, hq.Options{})
	if err != nil {
		return err
	}
	defer ledger.Close()
	operator := client.Through(ledger, api.Credentials{})
	for _, code := range c.Branch {
		if _, err := client.Do(ctx, operator, api.Branches, api.Branch{Code: code, Name: api.Name(code)}); err != nil {
			return err
		}
	}
	return nil
}

// Validate runs before anything is made.
func (c initCommand) Validate() error {
	for i, code := range c.Branch {
		if !code.Valid() || slices.Contains(c.Branch[:i], code) {
			return fmt.Errorf("--branch %q: give each branch once, as a short code without spaces", code)
		}
	}
	return nil
}

type serveCommand struct {
	database
	Listen    string `default:"127.0.0.1:8420" help:"The address to listen on. Use :8420 to let other machines in; HQ then speaks TLS."`
	PublicURL string `name:"public-url" placeholder:"URL" help:"The address that desks should use, if it is not this machine's own."`
	TLSCert   string `name:"tls-cert" type:"existingfile" and:"certificate" xor:"tls" placeholder:"FILE" help:"Your certificate, in place of HQ's own."`
	TLSKey    string `name:"tls-key" type:"existingfile" and:"certificate" placeholder:"FILE" help:"Your certificate's key."`
	TLS       bool   `name:"tls" xor:"tls" help:"Speak TLS with HQ's own certificate even on loopback, as behind a tunnel."`
	PlainHTTP bool   `name:"plain-http" xor:"tls" help:"Speak plain HTTP off loopback, because a proxy in front speaks TLS."`

	PrivateWebhooks bool `help:"Let webhooks go to loopback and private addresses."`

	BackupEvery time.Duration `default:"6h" help:"How often to back up a SQLite database. 0 turns that off."`
	BackupKeep  int           `default:"28" help:"How many of those backups to keep."`
	BackupDir   string        `predictor:"file" placeholder:"DIR" help:"Where they go, best on another disk. The default is the database's path and .backups."`

	LogLevel  slog.Level `default:"info" placeholder:"LEVEL" help:"debug, info (the default), warn or error. debug logs every verdict."`
	LogFormat string     `default:"text" enum:"text,json" help:"text or json."`
}

// Validate runs before the database is opened.
func (c serveCommand) Validate() error {
	if c.BackupKeep < 1 || (c.BackupEvery != 0 && c.BackupEvery < time.Second) {
		return errors.New("--backup-keep must be at least 1, and --backup-every 0 or at least 1s")
	}
	return nil
}

func (c serveCommand) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: c.LogLevel}
	if c.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}

// stopLimit ends a shutdown that waits for a commit, as when the standby is gone.
// Nobody has had that commit's verdicts, so leaving loses nothing.
const stopLimit = 25 * time.Second

func (c serveCommand) Run(ctx context.Context) error {
	slog.SetDefault(c.logger())
	defer context.AfterFunc(ctx, func() {
		slog.Info("HQ is stopping")
		time.Sleep(stopLimit)
		slog.Error("stopped without waiting any longer for the database")
		os.Exit(1)
	})()
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)         // a small chain's live heap is a few megabytes, so the default collects all the time
		debug.SetMemoryLimit(140 << 20) // and a large one's must not grow fivefold
	}
	ledger, err := hq.Open(ctx, c.DB, hq.Options{PrivateWebhooks: c.PrivateWebhooks})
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
	slog.Info("HQ is serving", "url", listener.URL, "pin", listener.Pin, "version", version())
	defer background(ctx, ledger.RunJobs)()
	schedule := hq.Schedule{Dir: cmp.Or(c.BackupDir, c.DB+".backups"), Every: c.BackupEvery, Keep: c.BackupKeep}
	defer background(ctx, func(ctx context.Context) { ledger.KeepBackups(ctx, schedule) })()
	return listener.Serve(ctx)
}
