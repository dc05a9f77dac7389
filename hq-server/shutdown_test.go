package hq_test

import (
	"context"
	"net"
	"strings"
	"testing"
	"time"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/hq-server/internal/db"
)

func TestStoppingFinishesWhatIsInHand(t *testing.T) {
	withCard(t, func(c *Chain) {
		ledger, err := hq.Open(c.Context(), c.Database, hq.Options{Now: c.Now})
		Check(c, err)
		defer ledger.Close()
		listener, err := ledger.Listen(c.Context(), hq.Network{Listen: "127.0.0.1:0"})
		Check(c, err)
		serving, stop := context.WithCancel(c.Context())
		defer stop()
		stopped := make(chan error, 1)
		answered := make(chan error, 10)
		go func() { stopped <- listener.Serve(serving) }()
		second := *c
		sent := api.Visits(0)
		second.Credentials.Address = listener.Address

		Check(c, byHand(c, func(tx *db.Tx) error {
			Check(c, tx.Exec(`SELECT 1`)) // takes the ledger's lock
			// One swipe is in the batch that waits for the lock, and the next in the queue behind it.
			Eventually(c, "a swipe is queued", func() bool {
				sent++
				order := api.Order(client.NewKey())
				go func() {
					_, err := client.Do(c.Context(), client.New(second.Credentials), api.Redemptions, Swipe(card, order))
					answered <- err
				}()
				time.Sleep(300 * time.Millisecond)
				return !strings.Contains(raw(&second, c.Credentials.Token, "GET", "/metrics", "").body, "punchcard_queue_depth 0")
			})
			stop()
			Eventually(c, "HQ takes no new connection", func() bool {
				conn, err := new(net.Dialer).DialContext(c.Context(), "tcp", strings.TrimPrefix(listener.URL, "http://"))
				return err != nil || conn.Close() != nil
			})
			Equal(c, len(stopped)+len(answered), 0)
			return nil
		}))
		for range sent {
			Check(c, <-answered)
		}
		Check(c, <-stopped)
		Equal(c, c.Left(card), 10-sent)
	})
}
