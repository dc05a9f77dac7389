package hq_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

// runJobs is one more HQ process, as far as the background work goes.
func runJobs(c *Chain, options hq.Options) (stop func()) {
	options.Now = c.Now
	if options.Log == nil {
		options.Log = c.Logger
	}
	ledger, err := hq.Open(c.Context(), c.Database, options)
	Check(c, err)
	ctx, cancel := context.WithCancel(c.Context())
	var jobs sync.WaitGroup
	jobs.Go(func() { ledger.RunJobs(ctx) })
	stop = sync.OnceFunc(func() {
		cancel()
		jobs.Wait()
		ledger.Close()
	})
	c.Cleanup(stop)
	return stop
}

var onLoopback = hq.Options{PrivateWebhooks: true}

// A receiver is a real server on loopback, with a webhook that leads to it.
type receiver struct {
	api.Webhook
	chain    *Chain
	secret   api.Secret
	answer   atomic.Pointer[http.HandlerFunc]
	requests chan received
}

type received struct {
	api.Delivery
	header http.Header
	body   []byte
}

func newReceiver(c *Chain, kinds ...api.Kind) *receiver {
	r := &receiver{chain: c, requests: make(chan received, 1000)}
	r.answers(http.StatusNoContent)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		answer := *r.answer.Load()
		got := received{header: request.Header}
		got.body, _ = io.ReadAll(request.Body)
		if err := errors.Join(json.Unmarshal(got.body, &got.Delivery), CheckDelivery(got.body)); err != nil {
			c.Error(err)
		}
		r.requests <- got
		answer(w, request)
	}))
	c.Cleanup(server.Close)
	r.Webhook = api.Webhook{Name: api.TokenName(client.NewKey()), URL: server.URL + "/hook?key=in-the-url", Kinds: kinds}
	r.secret = Do(c, api.Webhooks, api.WebhookForm{Webhook: r.Webhook}).Secret
	return r
}

func (r *receiver) does(answer http.HandlerFunc) { r.answer.Store(&answer) }

// answers takes headers in pairs.
func (r *receiver) answers(status int, headers ...string) {
	r.does(func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
	})
}

// gets waits for the next request, which must be this operation's and be signed.
func (r *receiver) gets(operation api.Key) received {
	r.chain.Helper()
	Eventually(r.chain, "a delivery of "+string(operation), func() bool { return len(r.requests) > 0 })
	got := <-r.requests
	Equal(r.chain, got.Data.ID, operation)
	Equal(r.chain, got.signedWith(r.secret), true)
	return got
}

func (got received) signedWith(secret api.Secret) bool {
	verifier, err := standard.NewWebhook(string(secret))
	return err == nil && verifier.Verify(got.body, got.header) == nil
}

func (r *receiver) comesTo(what string, reached func(api.WebhookStatus) bool) (status api.WebhookStatus) {
	r.chain.Helper()
	Eventually(r.chain, what, func() bool {
		for _, status = range Ask(r.chain, api.GetWebhooks, api.Nothing{}).Items {
			if status.Name == r.Name {
				break
			}
		}
		return reached(status)
	})
	return status
}

func (r *receiver) hasFailed(times int) api.WebhookStatus {
	r.chain.Helper()
	return r.comesTo(fmt.Sprint(times, " failures"), func(s api.WebhookStatus) bool { return s.Failures == times })
}

func (r *receiver) getsNothingMore() {
	r.chain.Helper()
	r.comesTo("the receiver catches up", func(s api.WebhookStatus) bool { return s.Behind == 0 && s.Failures == 0 })
	Equal(r.chain, len(r.requests), 0)
}

func orderedVisit(c *Chain) api.Key {
	c.Helper()
	return Do(c, api.Redemptions, Swipe(card, api.Order(client.NewKey()))).ID
}

// afterAPoll returns once the couriers have looked at every webhook again.
func afterAPoll(c *Chain) {
	c.Helper()
	witness := newReceiver(c)
	witness.gets(Do(c, api.Members, api.NewMember{Name: "Witness"}).ID)
	Do(c, api.WebhookRemovals, api.NamedWebhook{Name: witness.Name})
}

func TestAReceiverIsToldOfEachDeductionOnce(t *testing.T) {
	withCard(t, func(c *Chain) {
		everything := newReceiver(c)
		changes := newReceiver(c, "service-changes", "reversals")
		runJobs(c, onLoopback)
		op := client.Prepare(api.Redemptions, Swipe(card, "1001"))
		op.Key = "order.1001"
		send(c, desk(c, "east"), op)
		Do(c, api.Redemptions, Swipe(card, "1001"))
		refused(c, c.Owner, api.Redemptions, Swipe(card, ""), api.PossibleRepeat)
		undone := Do(c, api.Reversals, reverse(op.Key)).ID

		got := everything.gets(op.Key)
		events, _ := feedFrom(c, c.Owner, "")
		Equal(c, got.Delivery, api.Delivery{Type: "redemptions.accepted", Timestamp: c.Instant(), Data: events[2]})
		Equal(c, strings.Contains(got.header.Get(standard.HeaderWebhookID), "."), false)
		Equal(c, got.signedWith(changes.secret), false)
		everything.gets(undone)
		changes.gets(undone)
		everything.getsNothingMore()
		changes.getsNothingMore()
	})
}

func TestAFailedEventIsRetriedInOrderWithBackoffAcrossRestarts(t *testing.T) {
	withCard(t, func(c *Chain) {
		r := newReceiver(c, "redemptions")
		stop := runJobs(c, onLoopback)
		r.gets(orderedVisit(c))
		r.answers(http.StatusInternalServerError)
		first := orderedVisit(c)
		second := orderedVisit(c)
		attempt := r.gets(first)
		for failures, about := range []time.Duration{5 * time.Second, 10 * time.Second, 20 * time.Second} {
			status := r.hasFailed(failures + 1)
			Equal(c, status.Failing, attempt.Data.Position)
			Equal(c, status.Failure, "the receiver answered 500")
			wait := status.RetryAt.Apart(c.Instant())
			Equal(c, (wait-about).Abs() <= about/4, true)
			stop()
			stop = runJobs(c, onLoopback)
			c.Pass(wait - time.Millisecond)
			afterAPoll(c)
			Equal(c, len(r.requests), 0)
			c.Pass(time.Millisecond)
			Equal(c, r.gets(first).header.Get(standard.HeaderWebhookID), attempt.header.Get(standard.HeaderWebhookID))
		}
		r.hasFailed(4)
		r.answers(http.StatusOK)
		c.Pass(time.Hour)
		r.gets(first)
		r.gets(second)
		r.getsNothingMore()
	})
}

func TestAReceiverThatHangsDelaysNoSwipeAndNoOtherReceiver(t *testing.T) {
	withCard(t, func(c *Chain) {
		slow := newReceiver(c)
		quick := newReceiver(c)
		abandoned := make(chan struct{})
		slow.does(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done(); close(abandoned) })
		stop := runJobs(c, onLoopback)
		first := orderedVisit(c)
		slow.gets(first)
		quick.gets(first)
		second := orderedVisit(c)
		quick.gets(second)
		quick.getsNothingMore()
		select {
		case <-abandoned:
			c.Fatal("the others had to wait for the slow receiver's time-out")
		default:
		}

		slow.answers(http.StatusOK)
		stop()
		slow.hasFailed(0)
		runJobs(c, onLoopback)
		slow.gets(first)
		slow.gets(second)
		quick.getsNothingMore()
	})
}

func TestSeveralProcessesSendEachEventOnceAndInOrder(t *testing.T) {
	withUnlimitedPass(t, func(c *Chain) {
		_, start := feedFrom(c, c.Owner, "")
		receivers := []*receiver{newReceiver(c), newReceiver(c)}
		for range 3 {
			runJobs(c, onLoopback)
		}
		atOnce(c, 150, func(i int) (*client.Client, client.Operation) {
			return c.Owner, client.Prepare(api.Redemptions, Swipe(card, api.Order(fmt.Sprint(i))))
		})
		events, _ := feedFrom(c, c.Owner, start)
		Equal(c, len(events), 150)
		for _, r := range receivers {
			for _, event := range events {
				r.gets(event.ID)
			}
			r.getsNothingMore()
		}
	})
}

func TestDeliveryWritesOnlyToBeginAndEndATurn(t *testing.T) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	c.Member(card, c.Product(api.Product{Items: []api.Item{Facials(0)}}))
	r := newReceiver(c)
	Check(
		c,
		execByHand(c, `CREATE TABLE writes (n); CREATE TRIGGER noted AFTER UPDATE ON webhooks BEGIN INSERT INTO writes VALUES (1); END`),
	)
	var visits []api.Key
	for range 50 {
		visits = append(visits, orderedVisit(c))
	}
	runJobs(c, onLoopback)
	for _, id := range visits {
		r.gets(id)
	}
	r.getsNothingMore()
	Equal(c, count(c, "writes"), 2)
}

func TestAFrozenProcessLosesItsTurnAndCannotUndoAnothersProgress(t *testing.T) {
	withCard(t, func(c *Chain) {
		r := newReceiver(c, "redemptions")
		thaw := make(chan struct{})
		r.does(func(w http.ResponseWriter, _ *http.Request) { <-thaw; w.WriteHeader(http.StatusGone) })
		release := sync.OnceFunc(func() { close(thaw) })
		defer release()
		stopFrozen := runJobs(c, onLoopback)
		first := orderedVisit(c)
		r.gets(first)
		r.answers(http.StatusOK)
		runJobs(c, onLoopback)
		afterAPoll(c)
		Equal(c, len(r.requests), 0)
		c.Pass(time.Minute)
		r.gets(first)
		r.getsNothingMore()
		release()
		afterAPoll(c)
		stopFrozen()
		r.gets(orderedVisit(c))
		r.getsNothingMore()
	})
}

func TestTheOwnerSkipsReplaysPausesAndRemoves(t *testing.T) {
	withCard(t, func(c *Chain) {
		r := newReceiver(c, "redemptions")
		edit := func(after api.Cursor) { Do(c, api.WebhookEdits, api.WebhookForm{Webhook: r.Webhook, After: after}) }
		r.answers(http.StatusBadRequest, "Retry-After", "600")
		runJobs(c, onLoopback)
		first := orderedVisit(c)
		second := orderedVisit(c)
		r.gets(first)
		stuck := r.hasFailed(1)
		Equal(c, stuck.RetryAt, c.Instant().Add(10*time.Minute))
		r.answers(http.StatusOK)
		edit(stuck.Failing)
		r.gets(second)
		edit("0") // while the turn that sent it still lasts
		r.gets(first)
		r.gets(second)

		r.answers(http.StatusGone)
		third := orderedVisit(c)
		r.gets(third)
		Equal(c, r.hasFailed(1).Paused, true)
		r.answers(http.StatusOK)
		c.Pass(2 * time.Hour)
		afterAPoll(c)
		Equal(c, len(r.requests), 0)
		edit("")
		r.gets(third)

		Do(c, api.WebhookRemovals, api.NamedWebhook{Name: r.Name})
		orderedVisit(c)
		afterAPoll(c)
		Equal(c, len(r.requests)+len(Ask(c, api.GetWebhooks, api.Nothing{}).Items), 0)
	})
}

func TestARotatedSecretSignsForOneMoreDay(t *testing.T) {
	withCard(t, func(c *Chain) {
		r := newReceiver(c)
		runJobs(c, onLoopback)
		former := r.secret
		r.secret = Do(c, api.WebhookRotations, api.NamedWebhook{Name: r.Name}).Secret
		Equal(c, r.gets(orderedVisit(c)).signedWith(former), true)
		r.getsNothingMore()
		c.Pass(24 * time.Hour)
		Equal(c, r.gets(orderedVisit(c)).signedWith(former), false)
	})
}

func TestLoopbackIsRefusedUnlessAllowedAndNoRedirectIsFollowed(t *testing.T) {
	withCard(t, func(c *Chain) {
		byAddress := newReceiver(c)
		byName := newReceiver(c)
		elsewhere := newReceiver(c, "sales")
		byName.URL = strings.Replace(byName.URL, "127.0.0.1", "localhost", 1)
		Do(c, api.WebhookEdits, api.WebhookForm{Webhook: byName.Webhook})
		stop := runJobs(c, hq.Options{})
		first := orderedVisit(c)
		for _, r := range []*receiver{byAddress, byName} {
			Equal(c, strings.Contains(r.hasFailed(1).Failure, "--private-webhooks"), true)
			Equal(c, len(r.requests), 0)
		}
		stop()
		byAddress.answers(http.StatusTemporaryRedirect, "Location", elsewhere.URL)
		c.Pass(time.Minute)
		runJobs(c, onLoopback)
		byName.gets(first)
		byAddress.gets(first)
		Equal(c, byAddress.hasFailed(2).Failure, "the receiver answered 307")
		elsewhere.getsNothingMore()
	})
}

func TestNothingIsSentToAnUntrustedCertificate(t *testing.T) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	impostor := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was sent an event") }))
	impostor.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	impostor.StartTLS()
	defer impostor.Close()
	r := newReceiver(c)
	r.URL = impostor.URL
	Do(c, api.WebhookEdits, api.WebhookForm{Webhook: r.Webhook})
	runJobs(c, onLoopback)
	c.Member(card)
	Equal(c, strings.Contains(r.hasFailed(1).Failure, "certificate"), true)
}

func TestNoSecretReachesAVerdictTheAuditTrailOrTheLog(t *testing.T) {
	withCard(t, func(c *Chain) {
		var log bytes.Buffer
		r := newReceiver(c)
		stop := runJobs(c, hq.Options{PrivateWebhooks: true, Log: slog.New(slog.NewTextHandler(&log, nil))})
		r.does(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		rotation := client.Prepare(api.WebhookRotations, api.NamedWebhook{Name: r.Name})
		Equal(c, bytes.Contains(send(c, c.Owner, rotation).Body, []byte("whsec_")), true)
		r.gets(orderedVisit(c))
		failure := r.hasFailed(1).Failure
		stop()
		Equal(c, strings.Contains(raw(c, c.Credentials.Token, "GET", "/v1/webhooks", "").body, "whsec_"), false)
		Do(c, api.WebhookRemovals, api.NamedWebhook{Name: r.Name})
		for _, kept := range []string{
			log.String(), string(send(c, c.Owner, rotation).Body) + failure,
			raw(c, c.Credentials.Token, "GET", "/v1/operations", "").body, raw(c, c.Credentials.Token, "GET", "/v1/audit", "").body,
		} {
			if !strings.Contains(kept, string(r.Name)) || strings.Contains(kept, "whsec_") || strings.Contains(kept, "in-the-url") {
				c.Errorf("this should name the webhook, and hold none of its secrets: %s", kept)
			}
		}
	})
}

func TestABadWebhookIsRefusedAndChangesNothing(t *testing.T) {
	withChain(t, func(c *Chain) {
		good := api.Webhook{Name: "sms", URL: "https://127.0.0.1/"}
		for _, url := range []string{"", "localhost/hook", "ftp://localhost", "https://", "https://:443", "https://localhost:99999", "https://a:b@localhost", "https://localhost/\n"} {
			Equal(
				c,
				refused(c, c.Owner, api.Webhooks, api.WebhookForm{Webhook: api.Webhook{Name: "sms", URL: url}}, api.Invalid).Field,
				"url",
			)
		}
		typo := api.WebhookForm{Webhook: good}
		typo.Kinds = []api.Kind{"sales", "redemption"}
		Equal(c, refused(c, c.Owner, api.Webhooks, typo, api.Invalid).Field, "kinds[1]")
		Equal(c, refused(c, c.Owner, api.Webhooks, api.WebhookForm{Webhook: good, After: "999"}, api.Invalid).Field, "after")
		refused(c, c.Owner, api.WebhookEdits, api.WebhookForm{Webhook: good}, api.UnknownWebhook)
		refused(c, c.Owner, api.WebhookRotations, api.NamedWebhook{Name: "sms"}, api.UnknownWebhook)
		refused(c, c.Owner, api.WebhookRemovals, api.NamedWebhook{Name: "sms"}, api.UnknownWebhook)
		Equal(c, count(c, "webhooks"), 0)

		for i := range api.MaxWebhooks {
			good.Name = api.TokenName(fmt.Sprint(i))
			Do(c, api.Webhooks, api.WebhookForm{Webhook: good})
		}
		refused(c, c.Owner, api.Webhooks, api.WebhookForm{Webhook: good}, api.CodeTaken)
		good.Name = "one-more"
		refused(c, c.Owner, api.Webhooks, api.WebhookForm{Webhook: good}, api.TooManyWebhooks)
	})
}
