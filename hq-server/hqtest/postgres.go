package hqtest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// RequirePostgres is the variable that turns a skipped PostgreSQL half into a failure.
const RequirePostgres = "PUNCHCARD_TEST_POSTGRES"

var errNotInstalled = errors.New("PostgreSQL's initdb is not installed")

// Main runs a package's tests, and stops the PostgreSQL server if they started one.
func Main(m *testing.M) {
	code := m.Run()
	if stopServer != nil {
		stopServer()
	}
	if skipped.Load() {
		announce(fmt.Sprintln("The PostgreSQL half was skipped:", errNotInstalled))
	}
	os.Exit(code)
}

// announce goes around `go test ./...`, which hides what a passing package prints.
func announce(text string) {
	for _, path := range []string{fmt.Sprintf("/proc/%d/fd/2", os.Getppid()), "/dev/tty"} {
		if seen, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0); err == nil {
			defer seen.Close()
			_, _ = seen.WriteString(text)
			return
		}
	}
	fmt.Print(text)
}

var (
	server     = sync.OnceValues(startServer)
	stopServer func()
	skipped    atomic.Bool
	databases  atomic.Int64
)

// Postgres is the URL of a new database on a private server on loopback.
func Postgres(t testing.TB) string {
	t.Helper()
	url, err := server()
	if errors.Is(err, errNotInstalled) && os.Getenv(RequirePostgres) == "" {
		skipped.Store(true)
		t.Skip(err)
	}
	Check(t, err)
	name := fmt.Sprint("test", databases.Add(1))
	Check(t, administer(url, "CREATE DATABASE "+name))
	return url + name
}

func administer(url, sql string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url+"postgres")
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, sql)
	return errors.Join(err, conn.Close(ctx))
}

// findInitdb also looks where Debian keeps it, which is off the PATH.
func findInitdb() (string, error) {
	if initdb, err := exec.LookPath("initdb"); err == nil {
		return initdb, nil
	}
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		return slices.Max(debian), nil
	}
	return "", errNotInstalled
}

func startServer() (url string, err error) {
	initdb, err := findInitdb()
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "punchcard-postgres")
	if err != nil {
		return "", err
	}
	stopServer = func() { _ = os.RemoveAll(dir) }
	port, err := FreePort()
	if err != nil {
		return "", err
	}
	data := filepath.Join(dir, "data")
	create := exec.CommandContext(
		context.Background(), initdb, "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8",
		"--locale=C", data,
	)
	serve := exec.CommandContext(
		context.Background(), filepath.Join(filepath.Dir(initdb), "postgres"), "-D", data, "-p", strconv.Itoa(port),
		"-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=", "-c", "max_connections=300",
	)
	if err := notAsRoot(dir, create, serve); err != nil {
		return "", err
	}
	if output, err := create.CombinedOutput(); err != nil {
		return "", fmt.Errorf("initdb: %w\n%s", err, output)
	}
	if err := serve.Start(); err != nil {
		return "", err
	}
	stopServer = func() {
		if serve.Process.Signal(os.Interrupt) != nil {
			_ = serve.Process.Kill()
		}
		_ = serve.Wait()
		_ = os.RemoveAll(dir)
	}
	url = fmt.Sprintf("postgres://postgres@127.0.0.1:%d/", port)
	for range 600 {
		if err = administer(url, "SELECT 1"); err == nil {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	return url, err
}

// FreePort is a loopback port that nothing is listening on.
func FreePort() (int, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
