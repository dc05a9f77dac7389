package hq_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/uuid"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func hasMetrics(c *Chain, lines ...string) {
	c.Helper()
	page := raw(c, integration(c, "", "reports").Token, "GET", "/metrics", "").body
	for _, line := range lines {
		if !strings.Contains(page, "\npunchcard_"+line) {
			c.Errorf("no punchcard_%s in:\n%s", line, page)
		}
	}
}

func TestMetricsCountTheFoundingIncident(t *testing.T) {
	withCard(t, func(c *Chain) {
		callback := client.Prepare(api.Redemptions, Swipe(card, "1"))
		for range 3 {
			send(c, c.Owner, callback)
		}
		Do(c, api.Redemptions, Swipe(card, "1"))
		till := desk(c, "east")
		refused(c, till, api.Redemptions, Swipe(card, ""), api.PossibleRepeat)
		_, err := client.Ask(
			c.Context(), till, api.CheckIns,
			api.CheckIn{Outbox: uuid.NewString(), RunID: uuid.NewString(), Run: 1, Queued: 7, Version: "v1"},
		)
		Check(c, err)
		Check(c, execByHand(c, `INSERT INTO checks VALUES ('2027-01-14', 2000, 3, '{}'), ('2027-01-13', 1000, 0, '{}')`))
		hasMetrics(c, "differences_found 3", "last_check_timestamp_seconds 2",
			`verdicts_total{kind="redemptions",outcome="accepted"} 1`,
			`verdicts_total{kind="redemptions",outcome="possible_repeat"} 1`,
			`duplicates_stopped_total{guard="key"} 2`,
			`duplicates_stopped_total{guard="order"} 1`,
			`duplicates_stopped_total{guard="repeat"} 1`,
			`desk_queued{branch="east",desk="east-1"} 7`,
			"queue_depth 0",
			"batch_size_count 15",
			"commit_seconds_count 15",
		)
		for token, status := range map[api.Secret]int{
			"": http.StatusUnauthorized, integration(c, "", "read").Token: http.StatusForbidden, integration(c, "east", "reports").Token: http.StatusForbidden,
		} {
			Equal(c, raw(c, token, "GET", "/metrics", "").status, status)
		}
	})
}
