//go:build unix

package hqtest

import (
	"os"
	"os/exec"
	"syscall"
)

// notAsRoot hands the commands and their folder to "nobody", since PostgreSQL
// refuses to run as root.
func notAsRoot(dir string, commands ...*exec.Cmd) error {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return nil
	}
	for _, command := range commands {
		command.Dir = dir
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return os.Chown(dir, nobody, nobody)
}
