//go:build !unix

package hqtest

import "os/exec"

func notAsRoot(string, ...*exec.Cmd) error { return nil }
