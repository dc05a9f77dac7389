package main

import (
	"fmt"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

type tokenCommand struct {
	connection
	Add    addToken    `cmd:"" help:"Make a token for an integration."`
	Rotate rotateToken `cmd:"" help:"Replace a token's secret. The owner's is named owner."`
	Revoke revoke      `cmd:"" help:"End a token. Rotating it brings it back."`
	List   listTokens  `cmd:"" help:"List the tokens."`
}

// issue makes an operation that gives a secret, and prints its name and that secret in a format.
func issue[Request any](o *owner, route api.Route[Request, api.Issued], request Request, format string) error {
	issued, err := client.Do(o.ctx, o.hq, route, request)
	if err != nil {
		return err
	}
	return o.say(issued, format, issued.Name, issued.Secret)
}

const tokenShown = "The token %s is shown only now:\n\n%s"

type addToken struct {
	Name   api.TokenName  `arg:""`
	Scope  []api.Scope    `required:"" help:"Any of read, redeem, sell, spend, discount, give, reverse, stock, reports, catalogue."`
	Branch api.BranchCode `help:"Limit it to one branch."`
}

func (c addToken) Run(o *owner) error {
	return issue(o, api.Tokens, api.NewToken{Name: c.Name, Scopes: c.Scope, Branch: c.Branch}, tokenShown)
}

type rotateToken revoke

func (c rotateToken) Run(o *owner) error {
	return issue(o, api.Rotations, api.NamedToken(c), tokenShown)
}

type revoke struct {
	Name api.TokenName `arg:""`
}

func (c revoke) Run(o *owner) error { return save(o, api.Revocations, api.NamedToken(c)) }

type listTokens struct{}

func (listTokens) Run(o *owner) error {
	page, err := client.Ask(o.ctx, o.hq, api.GetTokens, api.Nothing{})
	if err != nil {
		return err
	}
	return list(
		o.output, page.Items, "NAME\tKIND\tBRANCH\tSCOPES\tREVOKED\tSUSPENDED",
		func(t api.Token) []any { return []any{t.Name, t.Kind, t.Branch, t.Scopes, t.Revoked, t.Suspended} },
	)
}

type desksCommand struct {
	connection
	Enrol  enrolDesk `cmd:"" aliases:"enroll" help:"Make a one-time code for a desk."`
	Revoke revoke    `cmd:"" help:"Cut a desk off. It keeps its queue."`
	List   listDesks `cmd:"" help:"List the desks, as of their last contact."`
}

type enrolDesk struct {
	Branch api.BranchCode `arg:""`
	Name   api.TokenName  `help:"The default is the branch and a number. A known desk's name enrols it again."`
	Hours  int            `default:"24" help:"How long the code lasts."`
}

func (c enrolDesk) Run(o *owner) error {
	return issue(
		o, api.EnrolmentCodes, api.NewEnrolment(c),
		"On the machine that is to be %s, run `punchcard desk` and paste this code:\n\n%s",
	)
}

type listDesks struct{}

func (listDesks) Run(o *owner) error {
	page, err := client.Ask(o.ctx, o.hq, api.GetDesks, api.Nothing{})
	if err != nil {
		return err
	}
	return list(o.output, page.Items, "NAME\tBRANCH\tSTATE\tLAST CONTACT\tQUEUED\tVERSION\tCLOCK AHEAD\tALARM", func(d api.Desk) []any {
		state := "enrolled"
		switch {
		case d.Revoked:
			state = "revoked"
		case d.Kind == api.EnrolmentToken:
			state = "code until " + o.words().Stamp(d.ExpiresAt)
		}
		contact := "never"
		if d.LastContact != 0 {
			contact = o.words().Stamp(d.LastContact)
		}
		offset := (time.Duration(d.ClockOffset) * time.Millisecond).Round(time.Second)
		return []any{d.Name, d.Branch, state, contact, fmt.Sprint(d.Queued), d.Version, offset.String(), d.Alarm}
	})
}
