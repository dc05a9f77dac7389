package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/punchcard/hq-server/api"
)

// tour takes an old member and a new one through the routes that no load reaches.
// A step's key is $run and its name. The tour leaves no redemption standing.
var tour = []struct{ name, path, body string }{
	{"join", "members", `{"card":"$new","name":"Newcomer"}`},
	{"sell", "sales", `{"card":"$old",$here,"lines":[{"product":"facials"}]}`},
	{"redeem", "redemptions", `{"card":"$old",$here,"service":"facial","order":"$run","pack":"$pack"}`},
	{"find-order", "redemptions?order=$run", ""},
	{"find-verdict", "operations/$run-redeem", ""},
	{"add-staff", "staff", `{"code":"$run","name":"Performer","role":"performer","branches":["b0"]}`},
	{"name-performer", "performers", `{"operation":"$run-redeem","performer":"$run"}`},
	{"reverse", "reversals", `{"operation":"$run-redeem",$why}`},
	{"pause", "pack-pauses", `{"pack":"$pack",$here,$why}`},
	{"resume", "pack-resumptions", `{"pack":"$pack",$here,$why}`},
	{"extend", "pack-extensions", `{"pack":"$pack","last_day":"2099-01-01",$here,$why}`},
	{"adjust", "pack-adjustments", `{"pack":"$pack","take":1,$here,$why}`},
	{"share", "pack-shares", `{"pack":"$pack","with":"$new",$here,$why}`},
	{"transfer", "pack-transfers", `{"pack":"$pack","to":"$new","visits":1,$here,$why}`},
	{"quote", "packs/$pack/refund-quote?cause=shop", ""},
	{"refund", "refunds", `{"pack":"$pack","cause":"shop",$here,$why}`},
	{"top-up", "top-ups", `{"card":"$old","cash":50000,$here}`},
	{"pay-from-wallet", "sales", `{"card":"$old",$here,"lines":[{"service":"facial"}],"pay":[{"with":"wallet","amount":19800}]}`},
	{"hold", "holds", `{"card":"$old","amount":100,$here}`},
	{"capture", "holds/$run-hold/capture", `{}`},
	{"edit-member", "member-edits", `{"card":"$new","phone":"13800138000"}`},
	{"block", "card-blocks", `{"card":"$new",$why}`},
	{"merge", "member-merges", `{"card":"$new","into":"$old",$why}`},
	{"add-service", "services", `{"code":"$run","name":"Another","price":100}`},
	{"catalogue", "catalogue", ""},
	{"events", "events?after=$position", ""},
	{"operations", "operations?after=$position", ""},
	{"audit", "audit", ""},
	{"reviews", "reviews", ""},
	{"coupon-batches", "coupon-batches", ""},
	{"imported-members", "imported-members", ""},
	{"all-branches-summary", "days/$day/summary", ""},
}

func (b *bench) features(c *chain) error {
	took := make([][]time.Duration, len(tour))
	for range 11 {
		run := string(timeOrderedKey())
		fill := strings.NewReplacer(
			"$run", run, "$old", string(cardOf(rand.IntN(c.members))), "$new", run, "$pack", run+"-sell.1", "$here", `"branch":"b0"`,
			"$why", `"reason":"timing"`, "$day", string(c.today.Plus(-1)), "$position", fmt.Sprint(rand.IntN(c.entries)),
		)
		for i, step := range tour {
			one, err := timed(1, func() error { return c.call(fill.Replace(step.path), run+"-"+step.name, fill.Replace(step.body)) })
			if err != nil {
				return fmt.Errorf("%s: %w", step.name, err)
			}
			took[i] = append(took[i], one)
		}
	}
	for i, step := range tour {
		note("API: "+step.name, ms(percentile(took[i], 50)))
	}
	return nil
}

// call is a GET if it has no body.
func (c *chain) call(path, key, body string) error {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(c.ctx, method, "http://"+c.address+"/v1/"+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set(api.KeyHeader, key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("%s: %s", response.Status, answer)
	}
	return nil
}

// commands times each as a whole process, which opens the database while HQ serves it.
func (b *bench) commands(c *chain) error {
	dir := filepath.Join(c.scratch, "commands")
	fill := strings.NewReplacer("$dir", dir, "$db", c.database, "$day", string(c.today.Plus(-1)), "$month", string(c.today.Plus(-30)))
	defer os.RemoveAll(dir)
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	lines := []string{
		"branch list --db $db",
		"desks enrol b0 --db $db",
		"report liability --db $db",
		"report redemptions --branch b0 --from $month --out $dir/month.xlsx --db $db",
		"report redemptions --from $day --to $day --out $dir/day.csv --db $db",
		"export $dir/export --db $db",
		"backup $dir/backup.db --db $db",
		"restore $dir/backup.db --db $dir/restored.db",
	}
	for _, line := range lines {
		args := strings.Fields(line)
		for i := range args {
			args[i] = fill.Replace(args[i])
		}
		took, err := timed(1, func() error { return c.punchcard(c.ctx, args...) })
		if err != nil {
			return fmt.Errorf("%s: %w", line, err)
		}
		name, _, _ := strings.Cut(line, " --db")
		note("punchcard "+name, ms(took))
	}
	return nil
}
