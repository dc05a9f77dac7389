package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	hq "example.com/punchcard/hq-server"
)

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

// stopLimit is the longest that HQ takes to stop. A commit can wait for ever, as when
// PostgreSQL's standby is gone. Nobody has had that commit's verdicts, so leaving loses nothing.
const stopLimit = 25 * time.Second

func exitIfStoppingHangs() {
	slog.Info("HQ is stopping")
	time.Sleep(stopLimit)
	slog.Error("stopped without waiting any longer for the database")
	os.Exit(1)
}

// tuneCollector sets Go's garbage collector for HQ, unless the environment has.
func tuneCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(400)         // a small chain's live heap is a few megabytes, so the default collects all the time
	debug.SetMemoryLimit(140 << 20) // but a large chain's heap must not grow to five times its size
}

func (c serveCommand) Run(ctx context.Context) error {
	slog.SetDefault(c.logger())
	cancelExit := context.AfterFunc(ctx, exitIfStoppingHangs)
	defer cancelExit()
	tuneCollector()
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
	stopJobs := background(ctx, ledger.RunJobs)
	defer stopJobs()
	schedule := hq.Schedule{Dir: cmp.Or(c.BackupDir, c.DB+".backups"), Every: c.BackupEvery, Keep: c.BackupKeep}
	stopBackups := background(ctx, func(ctx context.Context) { ledger.KeepBackups(ctx, schedule) })
	defer stopBackups()
	return listener.Serve(ctx)
}
