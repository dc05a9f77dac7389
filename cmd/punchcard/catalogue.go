package main

import (
	"cmp"
	"reflect"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

type branchCommand struct {
	connection
	Add    addBranch    `cmd:"" help:"Open a branch."`
	Rename renameBranch `cmd:"" help:"Rename a branch."`
	List   listBranches `cmd:"" help:"List the branches."`
}

type addBranch struct {
	Code api.BranchCode `arg:"" help:"Short, without spaces."`
	Name api.Name       `arg:""`
}

func (c addBranch) Run(o *owner) error { return save(o, api.Branches, api.Branch(c)) }

type renameBranch addBranch

func (c renameBranch) Run(o *owner) error { return save(o, api.BranchEdits, api.Branch(c)) }

type listBranches struct{}

func (listBranches) Run(o *owner) error {
	return list(o.output, o.catalogue.Branches, "CODE\tNAME", func(b api.Branch) []any { return []any{b.Code, b.Name} })
}

type serviceCommand struct {
	connection
	Add  addService   `cmd:"" help:"Add a service."`
	Edit editService  `cmd:"" help:"Change a service's name or list price."`
	List listServices `cmd:"" help:"List the services."`
}

type addService struct {
	Code  api.ServiceCode `arg:"" help:"Short, without spaces."`
	Name  api.Name        `arg:""`
	Price string          `required:"" help:"The list price of one visit."`
}

func (c addService) Run(o *owner) error {
	price, err := o.price(c.Price, 0)
	if err != nil {
		return err
	}
	return save(o, api.Services, api.Service{Code: c.Code, Name: c.Name, Price: price})
}

func (o *owner) service(code api.ServiceCode) (api.Service, error) {
	return findByCode(o.catalogue.Services, code, func(s api.Service) api.ServiceCode { return s.Code })
}

type editService struct {
	Code  api.ServiceCode `arg:""`
	Name  api.Name
	Price string
}

func (c editService) Run(o *owner) error {
	service, err := o.service(c.Code)
	if err != nil {
		return err
	}
	price, err := o.price(c.Price, service.Price)
	if err != nil {
		return err
	}
	return save(o, api.ServiceEdits, api.Service{Code: c.Code, Name: cmp.Or(c.Name, service.Name), Price: price})
}

type listServices struct{}

func (listServices) Run(o *owner) error {
	return list(
		o.output, o.catalogue.Services, "CODE\tNAME\tPRICE",
		func(s api.Service) []any { return []any{s.Code, s.Name, o.words().Money(s.Price)} },
	)
}

type settingsCommand struct {
	connection
	IdleLockMinutes    *int `help:"Lock a desk after this long without a key."`
	UnconfirmedPerCard *int `help:"How many swipes of one card a desk may hold unconfirmed; 0 for no cap."`
}

func (c *settingsCommand) Run(o *owner) error {
	settings := o.catalogue.Settings
	if c.IdleLockMinutes != nil {
		settings.IdleLockMinutes = *c.IdleLockMinutes
	}
	if c.UnconfirmedPerCard != nil {
		settings.UnconfirmedPerCard = *c.UnconfirmedPerCard
	}
	if !reflect.DeepEqual(settings, o.catalogue.Settings) {
		if _, err := client.Do(o.ctx, o.hq, api.SettingEdits, settings); err != nil {
			return err
		}
	}
	return o.say(settings, "--idle-lock-minutes %d\n--unconfirmed-per-card %d", settings.IdleLockMinutes, settings.UnconfirmedPerCard)
}
