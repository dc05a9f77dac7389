package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	. "example.com/punchcard/hq-server/hqtest"
)

const (
	diskBytes = 1 << 30 // the file is sparse, so it takes only what is written

	// These are EXT4_IOC_SHUTDOWN and EXT4_GOING_FLAGS_NOLOGFLUSH in the kernel's ext4.h.
	ext4Shutdown   = 0x8004587D
	ext4NoLogFlush = 2

	unsyncedText = "This was written and never synced."
)

// A disk is an ext4 file system in a file, whose power can be cut.
//
// Syncing any file on ext4 commits the whole journal, with every new name in it.
// So a cut shows a file that was not synced, but seldom a folder that was not.
type disk struct {
	*testing.T
	image string
	dir   string // where it is mounted
	cuts  int
}

// newDisk is for [withDisk] alone, whose namespace is what unmounts the disk in the end.
func newDisk(t *testing.T) *disk {
	t.Helper()
	if _, err := exec.LookPath("mkfs.ext4"); err != nil {
		t.Skip("mkfs.ext4 is not installed")
	}
	d := &disk{
		T:     t,
		image: filepath.Join(os.TempDir(), "ext4.img"),
		dir:   filepath.Join(os.TempDir(), "disk"),
	}
	Check(t, os.WriteFile(d.image, nil, 0o600))
	Check(t, os.Truncate(d.image, diskBytes))
	Check(t, d.runTool("mkfs.ext4", "-q", d.image))
	Check(t, os.Mkdir(d.dir, 0o755))
	if err := d.mount(); err != nil {
		t.Skip("this machine cannot mount a loop device:", err)
	}
	return d
}

func (d *disk) runTool(name string, args ...string) error {
	output, err := exec.CommandContext(d.Context(), name, args...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", name, err, output)
	}
	return nil
}

// mount takes a free loop device, which the kernel detaches when the disk is unmounted.
// The journal's timer is set to ten minutes, so that it saves nothing that the program did not.
func (d *disk) mount() error {
	return d.runTool("mount", "-t", "ext4", "-o", "loop,commit=600,noinit_itable", d.image, d.dir)
}

// unmount waits, because a process that has been killed takes a moment to let go of its files.
func (d *disk) unmount() {
	d.Helper()
	var err error
	Eventually(d, "nothing is using "+d.dir, func() bool {
		err = unix.Unmount(d.dir, 0)
		return !errors.Is(err, unix.EBUSY)
	})
	Check(d, err)
}

// openRoot refuses a folder on which nothing is mounted. Cutting the power there would stop the machine's own disk.
func (d *disk) openRoot() *os.File {
	d.Helper()
	if d.deviceOf(d.dir) == d.deviceOf(filepath.Dir(d.dir)) {
		d.Fatalf("nothing is mounted on %s", d.dir)
	}
	root, err := os.Open(d.dir)
	Check(d, err)
	return root
}

func (d *disk) deviceOf(path string) uint64 {
	var status unix.Stat_t
	Check(d, unix.Stat(path, &status))
	return status.Dev
}

// sync saves all that has been written to this disk so far.
func (d *disk) sync() {
	d.Helper()
	root := d.openRoot()
	defer root.Close()
	Check(d, unix.Syncfs(int(root.Fd())))
}

// cutPower kills the program that gives the answers, and stops the disk without saving its journal or its cache.
//
// The program goes first, because a sync that overlaps ext4's shutdown can report success for data
// that is lost, and after a real cut nothing is left running to believe that. Its end is not
// waited for, so the disk may still stop in the middle of a sync.
func (d *disk) cutPower(program *os.Process) {
	d.Helper()
	root := d.openRoot()
	defer root.Close()
	d.cuts++
	Check(d, os.WriteFile(d.unsyncedFile(), []byte(unsyncedText), 0o600))
	Check(d, program.Kill())
	Check(d, unix.IoctlSetPointerInt(int(root.Fd()), ext4Shutdown, ext4NoLogFlush))
}

// restorePower comes after the disk's users have been killed. It fails the test unless the cut was real.
func (d *disk) restorePower() {
	d.Helper()
	d.unmount()
	Check(d, d.mount())
	// Another file's sync may have saved this one's name, without its text.
	text, err := os.ReadFile(d.unsyncedFile())
	if !errors.Is(err, fs.ErrNotExist) {
		Check(d, err)
	}
	if string(text) == unsyncedText {
		d.Fatalf("cut %d proves nothing: a file that was never synced survived it", d.cuts)
	}
}

// unsyncedFile is new for each cut, because ext4 saves a file that is written over without being asked.
func (d *disk) unsyncedFile() string { return filepath.Join(d.dir, fmt.Sprint("unsynced-", d.cuts)) }
