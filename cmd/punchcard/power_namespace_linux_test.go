package main

import (
	"flag"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"

	. "example.com/punchcard/hq-server/hqtest"
)

var cutThePower = flag.Bool("power", false, "run the power-cut tests, which need root and loop devices")

// With this variable set, the test binary is already in namespaces of its own.
const inNamespaces = "PUNCHCARD_TEST_IN_NAMESPACES"

// withDisk runs a power-cut test in a second process, which has its own mounts and process ids.
// A test that times out or is killed runs no clean-up. But when that process ends, for whatever
// reason, the kernel kills the servers that it started, unmounts its disk and frees the loop device.
func withDisk(t *testing.T, test func(*disk)) {
	if os.Getenv(inNamespaces) != "" {
		test(newDisk(t))
		return
	}
	if !*cutThePower {
		t.Skip("it mounts a disk and takes several seconds; give -power")
	}
	if os.Geteuid() != 0 {
		SkipAloud(t, "The power-cut tests were skipped for want of root.")
	}
	output := rerunInNamespaces(t)
	if strings.Contains(output, "--- SKIP: "+t.Name()) {
		SkipAloud(t, "A power-cut test was skipped:\n"+output)
	}
	if !strings.Contains(output, "--- PASS: "+t.Name()) {
		t.Fatalf("the second process did not run the test:\n%s", output)
	}
	t.Log(output)
}

// rerunInNamespaces returns what the test printed, unless it failed.
func rerunInNamespaces(t *testing.T) string {
	self, err := os.Executable()
	Check(t, err)
	output := &transcript{}
	command := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$", "-test.v", "-test.timeout=3m")
	command.Env = append(os.Environ(), inNamespaces+"=1", "TMPDIR="+folderOpenToAll(t))
	command.Stdout = output
	command.Stderr = output
	command.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:   syscall.CLONE_NEWPID | syscall.CLONE_NEWIPC, // a killed PostgreSQL leaves shared memory behind
		Unshareflags: syscall.CLONE_NEWNS,
		Pdeathsig:    syscall.SIGKILL,
	}

	// The kernel sends Pdeathsig when the thread that started the process ends, so that thread must be kept.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := command.Start(); err != nil {
		SkipAloud(t, "The power-cut tests were skipped for want of the right to mount: "+err.Error())
	}
	if err := command.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return output.String()
}

// folderOpenToAll is for PostgreSQL, which runs as another user and could not enter the test's own folder.
func folderOpenToAll(t *testing.T) string {
	folder, err := os.MkdirTemp("", "punchcard-power")
	Check(t, err)
	t.Cleanup(func() { Check(t, os.RemoveAll(folder)) })
	Check(t, os.Chmod(folder, 0o755))
	return folder
}
