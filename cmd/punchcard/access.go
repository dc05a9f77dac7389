package main

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"math/big"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

type staffCommand struct {
	connection
	Add  addStaff  `cmd:"" help:"Add someone, and print their PIN."`
	Edit editStaff `cmd:"" help:"Change someone's name, role or branches, or record that they left."`
	PIN  resetPIN  `cmd:"" name:"pin" help:"Give someone a new PIN, which also ends a lock-out."`
	List listStaff `cmd:"" help:"List the staff."`
}

type chosenPIN struct {
	PIN api.PIN `name:"pin" help:"4 to 12 digits. The default is 6 at random."`
}

func (c chosenPIN) save(o *owner, route api.Route[api.StaffForm, api.Saved], person api.Staff) error {
	if person.Role == api.Performer {
		return save(o, route, api.StaffForm{Staff: person})
	}
	random, err := rand.Int(rand.Reader, big.NewInt(1e6))
	if err != nil {
		return err
	}
	form := api.StaffForm{Staff: person, PIN: cmp.Or(c.PIN, api.PIN(fmt.Sprintf("%06d", random)))}
	if _, err := client.Do(o.ctx, o.hq, route, form); err != nil {
		return err
	}
	return o.say(form, "The PIN of %s is %s. It is shown only now.", person.Code, form.PIN)
}

type addStaff struct {
	Code   api.StaffCode    `arg:"" help:"Short, without spaces."`
	Name   api.Name         `arg:""`
	Role   api.Role         `enum:"performer,cashier,manager,owner" default:"cashier" help:"One of ${enum}. A performer has no PIN."`
	Branch []api.BranchCode `help:"Where they work. An owner needs none."`
	chosenPIN
}

func (c addStaff) Run(o *owner) error {
	return c.save(o, api.StaffAdditions, api.Staff{Code: c.Code, Name: c.Name, Role: c.Role, Branches: c.Branch})
}

func (o *owner) person(code api.StaffCode) (api.Staff, error) {
	return one(o.catalogue.Staff, code, func(s api.Staff) api.StaffCode { return s.Code })
}

type editStaff struct {
	Code   api.StaffCode `arg:""`
	Name   api.Name
	Role   api.Role
	Branch []api.BranchCode `help:"All the branches where they now work."`
	Left   *bool            `negatable:"" help:"They no longer work here."`
}

func (c editStaff) Run(o *owner) error {
	person, err := o.person(c.Code)
	if err != nil {
		return err
	}
	person.Name = cmp.Or(c.Name, person.Name)
	person.Role = cmp.Or(c.Role, person.Role)
	person.Left = *cmp.Or(c.Left, &person.Left)
	if c.Branch != nil {
		person.Branches = c.Branch
	}
	return save(o, api.StaffEdits, api.StaffForm{Staff: person})
}

type resetPIN struct {
	Code api.StaffCode `arg:""`
	chosenPIN
}

func (c resetPIN) Run(o *owner) error {
	person, err := o.person(c.Code)
	if err == nil && person.Role == api.Performer {
		err = fmt.Errorf("%s is a performer, and does not sign in", c.Code)
	}
	if err != nil {
		return err
	}
	return c.save(o, api.StaffEdits, person)
}

type listStaff struct{}

func (listStaff) Run(o *owner) error {
	return list(
		o.output, o.catalogue.Staff, "CODE\tNAME\tROLE\tBRANCHES\tLEFT",
		func(s api.Staff) []any { return []any{s.Code, s.Name, s.Role, s.Branches, s.Left} },
	)
}

type tokenCommand struct {
	connection
	Add    addToken    `cmd:"" help:"Make a token for an integration."`
	Rotate rotateToken `cmd:"" help:"Replace a token's secret. The owner's is named owner."`
	Revoke revoke      `cmd:"" help:"End a token. Rotating it brings it back."`
	List   listTokens  `cmd:"" help:"List the tokens."`
}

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
		contact := "never"
		switch {
		case d.Revoked:
			state = "revoked"
		case d.Kind == api.EnrolmentToken:
			state = "code until " + o.words().Stamp(d.ExpiresAt)
		}
		if d.LastContact != 0 {
			contact = o.words().Stamp(d.LastContact)
		}
		offset := (time.Duration(d.ClockOffset) * time.Millisecond).Round(time.Second)
		return []any{d.Name, d.Branch, state, contact, fmt.Sprint(d.Queued), d.Version, offset.String(), d.Alarm}
	})
}

type auditCommand struct{ connection }

func (*auditCommand) Run(o *owner) error {
	var changes []api.Change
	for page := (api.Page[api.Change]{Next: "0"}); page.Next != ""; changes = append(changes, page.Items...) {
		var err error
		page, err = client.Ask(o.ctx, o.hq, api.GetAudit, api.After{After: page.Next})
		if err != nil {
			return err
		}
	}
	return list(o.output, changes, "AT\tWHAT\tTOKEN\tSTAFF\tFROM\tBEFORE\tAFTER", func(c api.Change) []any {
		return []any{o.words().Stamp(c.At), c.Kind, cmp.Or(c.Token, "(database)"), c.Staff, c.Address, string(c.Before), string(c.After)}
	})
}
