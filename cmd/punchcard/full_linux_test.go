package main

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

// leaveRoom limits a process's file size, which fails writes as a full disk does, and needs no mount.
func leaveRoom(t *testing.T, pid int, bytes uint64) {
	Check(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
}

func TestAFullDiskGivesNoVerdictUntilThereIsRoom(t *testing.T) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	c.Member("1", "ten")
	s := newMachine(t).startHQ(freePort(t), "--db", c.Database, "--backup-every", "0")
	owner := s.client(c)
	swipe := client.Prepare(api.Redemptions, Swipe("1", ""))
	log, err := os.Stat(c.Database + "-wal")
	Check(t, err)
	leaveRoom(t, s.Process.Pid, uint64(log.Size())+6000) // the commit is torn part of the way through
	_, err = owner.Send(t.Context(), swipe)
	Problem(t, err, api.Unavailable)
	Equal(t, c.Left("1"), 10)
	Eventually(t, "HQ is not ready", func() bool { return s.status(t, "/readyz") == http.StatusServiceUnavailable })
	Equal(t, strings.Contains(s.log(), `msg="no verdict" id=`+string(swipe.Key)), true)

	leaveRoom(t, s.Process.Pid, unix.RLIM_INFINITY)
	verdict, err := owner.Send(t.Context(), swipe)
	Check(t, err)
	Equal(t, verdict.Status, http.StatusCreated)
	Equal(t, verdict.Replayed, false)
	Equal(t, c.Left("1"), 9)
	Eventually(t, "HQ is ready", func() bool { return s.status(t, "/readyz") == http.StatusOK })
}

func TestWhatCannotBeSavedIsNotSent(t *testing.T) {
	t.Parallel()
	desk, _ := followTheManual(t, newMachine(t), newMachine(t), freePort(t))
	redeem := func() {
		desk.send("0012345\r")
		desk.see("Redeem Facial", "10/10")
		desk.confirm()
	}
	leaveRoom(t, desk.pid, 0)
	redeem()
	desk.see("NOT SAVED")
	time.Sleep(time.Second) // bad news takes longer to read
	desk.confirm()
	desk.see("Swipe a card")

	leaveRoom(t, desk.pid, unix.RLIM_INFINITY)
	redeem()
	desk.see("9 left")
}
