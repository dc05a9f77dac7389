package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"github.com/cenkalti/backoff/v5"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
)

func Example() {
	credentials, stop := startHQ()
	defer stop()
	ctx := context.Background()
	miniProgram := client.New(credentials)

	// One service order, sent twice under different keys, is charged once.
	for range 2 {
		visit := must(client.Do(ctx, miniProgram, api.Redemptions, facial("1001")))
		fmt.Println(*visit.Remaining, "left; duplicate:", visit.Duplicate)
	}
	// Output:
	// 9 left; duplicate: false
	// 9 left; duplicate: true
}

// The first answer is lost after HQ has charged the visit. The retry learns of it.
func ExampleClient_Send() {
	credentials, stop := startHQ()
	defer stop()
	ctx := context.Background()
	miniProgram := client.Through(&losesFirstAnswer{line: client.Transport(credentials.Address)}, credentials)

	op := client.Prepare(api.Redemptions, facial("1001")) // store this before sending it
	verdict := must(backoff.Retry(ctx, func() (client.Verdict, error) {
		verdict, err := miniProgram.Send(ctx, op)
		if fault, fromHQ := errors.AsType[*api.Problem](err); fromHQ && fault.Status < http.StatusInternalServerError &&
			fault.Code != api.RateLimited && fault.Code != api.TooSlow {
			return verdict, backoff.Permanent(err)
		}
		return verdict, err
	}))
	if refusal := verdict.Refusal(); refusal != nil {
		fmt.Println("refused:", refusal.Code)
		return
	}
	var visit api.Redemption
	check(json.Unmarshal(verdict.Body, &visit))
	fmt.Println(*visit.Remaining, "left; replayed:", verdict.Replayed)
	// Output: 9 left; replayed: true
}

// A refusal is an error with a code, and with the facts that a person needs.
func ExampleDo_refusal() {
	credentials, stop := startHQ()
	defer stop()
	ctx := context.Background()
	till := client.New(credentials)

	must(client.Do(ctx, till, api.Redemptions, facial("")))
	_, err := client.Do(ctx, till, api.Redemptions, facial(""))
	if refusal, is := errors.AsType[*api.Problem](err); is {
		fmt.Println(refusal.Code, "of a visit at", refusal.Earlier[0].Branch)
	}
	// Output: possible_repeat of a visit at East
}

func ExampleAsk() {
	credentials, stop := startHQ()
	defer stop()

	found := must(client.Ask(context.Background(), client.New(credentials), api.GetMembers, api.MemberQuery{Text: "138 0013 8000"}))
	for _, member := range found.Items {
		fmt.Println(member.Number, member.Name, member.Packs[0].Name)
	}
	// Output: 8800001 张三 10 facials
}

// The feed has one event for each thing that happened to a member.
func ExampleAsk_feed() {
	credentials, stop := startHQ()
	defer stop()
	ctx := context.Background()
	notifier := client.New(credentials)
	must(client.Do(ctx, notifier, api.Redemptions, facial("1001")))

	for feed := (api.Feed{More: true}); feed.More; {
		feed = must(client.Ask(ctx, notifier, api.GetMemberEvents, api.FeedQuery{After: feed.Bookmark}))
		for _, event := range feed.Items {
			if event.Kind == api.Redemptions.Kind {
				var visit api.Redemption
				check(json.Unmarshal(event.Verdict, &visit))
				fmt.Println("Card", event.Card, "used a", visit.Service, "at", event.Branch)
			}
		}
		// Store feed.Bookmark here, to go on from it next time.
	}
	// Output: Card 8800001 used a Facial at East
}

func facial(order api.Order) api.Redeem {
	return api.Redeem{
		Who: api.Who{Card: "8800001"}, Where: api.Where{Branch: "East"}, Service: "Facial", Order: order,
		When: api.When{At: new(api.InstantOf(time.Now()))},
	}
}

// startHQ serves a new chain whose one member has 10 facials.
func startHQ() (integration api.Credentials, stop func()) {
	ctx := context.Background()
	dir := must(os.MkdirTemp("", "punchcard"))
	database := filepath.Join(dir, "hq.db")
	must(hq.Init(ctx, database, api.Chain{Name: "Lotus", Timezone: "Asia/Shanghai", Cutoff: "04:00", Currency: "CNY"}))
	ledger := must(hq.Open(ctx, database, hq.Options{}))
	owner := client.Through(ledger, api.Credentials{})
	server := httptest.NewServer(ledger)

	must(client.Do(ctx, owner, api.Branches, api.Branch{Code: "East", Name: "East"}))
	must(client.Do(ctx, owner, api.Services, api.Service{Code: "Facial", Name: "Facial", Price: 198_00}))
	must(client.Do(ctx, owner, api.Products, api.Product{
		Code: "ten", Name: "10 facials", Price: 1500_00, Items: []api.Item{{Services: []api.ServiceCode{"Facial"}, Visits: 10}},
	}))
	must(client.Do(ctx, owner, api.Members, api.NewMember{Card: "8800001", Name: "张三", Phone: "13800138000"}))
	must(client.Do(ctx, owner, api.Sales, api.Sell{
		Who: api.Who{Card: "8800001"}, Where: api.Where{Branch: "East"}, Lines: []api.SaleLine{{Product: "ten"}},
	}))
	token := must(client.Do(ctx, owner, api.Tokens, api.NewToken{Name: "example", Scopes: []api.Scope{"read", "redeem", "reports"}}))
	return api.Credentials{Address: api.Address{URL: server.URL}, Token: token.Secret}, func() {
		server.Close()
		ledger.Close()
		check(os.RemoveAll(dir))
	}
}

type losesFirstAnswer struct {
	line http.RoundTripper
	lost bool
}

func (l *losesFirstAnswer) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := l.line.RoundTrip(r)
	if err != nil || l.lost {
		return response, err
	}
	l.lost = true
	return nil, errors.Join(os.ErrDeadlineExceeded, response.Body.Close())
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
