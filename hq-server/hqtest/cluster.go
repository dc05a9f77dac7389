package hqtest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// A Cluster is a private PostgreSQL server on loopback.
type Cluster struct {
	Port int

	programs, dir string
	server        *os.Process
	exited        chan struct{}
}

// OwnPostgres starts a server that the test may stop, kill or replicate.
func OwnPostgres(t testing.TB) *Cluster {
	t.Helper()
	return OwnPostgresIn(t, os.TempDir())
}

// OwnPostgresIn is [OwnPostgres] with its files under a folder that every user
// can enter. The files that it starts with have not been synced.
func OwnPostgresIn(t testing.TB, parent string) *Cluster {
	t.Helper()
	return cleanedUp(t, parent, nil)
}

// Standby starts a synchronous standby of the server.
func (c *Cluster) Standby(t testing.TB) *Cluster {
	t.Helper()
	standby := cleanedUp(t, os.TempDir(), c)
	for _, sql := range []string{`ALTER SYSTEM SET synchronous_standby_names = '*'`, `SELECT pg_reload_conf()`} {
		_, err := c.Ask(sql)
		Check(t, err)
	}
	Eventually(t, "the standby is synchronous", func() bool {
		states, _ := c.Ask(`SELECT sync_state FROM pg_stat_replication`)
		return slices.Contains(states, "sync")
	})
	return standby
}

func cleanedUp(t testing.TB, parent string, primary *Cluster) *Cluster {
	t.Helper()
	c, err := newCluster(parent, primary)
	skipIfNotInstalled(t, err)
	t.Cleanup(c.remove)
	return c
}

func newCluster(parent string, primary *Cluster) (c *Cluster, err error) {
	c = &Cluster{}
	c.programs, err = findPrograms()
	if err != nil {
		return nil, err
	}
	c.Port, err = FreePort()
	if err != nil {
		return nil, err
	}
	c.dir, err = os.MkdirTemp(parent, "punchcard-postgres")
	if err != nil {
		return nil, err
	}
	create := []string{"initdb", "--auth=trust", "--encoding=UTF8", "--locale=C"}
	if primary != nil {
		create = []string{
			"pg_basebackup",
			"--host=127.0.0.1",
			fmt.Sprint("--port=", primary.Port),
			"--checkpoint=fast",
			"--write-recovery-conf",
		}
	}
	command, err := c.command(create[0], append(create[1:], "--no-sync", "--username=postgres")...)
	if err == nil {
		var output []byte
		output, err = command.CombinedOutput()
		if err != nil {
			err = fmt.Errorf("%s: %w\n%s", create[0], err, output)
		}
	}
	if err == nil {
		err = c.Start()
	}
	if err != nil {
		c.remove()
	}
	return c, err
}

// findPrograms also looks where Debian keeps them, which is off the PATH.
func findPrograms() (dir string, err error) {
	if initdb, err := exec.LookPath("initdb"); err == nil {
		initdb, err = filepath.EvalSymlinks(initdb) // the others may have no link
		return filepath.Dir(initdb), err
	}
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		return filepath.Dir(slices.Max(debian)), nil
	}
	return "", errNotInstalled
}

func (c *Cluster) command(program string, args ...string) (*exec.Cmd, error) {
	command := exec.CommandContext(
		context.Background(),
		filepath.Join(c.programs, program),
		append(args, "-D", filepath.Join(c.dir, "data"))...)
	return command, notAsRoot(c.dir, command)
}

// Start returns once the server answers. It refuses to start while a process of
// its last life lingers, so it may take several tries.
func (c *Cluster) Start() (err error) {
	for giveUp := time.Now().Add(2 * time.Minute); time.Now().Before(giveUp); time.Sleep(20 * time.Millisecond) {
		if !c.running() {
			if err := c.launch(); err != nil {
				return err
			}
		}
		_, err = c.Ask("SELECT 1")
		if err == nil {
			break
		}
	}
	return err
}

func (c *Cluster) launch() error {
	serve, err := c.command("postgres", "-p", strconv.Itoa(c.Port),
		"-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=", "-c", "max_connections=300")
	if err == nil {
		err = serve.Start()
	}
	if err != nil {
		return err
	}
	exited := make(chan struct{})
	c.server = serve.Process
	c.exited = exited
	go func() {
		_ = serve.Wait()
		close(exited)
	}()
	return nil
}

func (c *Cluster) running() bool {
	select {
	case <-c.exited:
		return false
	default:
		return c.server != nil
	}
}

// Stop shuts the server down as its administrator would.
func (c *Cluster) Stop() {
	if c.running() {
		if c.server.Signal(os.Interrupt) != nil {
			_ = c.server.Kill()
		}
		<-c.exited
	}
}

// Kill is kill -9 of the server and of every process that it lists as its own.
func (c *Cluster) Kill() error { return c.KillAfter(func() {}) }

// KillAfter is [Cluster.Kill] straight after a fault. The processes are listed
// first, because the fault may leave the server unable to answer.
func (c *Cluster) KillAfter(fault func()) error {
	children, err := c.children()
	fault()
	_ = c.server.Kill() // the fault may have ended it
	for _, child := range children {
		_ = child.Kill() // it may have seen its parent go
		_ = child.Release()
	}
	<-c.exited
	return err
}

func (c *Cluster) children() ([]*os.Process, error) {
	listed, err := c.Ask(`SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()`)
	if err != nil {
		return nil, fmt.Errorf("listing the server's processes: %w", err)
	}
	var children []*os.Process
	for _, text := range listed {
		pid, err := strconv.Atoi(text)
		if err != nil {
			return children, fmt.Errorf("reading a process's id: %w", err)
		}
		child, err := os.FindProcess(pid)
		if err == nil { // on Windows, one that has ended is not found
			children = append(children, child)
		}
	}
	return children, nil
}

func (c *Cluster) remove() {
	c.Stop()
	_ = os.RemoveAll(c.dir)
}

// URL is that of the server's first database.
func (c *Cluster) URL() string { return c.urlOf("postgres") }

func (c *Cluster) urlOf(database string) string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/%s", c.Port, database)
}

// Ask runs SQL in the first database, and gives the first column of its answer.
func (c *Cluster) Ask(sql string) ([]string, error) {
	ctx, stop := context.WithTimeout(context.Background(), time.Minute)
	defer stop()
	conn, err := pgx.Connect(ctx, c.URL())
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, sql, pgx.QueryExecModeSimpleProtocol) // the rows have its error
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (string, error) { return string(row.RawValues()[0]), nil })
}
