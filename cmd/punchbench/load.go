package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"example.com/punchcard/hq-server/api"
)

// A request is an operation as it goes on the wire.
type request struct {
	kind api.Kind
	key  api.Key
	body string
}

func timeOrderedKey() api.Key {
	return api.Key(fmt.Sprintf("%012x%016x", time.Now().UnixMilli(), rand.Uint64()))
}

func randomKey() api.Key { return api.Key(uuid.NewString()) }

// A load is a closed loop: each connection sends its next request when the last is answered.
type load struct {
	connections int // 64 unless it says
	status      int // of every answer: 201 unless it says
	next        func() request
}

// A run is a load on one server.
type run struct {
	*server
	load
}

type figures struct {
	done int
	rate float64
	p99  time.Duration
}

func (f figures) String() string { return fmt.Sprintf("%.0f a second, p99 %s", f.rate, ms(f.p99)) }

// inTurn gives each run's medians, over rounds that alternate between them so that drift favours none.
func (b *bench) inTurn(runs ...run) ([]figures, error) {
	medians := make([]figures, len(runs))
	rates := make([][]float64, len(runs))
	p99s := make([][]time.Duration, len(runs))
	for range b.Rounds {
		for i, r := range runs {
			ctx, stop := context.WithTimeout(b.ctx, b.Round)
			round, err := r.until(ctx)
			stop()
			if err != nil {
				return nil, err
			}
			rates[i] = append(rates[i], round.rate)
			p99s[i] = append(p99s[i], round.p99)
			medians[i] = figures{done: medians[i].done + round.done, rate: percentile(rates[i], 50), p99: percentile(p99s[i], 50)}
		}
	}
	return medians, b.ctx.Err()
}

// until keeps the load going until ctx ends.
func (r run) until(ctx context.Context) (figures, error) {
	var all errgroup.Group
	waits := make([][]time.Duration, cmp.Or(r.connections, 64))
	began := time.Now()
	for i := range waits {
		all.Go(func() (err error) {
			waits[i], err = r.oneConnection(ctx)
			return err
		})
	}
	if err := all.Wait(); err != nil {
		return figures{}, err
	}
	every := slices.Concat(waits...)
	return figures{done: len(every), rate: float64(len(every)) / time.Since(began).Seconds(), p99: percentile(every, 99)}, nil
}

// oneConnection writes to the socket itself. net/http's client would take as much
// processor time as the server that is being timed.
func (r run) oneConnection(ctx context.Context) (waits []time.Duration, err error) {
	conn, err := new(net.Dialer).DialContext(context.WithoutCancel(ctx), "tcp", r.address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	const head = "POST %s HTTP/1.1\r\nHost: hq\r\nAuthorization: Bearer %s\r\nIdempotency-Key: %s\r\nContent-Length: %d\r\n\r\n%s"
	answers := bufio.NewReader(conn)
	for ctx.Err() == nil || len(waits) == 0 { // at least once, so that there is a figure
		next := r.next()
		sent := time.Now()
		_ = conn.SetDeadline(sent.Add(time.Minute)) // the write reports a closed connection
		if _, err := fmt.Fprintf(conn, head, next.kind.Path(), r.token, next.key, len(next.body), next.body); err != nil {
			return nil, err
		}
		answer, err := http.ReadResponse(answers, nil)
		if err != nil {
			return nil, err
		}
		if answer.StatusCode != cmp.Or(r.status, http.StatusCreated) {
			body, _ := io.ReadAll(answer.Body)
			return nil, fmt.Errorf("%s %s answered %s: %s", next.kind, next.body, answer.Status, body)
		}
		if err := answer.Body.Close(); err != nil { // which reads it to its end
			return nil, err
		}
		waits = append(waits, time.Since(sent))
	}
	return waits, nil
}
