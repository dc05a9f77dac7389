package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
)

type initCommand struct {
	database
	output
	Name     api.Name         `required:"" help:"The chain's name."`
	Timezone string           `required:"" placeholder:"Asia/Shanghai" help:"The time zone of the business day, for all branches."`
	Cutoff   string           `default:"04:00" help:"When the business day begins."`
	Currency string           `required:"" placeholder:"CNY" help:"The currency's ISO 4217 code."`
	Branch   []api.BranchCode `help:"Open these branches too, each named by its code."`
}

func (c initCommand) Run(ctx context.Context) error {
	token, err := hq.Init(ctx, c.DB, api.Chain{Name: c.Name, Timezone: c.Timezone, Cutoff: c.Cutoff, Currency: strings.ToUpper(c.Currency)})
	if err != nil {
		return err
	}
	err = c.say(map[string]api.Secret{"token": token}, "The owner's token may do everything, and is shown only now:\n\n%s", token)
	if err != nil {
		return err
	}
	return c.openBranches(ctx)
}

func (c initCommand) openBranches(ctx context.Context) error {
	if len(c.Branch) == 0 {
		return nil
	}
	ledger, err := hq.Open(ctx, c.DB, hq.Options{})
	if err != nil {
		return err
	}
	defer ledger.Close()
	operator := client.Through(ledger, api.Credentials{})
	for _, code := range c.Branch {
		if _, err := client.Do(ctx, operator, api.Branches, api.Branch{Code: code, Name: api.Name(code)}); err != nil {
			return fmt.Errorf("opening the branch %s: %w", code, err)
		}
	}
	return nil
}

// Validate runs before anything is made.
func (c initCommand) Validate() error {
	for i, code := range c.Branch {
		if !code.Valid() || slices.Contains(c.Branch[:i], code) {
			return fmt.Errorf("--branch %q: give each branch once, as a short code without spaces", code)
		}
	}
	return nil
}
