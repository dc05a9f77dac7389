package tui_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/words"
)

// BenchmarkDesk times the confirming key until the view says CONFIRMED, before
// and after a backlog of 10,000 swipes of 1,000 cards, and the backlog itself
// over a line with a 50 ms round trip.
func BenchmarkDesk(b *testing.B) {
	p := newDesk(b, words.English)
	p.enrol()
	p.signIn(0)
	pass := p.hq.Product(api.Product{Items: []api.Item{Facials(0)}})
	for i := range 1000 {
		p.hq.Member(api.CardNumber(fmt.Sprint(1000+i)), pass)
	}
	confirm := func(first int) (mean float64) {
		const swipes = 50
		for i := range swipes {
			p.swipe(fmt.Sprint(first+i, "\r"))
			began := time.Now()
			p.press(enter)
			p.see("Enter Done")
			mean += time.Since(began).Seconds() * 1000 / swipes
			p.see("CONFIRMED")
		}
		return mean
	}
	b.ReportMetric(confirm(1000), "ms/confirm")
	p.cut()
	for i := range 10_000 {
		swipe := Swipe(api.CardNumber(fmt.Sprint(1000+i%1000)), "")
		swipe.At = new(p.hq.Instant().Add(time.Duration(-4-i/1000*4) * time.Hour))
		entry := outbox.Entry{Operation: client.Prepare(api.Redemptions, swipe), Who: swipe.Who, At: *swipe.At}
		Check(b, p.Outbox.Add(entry))
		p.Outbox.Leave(entry.Key)
	}
	began := time.Now()
	p.Break(func(w http.ResponseWriter, r *http.Request, hq http.Handler) {
		time.Sleep(50 * time.Millisecond)
		hq.ServeHTTP(w, r)
	})
	p.Outbox.SendNow()
	p.see("Queued: 0")
	b.ReportMetric(time.Since(began).Seconds(), "s/backlog")
	p.mend()
	b.ReportMetric(confirm(1500), "ms/confirm-after")
}
