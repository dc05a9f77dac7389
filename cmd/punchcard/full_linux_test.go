package main

import (
	"testing"

	"golang.org/x/sys/unix"

	. "example.com/punchcard/hq-server/hqtest"
)

func TestWhatCannotBeSavedIsNotSent(t *testing.T) {
	t.Parallel()
	port, err := FreePort()
	Check(t, err)
	desk, _ := followTheManual(t, newMachine(t), newMachine(t), port)
	// A file size limit fails writes as a full disk does, and needs no mount.
	limit := func(bytes uint64) {
		Check(t, unix.Prlimit(desk.pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	for _, step := range []struct {
		room    uint64
		outcome string
	}{{0, "NOT SAVED"}, {unix.RLIM_INFINITY, "9 left"}} {
		limit(step.room)
		desk.send("0012345\r")
		desk.see("Redeem Facial", "10/10")
		desk.send("\r")
		desk.see(step.outcome)
	}
}
