package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

type size struct {
	name                             string
	branches, members, entries, days int
}

var (
	sizes = map[string]size{
		"small": {name: "small", branches: 6, members: 1200, entries: 36_000, days: 360},
		"large": {name: "large", branches: 200, members: 100_000, entries: 1_000_000, days: 360},
		"huge":  {name: "huge", branches: 2000, members: 1_000_000, entries: 10_000_000, days: 360},
	}
	// empty has members with a pack each, and no history.
	empty = size{name: "empty", branches: 1, members: 20_000, days: 1}
)

const (
	firstCard = 8_800_000_000
	// plenty is a pack's visits and its daily limit, so that the limit is checked and never reached.
	plenty = 1_000_000
)

func cardOf(member int) api.CardNumber { return api.CardNumber(fmt.Sprint(firstCard + member)) }

// branchOf is a member's own branch.
func (s size) branchOf(member int) api.BranchCode {
	return api.BranchCode(fmt.Sprint("b", member%s.branches))
}

// A chain is a ledger that the real program is serving.
type chain struct {
	*server
	*bench
	size
	database string
	owner    *client.Client
	today    api.Day
	// redeemed is how many redemptions today's books must have.
	redeemed int
}

func (b *bench) emptyChain() (*chain, error) {
	files, _ := filepath.Glob(filepath.Join(b.scratch, empty.name+".*"))
	for _, file := range files {
		_ = os.Remove(file) // at worst, the ledger is not made and that is reported
	}
	return b.chainOf(empty)
}

// chainOf builds a chain unless it is there already, and serves it.
func (b *bench) chainOf(s size) (*chain, error) {
	c := &chain{bench: b, size: s}
	token, err := c.findOrBuild()
	if err != nil {
		return nil, fmt.Errorf("building the %s chain: %w", s.name, err)
	}
	c.server, err = b.start(func(address string) []string {
		return []string{b.program, "serve", "--db", c.database, "--listen", address, "--log-level", "warn", "--backup-every", "0"}
	})
	if err != nil {
		return nil, err
	}
	c.token = string(token)
	c.owner = client.New(api.Credentials{Address: api.Address{URL: "http://" + c.address}, Token: token})
	c.redeemed, err = c.redeemedToday()
	if err != nil {
		c.stop()
		return nil, err
	}
	return c, nil
}

// findOrBuild sets c.database, and returns the owner's token. The token's file is
// written last, so a chain that has one is whole.
func (c *chain) findOrBuild() (api.Secret, error) {
	dir := c.Dir
	if c.size == empty {
		dir = c.scratch
	}
	tokenFile := filepath.Join(dir, c.name+".token")
	kept, err := os.ReadFile(tokenFile)
	isBuilt := err == nil
	c.database, err = c.bench.database(dir, c.name, !isBuilt)
	if err != nil {
		return "", err
	}
	if isBuilt {
		return api.Secret(kept), nil
	}
	token, err := c.build()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return token, os.WriteFile(tokenFile, []byte(token), 0o600)
}

// redeemedToday is the books' count of today's redemptions. If the day has changed since
// the last call, it adds yesterday's.
func (c *chain) redeemedToday() (int, error) {
	report, err := client.Ask(c.ctx, c.owner, api.GetReport, api.ReportQuery{Name: "closes"})
	if err != nil {
		return 0, err
	}
	day, err := client.Ask(c.ctx, c.owner, api.GetSummary, api.SummaryQuery{Day: report.To})
	if err != nil {
		return 0, err
	}
	count := day.Redemptions.Count
	if c.today != "" && c.today != report.To {
		count += day.ByDay[len(day.ByDay)-2].Count
	}
	c.today = report.To
	return int(count), nil
}

// checkBooks fails unless the books agree, and have every redemption that HQ acknowledged.
func (c *chain) checkBooks() error {
	stored, err := c.redeemedToday()
	if err != nil {
		return fmt.Errorf("counting today's redemptions: %w", err)
	}
	books, err := client.Ask(c.ctx, c.owner, api.GetReconciliation, api.Nothing{})
	if err != nil {
		return fmt.Errorf("reconciling: %w", err)
	}
	if stored != c.redeemed || len(books.Differences) > 0 {
		return fmt.Errorf("%d redemptions were acknowledged; the books have %d, and differences: %v", c.redeemed, stored, books.Differences)
	}
	return nil
}

// operations makes requests for members at random from a range, each at their own branch.
func (c *chain) operations(kind api.Kind, first, members int, key func() api.Key, fields func(api.Key) string) func() request {
	return func() request {
		member := first + rand.IntN(members)
		id := key()
		return request{kind, id, fmt.Sprintf(`{"card":"%d","branch":"b%d",%s}`, firstCard+member, member%c.branches, fields(id))}
	}
}

func (c *chain) swipes(members int, key func() api.Key) func() request {
	fields := func(id api.Key) string { return `"service":"facial","order":"` + string(id) + `"` }
	return c.operations(api.Redemptions.Kind, 0, members, key, fields)
}
