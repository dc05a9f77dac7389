package main

import (
	"bytes"
	"encoding/json"
	"errors"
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

// A builder lives a chain's year through the real ledger, under a clock of its own.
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
		if err := errors.Join(b.live(day), b.ledger.AddUpTotals(c.ctx)); err != nil {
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
	var err error
	for branch := range b.branches {
		err = errors.Join(err, post(b, api.Branches, api.Branch{Code: b.branchOf(branch), Name: api.Name(fmt.Sprint("Branch ", branch))}))
	}
	item := api.Item{Services: []api.ServiceCode{"facial"}, Visits: plenty, Limits: []api.Limit{{Per: api.PerDay, Max: plenty}}}
	return errors.Join(err,
		post(b, api.Services, api.Service{Code: "facial", Name: "Facial", Price: 198_00}),
		post(b, api.Products, api.Product{Code: "facials", Name: "Facials", Price: 1_000_000_00, ValidDays: 380, Items: []api.Item{item}}),
		b.progress.Set(0))
}

func together(n int, nth func(int) error) error {
	var all errgroup.Group
	var next atomic.Int64
	for range 512 {
		all.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if err := nth(i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return all.Wait()
}

// live is one day: its share of the members join, and those who have joined come.
// One in ten tops up, and one visit in ten is at another branch.
func (b *builder) live(day int) error {
	joined := b.members * day / b.days
	members := b.members * (day + 1) / b.days
	if err := together(members-joined, func(i int) error {
		who := api.Who{Card: cardOf(joined + i)}
		where := api.Where{Branch: b.branchOf(joined + i)}
		if err := post(b, api.Members, personOf(joined+i)); err != nil {
			return err
		}
		return post(b, api.Sales, api.Sell{Who: who, Where: where, Lines: []api.SaleLine{{Product: "facials"}}})
	}); err != nil {
		return err
	}
	return together(max(b.entries-b.members, 0)/b.days, func(int) error {
		member := rand.IntN(members)
		who := api.Who{Card: cardOf(member)}
		where := api.Where{Branch: b.branchOf(member + rand.IntN(10)/9)}
		if rand.IntN(10) == 0 {
			return post(b, api.TopUps, api.TopUp{Who: who, Where: where, Cash: 500_00})
		}
		at := api.When{At: new(api.Instant(b.now.Load()).Add(-rand.N(9 * time.Minute)))}
		return post(b, api.Redemptions, api.Redeem{Who: who, Where: where, When: at, Service: "facial", Order: api.Order(timeOrderedKey())})
	})
}

func personOf(member int) api.NewMember {
	surnames := []rune("王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗")
	given := []rune("伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华玉兰")
	random := rand.New(rand.NewPCG(uint64(member), 1))
	name := []rune{surnames[random.IntN(len(surnames))], given[random.IntN(len(given))], given[random.IntN(len(given))]}
	return api.NewMember{Card: cardOf(member), Name: api.Name(name), Phone: api.Phone(fmt.Sprint(13_000_000_000 + random.Int64N(6e9)))}
}
