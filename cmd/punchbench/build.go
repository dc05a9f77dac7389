package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/sync/errgroup"

	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
)

// A builder sends a chain's year of operations through the real ledger, under a clock of its own.
type builder struct {
	*chain
	ledger   *hq.HQ
	token    api.Secret
	now      atomic.Int64
	progress *progressbar.ProgressBar
}

func (c *chain) build() (api.Secret, error) {
	token, err := hq.Init(c.ctx, c.database, api.Chain{Name: "Bench", Timezone: "Asia/Shanghai", Cutoff: "04:00", Currency: "CNY"})
	if err != nil {
		return "", err
	}
	b := &builder{chain: c, token: token}
	b.now.Store(time.Now().AddDate(0, 0, -c.days-1).UnixMilli())
	b.ledger, err = hq.Open(c.ctx, c.database, hq.Options{Now: func() time.Time { return time.UnixMilli(b.now.Load()) }})
	if err != nil {
		return "", err
	}
	defer b.ledger.Close()
	b.progress = progressbar.NewOptions(c.members+max(c.entries, c.members),
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription("Building the "+c.name+" chain"),
		progressbar.OptionThrottle(5*time.Second), progressbar.OptionClearOnFinish())
	defer func() { _ = b.progress.Finish() }()
	if err := b.catalogue(); err != nil {
		return "", err
	}
	for day := range c.days {
		b.now.Add((24 * time.Hour).Milliseconds())
		if err := b.live(day); err != nil {
			return "", err
		}
		if err := b.ledger.AddUpTotals(c.ctx); err != nil {
			return "", err
		}
	}
	b.now.Store(time.Now().UnixMilli())
	return token, b.ledger.CheckBooks(c.ctx) // or `serve` would, while it is being timed
}

func post[Request, Result any](b *builder, route api.Route[Request, Result], request Request) error {
	body, _ := json.Marshal(request) // the api types always marshal
	r, err := http.NewRequestWithContext(b.ctx, http.MethodPost, route.Kind.Path(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	r.Header.Set("Authorization", "Bearer "+string(b.token))
	r.Header.Set(api.KeyHeader, string(timeOrderedKey()))
	answer := httptest.NewRecorder()
	b.ledger.ServeHTTP(answer, r)
	if answer.Code != http.StatusCreated {
		return fmt.Errorf("%s %s answered %d: %s", route.Kind, body, answer.Code, answer.Body)
	}
	return b.progress.Add(1)
}

func (b *builder) catalogue() error {
	for branch := range b.branches {
		if err := post(b, api.Branches, api.Branch{Code: b.branchOf(branch), Name: api.Name(fmt.Sprint("Branch ", branch))}); err != nil {
			return err
		}
	}
	if err := post(b, api.Services, api.Service{Code: "facial", Name: "Facial", Price: 198_00}); err != nil {
		return err
	}
	item := api.Item{Services: []api.ServiceCode{"facial"}, Visits: plenty, Limits: []api.Limit{{Per: api.PerDay, Max: plenty}}}
	product := api.Product{Code: "facials", Name: "Facials", Price: 1_000_000_00, ValidDays: 380, Items: []api.Item{item}}
	if err := post(b, api.Products, product); err != nil {
		return err
	}
	return b.progress.Set(0) // the bar does not count the catalogue
}

// together calls nth for each number below n, 512 at a time.
func together(n int, nth func(int) error) error {
	var all errgroup.Group
	var next atomic.Int64
	for range 512 {
		all.Go(func() error {
			for {
				i := int(next.Add(1)) - 1
				if i >= n {
					return nil
				}
				if err := nth(i); err != nil {
					return err
				}
			}
		})
	}
	return all.Wait()
}

// live is one day: its share of the members join, and those who have joined come.
func (b *builder) live(day int) error {
	joined := b.members * day / b.days
	members := b.members * (day + 1) / b.days
	err := together(members-joined, func(i int) error { return b.join(joined + i) })
	if err != nil {
		return err
	}
	visits := max(b.entries-b.members, 0) / b.days
	return together(visits, func(int) error { return b.visit(rand.IntN(members)) })
}

// join adds a member, and sells them a pack.
func (b *builder) join(member int) error {
	if err := post(b, api.Members, personOf(member)); err != nil {
		return err
	}
	who := api.Who{Card: cardOf(member)}
	where := api.Where{Branch: b.branchOf(member)}
	return post(b, api.Sales, api.Sell{Who: who, Where: where, Lines: []api.SaleLine{{Product: "facials"}}})
}

// visit has a member come. One time in ten it is to another branch, and one in ten to top up.
func (b *builder) visit(member int) error {
	who := api.Who{Card: cardOf(member)}
	where := api.Where{Branch: b.branchOf(member)}
	if rand.IntN(10) == 0 {
		where.Branch = b.branchOf(member + 1)
	}
	if rand.IntN(10) == 0 {
		return post(b, api.TopUps, api.TopUp{Who: who, Where: where, Cash: 500_00})
	}
	at := api.When{At: new(api.Instant(b.now.Load()).Add(-rand.N(9 * time.Minute)))}
	return post(b, api.Redemptions, api.Redeem{Who: who, Where: where, When: at, Service: "facial", Order: api.Order(timeOrderedKey())})
}

// personOf makes up a member, the same one for the same number.
func personOf(member int) api.NewMember {
	surnames := []rune("王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗")
	given := []rune("伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华玉兰")
	random := rand.New(rand.NewPCG(uint64(member), 1))
	name := []rune{surnames[random.IntN(len(surnames))], given[random.IntN(len(given))], given[random.IntN(len(given))]}
	return api.NewMember{Card: cardOf(member), Name: api.Name(name), Phone: api.Phone(fmt.Sprint(13_000_000_000 + random.Int64N(6e9)))}
}
