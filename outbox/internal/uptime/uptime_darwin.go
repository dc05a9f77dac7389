package uptime

import (
	"time"

	"golang.org/x/sys/unix"
)

// elapsed uses CLOCK_MONOTONIC_RAW, which on macOS goes on during sleep.
func elapsed() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC_RAW, &now) // every macOS that Go runs on has it
	return time.Duration(now.Nano())
}

func bootID() (string, error) { return unix.Sysctl("kern.bootsessionuuid") }
