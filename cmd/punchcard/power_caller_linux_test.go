package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

const (
	powerTopUp = 1_00

	// Each round is a top-up, a pack of ten, and eleven swipes, of which the last is refused.
	stepsInRound = 13
)

// A powerCaller works on a card of its own, and so knows from its verdicts what the card must hold.
type powerCaller struct {
	hq     *client.Client
	card   api.CardNumber
	told   []toldVerdict
	visits api.Visits
	money  api.Money
}

type toldVerdict struct {
	operation client.Operation
	verdict   client.Verdict
}

// next is the same operation, under the same key, until it has a verdict.
func (c *powerCaller) next() client.Operation {
	step := len(c.told)
	name := fmt.Sprintf("power-%s-%08d", c.card, step)
	who := api.Who{Card: c.card}
	where := api.Where{Branch: "east"}
	var operation client.Operation
	switch step % stepsInRound {
	case 0:
		operation = client.Prepare(api.TopUps, api.TopUp{Who: who, Where: where, Cash: powerTopUp})
	case 1:
		operation = client.Prepare(api.Sales, api.Sell{Who: who, Where: where, Lines: []api.SaleLine{{Product: "ten"}}})
	default:
		operation = client.Prepare(api.Redemptions, Swipe(c.card, api.Order(name)))
	}
	operation.Key = api.Key(name)
	return operation
}

// send makes one attempt at the next operation.
func (c *powerCaller) send(ctx context.Context) error {
	operation := c.next()
	verdict, err := c.hq.Send(ctx, operation)
	if err != nil {
		return err
	}
	c.told = append(c.told, toldVerdict{operation, verdict})
	if verdict.Status != http.StatusCreated {
		return nil
	}
	switch operation.Kind {
	case api.TopUps.Kind:
		c.money += powerTopUp
	case api.Sales.Kind:
		c.visits += 10
	default:
		c.visits--
	}
	return nil
}

// replay sends every operation again, and requires the verdict that it had, to the byte.
func (c *powerCaller) replay(ctx context.Context) error {
	for _, told := range c.told {
		key := told.operation.Key
		again, err := c.hq.Send(ctx, told.operation)
		if err != nil {
			return fmt.Errorf("sending %s again: %w", key, err)
		}
		if !again.Replayed {
			return fmt.Errorf("HQ has lost its verdict on %s", key)
		}
		if again.Status != told.verdict.Status || !bytes.Equal(again.Body, told.verdict.Body) {
			return fmt.Errorf("the verdict on %s was %s and is now %s", key, told.verdict.Body, again.Body)
		}
	}
	return nil
}

// checkRefusals requires that only the last swipe of each round was refused.
// An HQ that refused everything would otherwise have no balance to lose.
func (c *powerCaller) checkRefusals() error {
	for step, told := range c.told {
		refused := told.verdict.Status != http.StatusCreated
		endsRound := step%stepsInRound == stepsInRound-1
		if refused != endsRound {
			return fmt.Errorf("%s had the wrong verdict: %s", told.operation.Key, told.verdict.Body)
		}
	}
	return nil
}
