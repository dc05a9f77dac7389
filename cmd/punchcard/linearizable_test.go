package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"golang.org/x/sync/errgroup"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

const (
	ordersPerCard = 12
	visitsPerCard = 5
)

// A move is a look-up, a redemption of an order, or its reversal.
type move struct {
	kind  api.Kind // empty for a look-up
	order int
}

type moveResult struct {
	outcome string
	left    api.Visits // only if it was accepted
}

type cardState struct {
	left   api.Visits
	orders [ordersPerCard]api.OrderState
}

// after is the card as one cashier with one book would keep it.
func (s cardState) after(m move) (cardState, moveResult) {
	switch state := s.orders[m.order]; {
	case m.kind == "":
	case m.kind == api.Reversals.Kind && state == api.Charged:
		s.left++
		s.orders[m.order] = api.Reversed
	case m.kind == api.Reversals.Kind:
		return s, moveResult{outcome: string(api.AlreadyReversed)}
	case state == api.Charged:
		return s, moveResult{outcome: "duplicate"}
	case state == api.Reversed:
		return s, moveResult{outcome: string(api.OrderReversed)}
	case s.left == 0:
		return s, moveResult{outcome: string(api.NoVisitsLeft)}
	default:
		s.left--
		s.orders[m.order] = api.Charged
	}
	return s, moveResult{"accepted", s.left}
}

var cardModel = porcupine.Model{
	Init: func() any { return cardState{left: visitsPerCard} },
	Step: func(state, input, output any) (bool, any) {
		next, want := state.(cardState).after(input.(move))
		return output == want, next
	},
}

func TestTwoHQProcessesAreLinearizable(t *testing.T) {
	OnBothEngines(t, func(t *testing.T, database string) {
		d := deploy(t, database, 2)
		Do(d.Chain, api.Services, api.Service{Code: "facial", Name: "Facial", Price: 150_00})
		product := d.Product(api.Product{Items: []api.Item{Facials(visitsPerCard)}})
		processes := []*client.Client{}
		for _, s := range d.servers {
			processes = append(processes, s.client(d.Chain))
		}
		outcomes := map[string]int{}
		for n := range 20 {
			card := api.CardNumber(fmt.Sprint(n))
			d.Member(card, product)
			histories := make([][]porcupine.Operation, 6)
			var callers errgroup.Group
			for i := range histories {
				callers.Go(func() (err error) {
					histories[i], err = playCard(t, card, processes)
					return err
				})
			}
			if n%5 == 4 {
				time.Sleep(5 * time.Millisecond)
				d.killHQ(n % 2)
			}
			Check(t, callers.Wait())
			history := slices.Concat(histories...)
			if porcupine.CheckOperationsTimeout(cardModel, history, time.Minute) != porcupine.Ok {
				t.Fatalf("no order of these explains them: %+v", history)
			}
			for _, op := range history {
				outcomes[op.Output.(moveResult).outcome]++
			}
			// The checker must object to a look-up, after all the rest, that is one visit out.
			stale := porcupine.Operation{Input: move{}, Output: moveResult{"accepted", d.Left(card) + 1}, Call: 1 << 62, Return: 1 << 62}
			Equal(t, porcupine.CheckOperationsTimeout(cardModel, append(history, stale), time.Minute), porcupine.Illegal)
		}
		Equal(
			t, slices.Sorted(maps.Keys(outcomes)),
			[]string{"accepted", "already_reversed", "duplicate", "no_visits_left", "order_reversed"},
		)
	})
}

var testsBegan = time.Now()

// playCard is one caller's moves, each through either process. A move lasts from
// its first attempt to its verdict.
func playCard(t *testing.T, card api.CardNumber, processes []*client.Client) (history []porcupine.Operation, err error) {
	either := func() *client.Client { return processes[rand.IntN(len(processes))] }
	holders := map[int]api.Key{}
	for range 20 {
		m := move{api.Redemptions.Kind, rand.IntN(ordersPerCard)}
		began := time.Since(testsBegan)
		op := client.Prepare(api.Redemptions, Swipe(card, api.Order(fmt.Sprint(m.order))))
		result := moveResult{}
		if holders[m.order] != "" {
			m.kind = api.Reversals.Kind
			op = client.Prepare(api.Reversals, api.Reverse{Operation: holders[m.order], Reason: "mistake"})
		}
		if rand.IntN(3) == 0 {
			found, err := client.Ask(t.Context(), either(), api.GetCard, api.CardQuery{Number: card})
			if err != nil {
				continue // it changed nothing, and showed nothing
			}
			m.kind = ""
			result = moveResult{"accepted", *found.Packs[0].Items[0].Remaining}
		} else {
			verdict, err := insist(t.Context(), op, either)
			if err != nil {
				return nil, err
			}
			var body api.Redemption
			_ = json.Unmarshal(verdict.Body, &body) // Send has parsed it once already
			result.outcome = outcomeOf(verdict)
			if result.outcome == "accepted" {
				result.left = *body.Remaining
			} else if body.Duplicate {
				holders[m.order] = body.Original
			}
		}
		history = append(history, porcupine.Operation{Input: m, Output: result, Call: int64(began), Return: int64(time.Since(testsBegan))})
	}
	return history, nil
}
