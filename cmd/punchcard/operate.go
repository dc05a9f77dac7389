package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
)

type operatorCommands struct {
	Backup   backupCommand   `cmd:"" group:"At HQ" help:"Write a checked copy of the ledger to a new file. HQ can go on serving."`
	Restore  restoreCommand  `cmd:"" group:"At HQ" help:"Make a database of a backup. The desks then refill what it lacks."`
	Recovery recoveryCommand `cmd:"" group:"At HQ" help:"After a restore, see what HQ waits for, and end those waits."`
	Move     moveCommand     `cmd:"" group:"At HQ" help:"Move a stopped chain from SQLite to PostgreSQL."`
}

type backupCommand struct {
	database
	output
	File string `arg:"" predictor:"file" help:"The file to make."`
}

func (c backupCommand) Run(ctx context.Context) error {
	contents, err := hq.Backup(ctx, c.DB, c.File)
	if err != nil {
		return err
	}
	return c.sayCopied("Backed up", contents)
}

type restoreCommand struct {
	database
	output
	File    string `arg:"" predictor:"file" help:"A backup. It is only read."`
	Replace bool   `help:"If there is a SQLite database already, keep it under another name."`
}

func (c restoreCommand) Run(ctx context.Context) error {
	contents, err := hq.Restore(ctx, c.DB, c.File, c.Replace)
	if err != nil {
		return err
	}
	return c.sayCopied("Restored", contents)
}

type moveCommand struct {
	database
	output
	To string `required:"" placeholder:"URL" help:"The postgres:// URL of an empty database."`
}

func (c moveCommand) Run(ctx context.Context) error {
	contents, err := hq.Move(ctx, c.DB, c.To)
	if err != nil {
		return err
	}
	return c.sayCopied("Moved", contents)
}

// sayCopied describes a copy of the ledger. It is an error if the copy's books do not agree.
func (o output) sayCopied(done string, contents hq.Contents) error {
	text := fmt.Sprintf("%s and checked %s: %d operations", done, cell(contents.Chain), contents.Operations)
	if contents.Last != 0 {
		text += ", the last at " + localTime(contents.Last)
	}
	text += "."
	if contents.SetAside != "" {
		text += "\nThe old database is kept as " + contents.SetAside
	}
	if contents.Restored != nil {
		text += "\n\n" + describeRestore(*contents.Restored)
	}
	if err := o.say(contents, "%s", text); err != nil {
		return err
	}
	if contents.Differences != 0 {
		return fmt.Errorf("the copy was made, but its books have %d differences; `punchcard reconcile` lists them", contents.Differences)
	}
	return nil
}

func localTime(at api.Instant) string { return at.Time().Local().Format(time.DateTime + " MST") }

const lostInARestore = `These do not come back by themselves, if they were done after the backup:
  - integrations' operations and imports: have those that were accepted sent again under their keys
  - changes to the catalogue, settings and webhooks, and new staff and tokens: make them again
  - members' PINs that were set or changed: the wallet has its old PIN, or none, until one is set again`

// describeRestore says what will happen, and what the restore cannot bring back.
func describeRestore(restored hq.Restored) string {
	var paragraphs []string
	if restored.OtherChain {
		paragraphs = append(
			paragraphs,
			"WARNING: the old database was of ANOTHER CHAIN than this backup, and its desks will not work with this one.",
		)
	}
	paragraphs = append(paragraphs, lostInARestore)
	if carried := restored.Carried; carried != nil {
		paragraphs = append(paragraphs, fmt.Sprintf(
			"Revocations and other changes to access were read from the old database. Tokens and desks changed: %d. Staff changed: %d.",
			len(carried.Tokens), len(carried.Staff)))
	} else {
		paragraphs = append(
			paragraphs,
			"Revocations, and changes to staff and their PINs, come back with the first desk that heard of them.\n"+
				"Once the desks have reported, check `punchcard staff list`, `desks list` and `token list`.",
		)
	}
	if !restored.Recovery.Done() {
		paragraphs = append(paragraphs, describeRecovery(restored.Recovery), "`punchcard recovery` shows how far it has got.")
	}
	return strings.Join(paragraphs, "\n\n")
}
