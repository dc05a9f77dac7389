package db

import (
	"errors"
	"syscall"

	"golang.org/x/sys/unix"
)

// limitRetransmission covers what keep-alives do not: data that was sent to a
// dead machine, which Linux would go on sending for a quarter of an hour.
func limitRetransmission(network, _ string, socket syscall.RawConn) (err error) {
	if network == "unix" {
		return nil
	}
	failed := socket.Control(func(fd uintptr) {
		err = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(silenceLimit.Milliseconds()))
	})
	return errors.Join(err, failed)
}
