package hqtest

import (
	"errors"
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
		t.Fatalf("(-want +got):\n%s", difference)
	}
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
