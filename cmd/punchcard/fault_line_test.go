package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"

	. "example.com/punchcard/hq-server/hqtest"
)

// A badLine is toxiproxy, on loopback, between one caller and one HQ process.
type badLine struct {
	t         testing.TB
	proxy     *toxiproxy.Proxy
	broken    sync.Mutex // held for the length of a fault
	faults    int
	unplugged bool
}

func newBadLine(t testing.TB, port int) *badLine {
	host := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	proxy := toxiproxy.NewProxy(host, "line", fmt.Sprint("127.0.0.1:", freePort(t)), fmt.Sprint("127.0.0.1:", port))
	Check(t, proxy.Start())
	t.Cleanup(proxy.Stop)
	return &badLine{t: t, proxy: proxy}
}

func (l *badLine) url() string { return "http://" + l.proxy.Listen }

const (
	partition   = ""
	loseReplies = `{"type": "timeout", "stream": "downstream", "attributes": {"timeout": 0}}`
)

var lineFaults = []string{
	partition,
	loseReplies,
	`{"type": "timeout", "stream": "upstream", "attributes": {"timeout": 0}}`,
	`{"type": "latency", "stream": "upstream", "attributes": {"latency": 100, "jitter": 100}}`,
	`{"type": "latency", "stream": "downstream", "attributes": {"latency": 100, "jitter": 100}}`,
	`{"type": "limit_data", "stream": "downstream", "attributes": {"bytes": 200}}`, // a reply that is cut short
	`{"type": "reset_peer", "stream": "downstream", "attributes": {"timeout": 0}}`,
}

func (l *badLine) misbehave(ctx context.Context, dice *rand.Rand) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Duration(dice.IntN(4000)) * time.Millisecond):
		}
		l.suffer(lineFaults[dice.IntN(len(lineFaults))], func() { time.Sleep(time.Duration(20+dice.IntN(300)) * time.Millisecond) })
	}
}

func (l *badLine) suffer(fault string, meanwhile func()) {
	l.broken.Lock()
	defer l.broken.Unlock()
	if l.unplugged { // nothing worse can happen to it
		meanwhile()
		return
	}
	l.faults++
	var err error
	if fault == partition {
		l.proxy.Stop()
		meanwhile()
		err = l.proxy.Start()
	} else {
		_, err = l.proxy.Toxics.AddToxicJson(strings.NewReader(fault))
		meanwhile()
		l.proxy.Toxics.ResetToxics(context.Background())
	}
	if err != nil {
		l.t.Error(err)
	}
}

// unplug is a partition that lasts until [badLine.plugIn].
func (l *badLine) unplug() {
	l.broken.Lock()
	defer l.broken.Unlock()
	l.unplugged = true
	l.proxy.Stop()
}

func (l *badLine) plugIn() {
	l.broken.Lock()
	defer l.broken.Unlock()
	l.unplugged = false
	Check(l.t, l.proxy.Start())
}
