//go:build !linux

package db

import "syscall"

func limitRetransmission(string, string, syscall.RawConn) error { return nil }
