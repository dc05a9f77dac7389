package hqtest

import (
	"fmt"
	"os"
	"sync"
	"testing"
)

// skipNotices is a set, so that a notice which many tests give is shown once.
var skipNotices sync.Map

// SkipAloud skips a test that this machine cannot run, and has [Main] show the notice at the end.
func SkipAloud(t testing.TB, notice string) {
	t.Helper()
	skipNotices.Store(notice, true)
	t.Skip(notice)
}

func announceSkips() {
	for notice := range skipNotices.Range {
		announce(fmt.Sprintln(notice))
	}
}

// announce goes around `go test ./...`, which hides what a passing package prints.
func announce(text string) {
	for _, path := range []string{fmt.Sprintf("/proc/%d/fd/2", os.Getppid()), "/dev/tty"} {
		seen, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err == nil {
			defer seen.Close()
			_, _ = seen.WriteString(text)
			return
		}
	}
	fmt.Print(text)
}
