package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func TestAWebhookWaitsThroughAKillUntilServeAllowsItsAddress(t *testing.T) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	c.Member("1", "ten")
	type request struct {
		header http.Header
		body   []byte
	}
	requests := make(chan request, 10)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- request{r.Header, body}
	}))
	defer receiver.Close()
	office := newMachine(t, "PUNCHCARD_DB="+c.Database)
	serve := func(flags ...string) (kill func()) {
		command := office.command(append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
		Check(t, command.Start())
		return office.killer(command)
	}
	secret := regexp.MustCompile(`whsec_\S+`).FindString(office.run("webhook", "add", "sms", receiver.URL, "--kind", "redemptions"))
	visit := Do(c, api.Redemptions, Swipe("1", ""))
	kill := serve()
	Eventually(t, "the address is refused", func() bool { return Ask(c, api.GetWebhooks, api.Nothing{}).Items[0].Failures > 0 })
	kill()
	office.says("--private-webhooks", "webhook", "list")
	Equal(t, len(requests), 0)

	office.run("webhook", "edit", "sms")
	serve("--private-webhooks")
	Eventually(t, "the event arrives", func() bool { return len(requests) > 0 })
	got := <-requests
	verifier, err := standard.NewWebhook(secret)
	Check(t, err)
	Check(t, verifier.Verify(got.body, got.header))
	var delivery api.Delivery
	Check(t, json.Unmarshal(got.body, &delivery))
	Equal(t, delivery.Data.ID, visit.ID)
}

func TestTheIntegratorsCommands(t *testing.T) {
	t.Parallel()
	office := newMachine(t)
	office.says(`"openapi": "3.1.0"`, "openapi")
	office.says("punchcard-api.html", "reference")
	page, err := os.ReadFile(filepath.Join(office.dir, "punchcard-api.html"))
	Check(t, err)
	Equal(t, strings.Contains(string(page), "POST /v1/redemptions"), true)
	office.run(manual(t)[0]...)
	for _, step := range [][2]string{
		{"reference punchcard.db", "exists"},
		{"webhook add sms localhost/hook", "url must look like"},
		{"webhook add sms https://localhost/a --kind swipes", "not a kind"},
		{"webhook add sms https://localhost/a --kind sales,reversals", "whsec_"},
		{"webhook edit sms --paused --after 1", "Saved"},
		{"webhook edit sms --url https://localhost/b", "Saved"},
		{"webhook list", "sms   https://localhost/b  sales reversals  yes     1"},
		{"webhook edit sms --no-paused --all-kinds", "Saved"},
		{"webhook list --json", `"url":"https://localhost/b","position":"1"`},
		{"webhook edit other", "there is no"},
		{"webhook rotate sms", "whsec_"},
		{"webhook remove sms", "Saved"},
		{"webhook list --json", "[]"},
	} {
		office.says(step[1], strings.Fields(step[0])...)
	}
}
