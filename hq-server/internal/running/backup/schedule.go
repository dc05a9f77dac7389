package backup

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A Schedule says how often a ledger is backed up, and how many backups stay.
type Schedule struct {
	Dir   string
	Every time.Duration
	Keep  int
}

const (
	nameLayout = "backup-" + stampLayout + ".db"
	retryAfter = time.Hour
)

// Run keeps to the schedule until ctx ends. The folder's names are its only
// memory, so restarts neither skip a backup nor add one.
func (s Schedule) Run(ctx context.Context, database string, log *slog.Logger) {
	for {
		wait := time.Until(s.Latest().Add(s.Every))
		if wait <= 0 {
			wait = s.Every
			file, err := s.backUp(ctx, database)
			switch {
			case err == nil:
				log.Info("backed up", "file", file)
			case ctx.Err() == nil:
				log.Error("the backup failed", "error", err)
				wait = min(wait, retryAfter)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

// Latest is when the newest backup was begun, or zero.
func (s Schedule) Latest() time.Time {
	made := s.made()
	if len(made) == 0 {
		return time.Time{}
	}
	return made[len(made)-1]
}

// made lists the backups, oldest first. One from the future was made under a
// wrong clock, and must not put off the next.
func (s Schedule) made() (made []time.Time) {
	files, _ := os.ReadDir(s.Dir) // making the next backup will say what is wrong
	for _, file := range files {
		at, err := time.Parse(nameLayout, file.Name())
		if err == nil && at.Before(time.Now()) {
			made = append(made, at)
		}
	}
	return made
}

func (s Schedule) pathOf(made time.Time) string {
	return filepath.Join(s.Dir, made.UTC().Format(nameLayout))
}

func (s Schedule) backUp(ctx context.Context, database string) (file string, err error) {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return "", err
	}
	s.dropAbandonedDrafts()
	file = s.pathOf(time.Now())
	contents, err := Make(ctx, database, file)
	if err != nil {
		return "", err
	}
	if contents.Differences > 0 {
		return "", fmt.Errorf("the books in %s do not agree, so all older backups are kept; run `punchcard reconcile`", file)
	}
	return file, s.dropOldBackups()
}

// dropOldBackups removes all but the newest. One that cannot be removed does not stop the others.
func (s Schedule) dropOldBackups() error {
	made := s.made()
	var failures []error
	for _, old := range made[:max(len(made)-s.Keep, 0)] {
		if err := os.Remove(s.pathOf(old)); err != nil {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

// dropAbandonedDrafts clears up after a process that was killed while it backed up.
func (s Schedule) dropAbandonedDrafts() {
	files, _ := os.ReadDir(s.Dir) // making the backup will say what is wrong
	for _, file := range files {
		name, _, isDraft := strings.Cut(file.Name(), draftMark)
		begun, err := time.Parse(nameLayout, name)
		if isDraft && err == nil && time.Since(begun) > time.Hour {
			_ = os.Remove(filepath.Join(s.Dir, file.Name())) // the next backup tries again
		}
	}
}
