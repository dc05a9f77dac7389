package main

import (
	"context"
	"fmt"
	"runtime"
	"time"

	hq "example.com/punchcard/hq-server"
)

type operatorCommands struct {
	Backup  backupCommand  `cmd:"" group:"At HQ" help:"Write a checked copy of the ledger to a new file. HQ can go on serving."`
	Restore restoreCommand `cmd:"" group:"At HQ" help:"Make a database of a backup. The desks then refill what it lacks."`
	Move    moveCommand    `cmd:"" group:"At HQ" help:"Move a stopped chain from SQLite to PostgreSQL."`
}

type backupCommand struct {
	database
	output
	File string `arg:"" predictor:"file" help:"The file to make."`
}

func (c backupCommand) Run(ctx context.Context) error {
	contents, err := hq.Backup(ctx, c.DB, c.File)
	return c.sayCopied("Backed up", contents, err)
}

type restoreCommand struct {
	database
	output
	File    string `arg:"" predictor:"file" help:"A backup. It is only read."`
	Replace bool   `help:"If there is a SQLite database already, keep it under another name."`
}

func (c restoreCommand) Run(ctx context.Context) error {
	contents, err := hq.Restore(ctx, c.DB, c.File, c.Replace)
	return c.sayCopied("Restored", contents, err)
}

type moveCommand struct {
	database
	output
	To string `required:"" placeholder:"URL" help:"The postgres:// URL of an empty database."`
}

func (c moveCommand) Run(ctx context.Context) error {
	contents, err := hq.Move(ctx, c.DB, c.To)
	return c.sayCopied("Moved", contents, err)
}

func (o output) sayCopied(done string, contents hq.Contents, err error) error {
	if err != nil {
		return err
	}
	text := fmt.Sprintf("%s and checked %s: %d operations", done, cell(contents.Chain), contents.Operations)
	if contents.Last != 0 {
		text += ", the last at " + contents.Last.Time().Local().Format(time.DateTime+" MST")
	}
	if text += "."; contents.SetAside != "" {
		text += "\nThe old database is kept as " + contents.SetAside
	}
	if err := o.say(contents, "%s", text); err != nil || contents.Differences == 0 {
		return err
	}
	return fmt.Errorf("the copy was made, but its books have %d differences; `punchcard reconcile` lists them", contents.Differences)
}

type versionCommand struct{ output }

func (c versionCommand) Run() error {
	built := map[string]string{"version": string(version()), "go": runtime.Version(), "platform": runtime.GOOS + "/" + runtime.GOARCH}
	return c.say(built, "punchcard %s (%s, %s)", built["version"], built["go"], built["platform"])
}
