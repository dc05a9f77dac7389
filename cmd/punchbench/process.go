package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A server is a child process on loopback.
type server struct {
	address, token string
	pid            int
	stop           func()
}

// start runs the command line that a function makes for a free address, and waits until it serves there.
func (b *bench) start(command func(address string) []string) (*server, error) {
	listener, err := new(net.ListenConfig).Listen(b.ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &server{address: listener.Addr().String()}
	args := command(s.address)
	child := exec.CommandContext(b.ctx, args[0], args[1:]...)
	child.Stderr = os.Stderr
	if err := listener.Close(); err != nil {
		return nil, err
	}
	if err := child.Start(); err != nil {
		return nil, err
	}
	s.pid = child.Process.Pid
	s.stop = func() {
		_ = child.Process.Kill()
		_ = child.Wait()
	}
	if err := waitUntil(b.ctx, time.Minute, s.ready); err != nil {
		s.stop()
		return nil, fmt.Errorf("%s: %w", args[0], err)
	}
	return s, nil
}

func (s *server) ready() bool {
	// The address parses, since it was bound once.
	request, _ := http.NewRequestWithContext(context.Background(), http.MethodGet, "http://"+s.address+"/readyz", nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// punchcard runs a command to its end. Being stopped is no failure.
func (b *bench) punchcard(ctx context.Context, args ...string) error {
	output, err := exec.CommandContext(ctx, b.program, args...).CombinedOutput()
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return b.ctx.Err()
}

func waitUntil(ctx context.Context, limit time.Duration, happened func() bool) error {
	giveUp := time.Now().Add(limit)
	for !happened() {
		if time.Now().After(giveUp) || ctx.Err() != nil {
			return errors.New("gave up waiting")
		}
		time.Sleep(time.Millisecond)
	}
	return nil
}

// database names a SQLite file in a folder, or a database on the PostgreSQL server, which it makes afresh if asked.
func (b *bench) database(dir, name string, fresh bool) (string, error) {
	if b.Postgres == "" {
		return filepath.Join(dir, name+".db"), os.MkdirAll(dir, 0o700)
	}
	target, err := url.Parse(b.Postgres)
	if err != nil {
		return "", err
	}
	target.Path = "/punchbench_" + name
	if !fresh {
		return target.String(), nil
	}
	admin, err := sql.Open("pgx", b.Postgres)
	if err != nil {
		return "", err
	}
	defer admin.Close()
	if _, err := admin.ExecContext(b.ctx, "DROP DATABASE IF EXISTS punchbench_"+name); err != nil {
		return "", fmt.Errorf("dropping the database punchbench_%s: %w", name, err)
	}
	if _, err := admin.ExecContext(b.ctx, "CREATE DATABASE punchbench_"+name); err != nil {
		return "", fmt.Errorf("making the database punchbench_%s: %w", name, err)
	}
	return target.String(), nil
}

// megabytes reads a figure of a process's memory, where Linux gives one.
func megabytes(pid int, field string) (size float64, known bool) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, figure, _ := strings.Cut(string(status), field+":")
	_, err := fmt.Sscan(figure, &size)
	return size / 1024, err == nil
}

// busyFor is a process's processor time so far, where Linux gives it.
func busyFor(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		var ran int64
		text, _ := os.ReadFile(thread) // a thread may have ended
		_, _ = fmt.Sscan(string(text), &ran)
		total += time.Duration(ran)
	}
	return total
}
