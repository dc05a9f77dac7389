package hqtest

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/punchcard/hq-server/api"
)

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal ends the test on a difference.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Fatalf("%s\n(-want +got):\n%s", callingLine(), difference)
	}
}

// callingLine is the source of the call of [Equal], which names what was compared.
func callingLine() string {
	_, file, number, _ := runtime.Caller(2)
	source, _ := os.ReadFile(file) // a test binary may run without its source, and then says less
	lines := strings.Split(string(source), "\n")
	if number > len(lines) {
		return ""
	}
	return strings.TrimSpace(lines[number-1])
}

// Problem ends the test unless HQ answered with the code.
func Problem(t testing.TB, err error, code api.Code) api.Problem {
	t.Helper()
	problem, is := errors.AsType[*api.Problem](err)
	if !is || problem.Code != code {
		t.Fatalf("got %#v, want %s", err, code)
	}
	return *problem
}

// Eventually waits for something that happens in the background. Its limit is
// only there to end a test that has failed.
func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened:", what)
		}
	}
}
