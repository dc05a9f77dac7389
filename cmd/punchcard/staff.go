package main

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"math/big"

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

// save stores a person with the PIN that was given, or a random one, and prints it.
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
	return findByCode(o.catalogue.Staff, code, func(s api.Staff) api.StaffCode { return s.Code })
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
	if c.Left != nil {
		person.Left = *c.Left
	}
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
	if err != nil {
		return err
	}
	if person.Role == api.Performer {
		return fmt.Errorf("%s is a performer, and does not sign in", c.Code)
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
