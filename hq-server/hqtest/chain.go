// Package hqtest runs a real HQ on loopback for tests, on SQLite or PostgreSQL.
package hqtest

import (
	"context"
	"flag"
	"log/slog"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/running/access"
)

func init() { access.PINCost = bcrypt.MinCost }

var noCache = flag.Bool("nocache", false, "have HQ load every row anew for each batch, and guess nothing")

// Shanghai is the usual chain.
var Shanghai = api.Chain{Name: "Lotus", Timezone: "Asia/Shanghai", Cutoff: "04:00", Currency: "CNY"}

// SQLite is the path of a new database.
func SQLite(t testing.TB) string { return filepath.Join(t.TempDir(), "hq.db") }

// OnBothEngines runs a test with an empty database of each kind.
func OnBothEngines(t *testing.T, test func(t *testing.T, database string)) {
	t.Helper()
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// A Clock stands still until it is moved.
type Clock struct{ now atomic.Int64 }

// Now is the clock's time.
func (c *Clock) Now() time.Time { return c.Instant().Time() }

// Instant is the clock's time.
func (c *Clock) Instant() api.Instant { return api.Instant(c.now.Load()) }

// Set takes RFC 3339.
func (c *Clock) Set(text string) { c.now.Store(int64(*At(text))) }

// Pass moves the clock on.
func (c *Clock) Pass(d time.Duration) { c.now.Add(d.Milliseconds()) }

// At reads RFC 3339.
func At(text string) *api.Instant {
	var at api.Instant
	if err := at.UnmarshalText([]byte(text)); err != nil {
		panic(err)
	}
	return &at
}

// A Chain has the branches east and west, the services facial (150.00) and
// massage (200.00), and the product "ten": 10 facials for 1000.00. Its clock
// says 10:42 on Friday 15 January 2027 in Shanghai. When the test ends, its
// books must reconcile.
type Chain struct {
	testing.TB
	*Clock
	Database    string
	Credentials api.Credentials // the owner's
	Owner       *client.Client
	Logger      *slog.Logger
	Damaged     bool // the test has changed the database by hand
}

// New makes a chain in an empty database, and serves it.
func New(t testing.TB, database string, chain api.Chain) *Chain {
	t.Helper()
	token, err := hq.Init(t.Context(), database, chain)
	Check(t, err)
	c := &Chain{TB: t, Clock: &Clock{}, Database: database, Logger: slog.New(slog.NewTextHandler(t.Output(), nil))}
	c.Set("2027-01-15T10:42:00+08:00")
	c.Credentials = api.Credentials{Address: c.Serve(hq.Network{}), Token: token}
	c.Use(token)
	Do(c, api.Branches, api.Branch{Code: "east", Name: "East"})
	Do(c, api.Branches, api.Branch{Code: "west", Name: "West"})
	Do(c, api.Services, api.Service{Code: "facial", Name: "Facial", Price: 150_00})
	Do(c, api.Services, api.Service{Code: "massage", Name: "Massage", Price: 200_00})
	Do(c, api.Products, api.Product{Code: "ten", Name: "10 facials", Price: 1000_00, Items: []api.Item{Facials(10)}})
	t.Cleanup(func() {
		if books := Ask(c, api.GetReconciliation, api.Nothing{}); len(books.Differences) > 0 && !c.Damaged {
			t.Errorf("the books do not reconcile: %+v", books.Differences)
		}
	})
	return c
}

// Serve starts one more HQ on the chain's database, sharing nothing else.
func (c *Chain) Serve(network hq.Network) api.Address {
	c.Helper()
	ledger, err := hq.Open(c.Context(), c.Database, hq.Options{Now: c.Now, Log: c.Logger, NoCache: *noCache})
	Check(c, err)
	network.Listen = "127.0.0.1:0"
	listener, err := ledger.Listen(c.Context(), network)
	Check(c, err)
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- listener.Serve(ctx) }()
	c.Cleanup(func() {
		stop()
		Check(c, <-stopped)
		ledger.Close()
	})
	return listener.Address
}

// Facials is an item of so many facials.
func Facials(visits api.Visits, limits ...api.Limit) api.Item {
	return api.Item{Services: []api.ServiceCode{"facial"}, Visits: visits, Limits: limits}
}

// Do makes an operation as the owner. It must be accepted.
func Do[Request, Result any](c *Chain, route api.Route[Request, Result], request Request) Result {
	c.Helper()
	result, err := client.Do(c.Context(), c.Owner, route, request)
	Check(c, err)
	return result
}

// Ask makes a call as the owner. It must succeed.
func Ask[Request, Result any](c *Chain, call api.Call[Request, Result], request Request) Result {
	c.Helper()
	result, err := client.Ask(context.WithoutCancel(c.Context()), c.Owner, call, request)
	Check(c, err)
	return result
}

// Member adds Zhang San with a card, and sells them products at east.
func (c *Chain) Member(card api.CardNumber, products ...api.ProductCode) {
	c.Helper()
	Do(c, api.Members, api.NewMember{Card: card, Name: "张三", Phone: "138 0013 8000"})
	for _, product := range products {
		c.Sell(card, product)
	}
}

// Sell sells one product at east.
func (c *Chain) Sell(card api.CardNumber, product api.ProductCode) api.Sale {
	c.Helper()
	return Do(c, api.Sales, api.Sell{Who: api.Who{Card: card}, Where: api.Where{Branch: "east"}, Lines: []api.SaleLine{{Product: product}}})
}

// Product adds a product for 1000.00, and returns its code.
func (c *Chain) Product(product api.Product) api.ProductCode {
	c.Helper()
	product.Code = api.ProductCode(client.NewKey())
	product.Price = 1000_00
	if product.Name == "" {
		product.Name = "Special"
	}
	Do(c, api.Products, product)
	return product.Code
}

// Left is the visits on all of a card's items.
func (c *Chain) Left(card api.CardNumber) (left api.Visits) {
	c.Helper()
	for _, pack := range Ask(c, api.GetCard, api.CardQuery{Number: card}).Packs {
		for _, item := range pack.Items {
			if item.Remaining != nil {
				left += *item.Remaining
			}
		}
	}
	return left
}

// Redemptions is a whole day's list, for all branches.
func (c *Chain) Redemptions(day api.Day) (rows []api.DayRow) {
	c.Helper()
	for query := (api.DayQuery{Day: day}); ; {
		page := Ask(c, api.GetDay, query)
		rows = append(rows, page.Items...)
		query.After = page.Next
		if page.Next == "" {
			return rows
		}
	}
}

// PIN is everyone's.
const PIN api.PIN = "246810"

// Hire adds someone, named by their code, to the staff.
func (c *Chain) Hire(code api.StaffCode, role api.Role, branches ...api.BranchCode) {
	c.Helper()
	form := api.StaffForm{Staff: api.Staff{Code: code, Name: api.Name(code), Role: role, Branches: branches}}
	if role != api.Performer {
		form.PIN = PIN
	}
	Do(c, api.StaffAdditions, form)
}

// Code is a new enrolment code.
func (c *Chain) Code(branch api.BranchCode) string {
	c.Helper()
	return string(Do(c, api.EnrolmentCodes, api.NewEnrolment{Branch: branch}).Secret)
}

// Swipe is one facial at east.
func Swipe(card api.CardNumber, order api.Order) api.Redeem {
	return api.Redeem{Who: api.Who{Card: card}, Where: api.Where{Branch: "east"}, Service: "facial", Order: order}
}

// Use replaces the owner's token. The owner's answers are held against the OpenAPI document.
func (c *Chain) Use(token api.Secret) {
	c.Credentials.Token = token
	transport := client.Transport(c.Credentials.Address)
	if !strings.HasPrefix(c.Database, "postgres") { // one engine's answers are enough
		transport = documented{c.TB, transport}
	}
	c.Owner = client.Through(transport, c.Credentials)
}
