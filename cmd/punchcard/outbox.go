package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"example.com/punchcard/outbox"
)

type outboxCommand struct {
	folder
	output
	All bool `help:"Also list what has been decided."`
}

func (c outboxCommand) Run() error {
	if _, err := os.Stat(filepath.Join(c.path(), outbox.File)); err != nil {
		return fmt.Errorf("there is no outbox in %s", c.path())
	}
	box, err := outbox.Open(c.path(), outbox.Options{})
	if err != nil {
		return err
	}
	defer box.Close()
	if damaged := box.Status().Damaged; damaged != "" {
		fmt.Fprintln(os.Stderr, "The outbox was damaged. This is what could be read from", damaged)
	}
	var entries []*outbox.Entry
	for _, entry := range box.Entries() {
		if c.All || entry.State == outbox.Queued || entry.Review == outbox.ReviewPending {
			entries = append(entries, entry)
		}
	}
	return list(c.output, entries, "AT\tSTATE\tKEY\tKIND\tREQUEST", func(e *outbox.Entry) []any {
		return []any{e.At.Time().Local().Format(time.DateTime), e.State, e.Key, e.Kind, e.Body}
	})
}
