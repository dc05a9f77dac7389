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
	announceSkips()
	os.Exit(code)
}

var (
	server     = sync.OnceValues(startServer)
	stopServer func()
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
		SkipAloud(t, "The PostgreSQL half was skipped: "+err.Error())
	}
	Check(t, err)
}

// startServer spares the disk the syncing of hundreds of new databases. This server is
// never stopped in mid-test; a test of durability has one of its own.
func startServer() (*Cluster, error) {
	c, err := newCluster(os.TempDir(), nil)
	if err != nil {
		return nil, err
	}
	stopServer = c.remove
	if _, err := c.Ask(`ALTER SYSTEM SET fsync = off`); err != nil {
		return nil, err
	}
	_, err = c.Ask(`SELECT pg_reload_conf()`)
	return c, err
}

// FreePort is a loopback port that nothing is listening on. It is below those
// that the system hands out, so it stays free while its server is restarted.
func FreePort() (port int, err error) {
	for range 100 {
		port = 10_000 + rand.IntN(22_000)
		var listener net.Listener
		listener, err = new(net.ListenConfig).Listen(context.Background(), "tcp", fmt.Sprint("127.0.0.1:", port))
		if err == nil {
			return port, listener.Close()
		}
	}
	return 0, err
}
