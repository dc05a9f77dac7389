package uptime

import (
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// elapsed uses CLOCK_BOOTTIME, since Linux's CLOCK_MONOTONIC leaves out sleep.
func elapsed() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) // every kernel that Go runs on has it
	return time.Duration(now.Nano())
}

func bootID() (string, error) {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id)), err
}
