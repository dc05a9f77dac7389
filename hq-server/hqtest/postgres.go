package hqtest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"testing"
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
	shared, err := server()
	skipIfNotInstalled(t, err)
	name := fmt.Sprint("test", databases.Add(1))
	_, err = shared.Ask("CREATE DATABASE " + name)
	Check(t, err)
	return shared.urlOf(name)
}

func skipIfNotInstalled(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, errNotInstalled) && os.Getenv(RequirePostgres) == "" {
		skipped.Store(true)
		t.Skip(err)
	}
	Check(t, err)
}

func startServer() (*Cluster, error) {
	c, err := newCluster(nil)
	if err == nil {
		stopServer = c.remove
	}
	return c, err
}

// FreePort is a loopback port that nothing is listening on. It is below those
// that the system hands out, so it stays free while its server is restarted.
func FreePort() (port int, err error) {
	for range 100 {
		port = 10_000 + rand.IntN(22_000)
		var listener net.Listener
		if listener, err = new(net.ListenConfig).Listen(context.Background(), "tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, err
}
