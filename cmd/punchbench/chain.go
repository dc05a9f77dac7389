package main

import (
	"errors"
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
		"small": {"small", 6, 1200, 36_000, 360},
		"large": {"large", 200, 100_000, 1_000_000, 360},
		"huge":  {"huge", 2000, 1_000_000, 10_000_000, 360},
	}
	// empty has members with a pack each, and no history.
	empty = size{"empty", 1, 20_000, 0, 1}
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
func (b *bench) chainOf(s size) (c *chain, err error) {
	dir := map[bool]string{true: b.scratch, false: b.Dir}[s == empty]
	tokenFile := filepath.Join(dir, s.name+".token")
	token, missing := os.ReadFile(tokenFile)
	c = &chain{bench: b, size: s}
	c.database, err = b.database(dir, s.name, missing != nil)
	if err != nil {
		return nil, err
	}
	if missing != nil {
		secret, err := c.build()
		token = []byte(secret)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(tokenFile, token, 0o600)); err != nil {
			return nil, err
		}
	}
	c.server, err = b.start(func(address string) []string {
		return []string{b.program, "serve", "--db", c.database, "--listen", address, "--log-level", "warn", "--backup-every", "0"}
	})
	if err != nil {
		return nil, err
	}
	c.token = string(token)
	c.owner = client.New(api.Credentials{Address: api.Address{URL: "http://" + c.address}, Token: api.Secret(token)})
	c.redeemed, err = c.redeemedToday()
	if err != nil {
		c.stop()
	}
	return c, err
}

// redeemedToday counts two days, in case a run crosses the cutoff.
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

// checkBooks makes sure that speed was not bought with the count.
func (c *chain) checkBooks() error {
	stored, noCount := c.redeemedToday()
	books, noBooks := client.Ask(c.ctx, c.owner, api.GetReconciliation, api.Nothing{})
	if err := errors.Join(noCount, noBooks); err != nil {
		return err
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
