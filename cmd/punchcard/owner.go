package main

import (
	"context"
	"fmt"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/words"
)

// An owner is a command's connection, open.
type owner struct {
	output
	ctx       context.Context
	hq        *client.Client
	catalogue api.Catalogue
}

// save makes an operation, and says so.
func save[Request any](o *owner, route api.Route[Request, api.Saved], request Request) error {
	if _, err := client.Do(o.ctx, o.hq, route, request); err != nil {
		return err
	}
	return o.say(request, "Saved.")
}

// findByCode finds the thing that a command names.
func findByCode[Thing any, Code ~string](things []Thing, code Code, codeOf func(Thing) Code) (thing Thing, err error) {
	for _, thing := range things {
		if codeOf(thing) == code {
			return thing, nil
		}
	}
	return thing, fmt.Errorf("there is no %q; `list` shows the codes", code)
}

func (o *owner) words() *words.Words { return words.New(words.English, o.catalogue.Chain) }

// price reads an amount as a person writes it, such as 150.00. If none is given, it is the old one.
func (o *owner) price(text string, old api.Money) (api.Money, error) {
	if text == "" {
		return old, nil
	}
	price, valid := o.words().ParseMoney(text)
	if !valid {
		return 0, fmt.Errorf("%q is not a price such as %s", text, o.words().Money(150_00))
	}
	return price, nil
}
