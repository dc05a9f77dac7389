package main

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/words"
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

func (o *owner) words() *words.Words { return words.New(words.English, o.catalogue.Chain) }

// price reads an amount in major units, and keeps the old one if none is given.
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

type editService struct {
	Code  api.ServiceCode `arg:""`
	Name  api.Name
	Price string
}

func (c editService) Run(o *owner) error {
	service, unknown := one(o.catalogue.Services, c.Code, func(s api.Service) api.ServiceCode { return s.Code })
	price, err := o.price(c.Price, service.Price)
	if err := cmp.Or(unknown, err); err != nil {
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

type productCommand struct {
	connection
	Add  addProduct   `cmd:"" help:"Put a pack on sale."`
	Edit editProduct  `cmd:"" help:"Change or retire a product. Packs already sold keep their terms."`
	List listProducts `cmd:"" help:"List the products."`
}

type validity struct {
	ValidDays   int `xor:"validity" help:"Days from the sale, counting the first. The default is for ever."`
	ValidMonths int `xor:"validity" help:"Months from the sale."`
}

type addProduct struct {
	Code      api.ProductCode `arg:"" help:"Short, without spaces."`
	Name      api.Name        `arg:""`
	Price     string          `required:""`
	Service   []string        `required:"" placeholder:"CODE[=PRICE]" help:"What a visit is good for. With a list price, a new service is added too."`
	Visits    *api.Visits     `required:"" xor:"visits"`
	Unlimited bool            `required:"" xor:"visits" help:"A pass, with no count of visits."`
	PerDay    api.Visits      `help:"At most this many visits a business day."`
	PerWeek   api.Visits      `help:"At most this many a week."`
	PerMonth  api.Visits      `help:"At most this many a month."`
	validity
}

func (c addProduct) Run(o *owner) error {
	var item api.Item
	if c.Visits != nil {
		item.Visits = *c.Visits
		if item.Visits < 1 {
			return api.BadField("--visits", "must be at least 1; for a pass, use --unlimited")
		}
	}
	item.Limits = slices.DeleteFunc(
		[]api.Limit{{Per: api.PerDay, Max: c.PerDay}, {Per: api.PerWeek, Max: c.PerWeek}, {Per: api.PerMonth, Max: c.PerMonth}},
		func(limit api.Limit) bool { return limit.Max == 0 },
	)
	price, err := o.price(c.Price, 0)
	if _, free := one(o.catalogue.Products, c.Code, func(p api.Product) api.ProductCode { return p.Code }); free == nil {
		return fmt.Errorf("there is already a product %q", c.Code)
	}
	if err != nil {
		return err
	}
	var added []api.Service
	for _, text := range c.Service {
		service, isNew, err := o.service(text)
		if err != nil {
			return err
		}
		item.Services = append(item.Services, service.Code)
		if isNew {
			added = append(added, service)
		}
	}
	for _, service := range added {
		if _, err := client.Do(o.ctx, o.hq, api.Services, service); err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Added the service %s.\n", service.Code)
	}
	return save(
		o, api.Products,
		api.Product{Code: c.Code, Name: c.Name, Price: price, ValidDays: c.ValidDays, ValidMonths: c.ValidMonths, Items: []api.Item{item}},
	)
}

// service reads CODE or CODE=PRICE.
func (o *owner) service(text string) (service api.Service, isNew bool, err error) {
	code, listPrice, priced := strings.Cut(text, "=")
	known, unknown := one(o.catalogue.Services, api.ServiceCode(code), func(s api.Service) api.ServiceCode { return s.Code })
	price, err := o.price(listPrice, known.Price)
	switch {
	case err != nil:
		return known, false, err
	case unknown != nil && priced:
		return api.Service{Code: api.ServiceCode(code), Name: api.Name(code), Price: price}, true, nil
	case price != known.Price:
		return known, false, fmt.Errorf("%s already has the list price %s; `service edit` changes it", code, o.words().Money(known.Price))
	default:
		return known, false, unknown
	}
}

type editProduct struct {
	Code    api.ProductCode `arg:""`
	Name    api.Name
	Price   string
	Retired *bool `negatable:"" help:"Take it off sale."`
	validity
}

func (c editProduct) Run(o *owner) error {
	product, unknown := one(o.catalogue.Products, c.Code, func(p api.Product) api.ProductCode { return p.Code })
	price, err := o.price(c.Price, product.Price)
	if err := cmp.Or(unknown, err); err != nil {
		return err
	}
	product.Name = cmp.Or(c.Name, product.Name)
	product.Price = price
	product.Retired = *cmp.Or(c.Retired, &product.Retired)
	if c.validity != (validity{}) {
		product.ValidDays = c.ValidDays
		product.ValidMonths = c.ValidMonths
	}
	return save(o, api.ProductEdits, product)
}

type listProducts struct{}

func (listProducts) Run(o *owner) error {
	return list(o.output, o.catalogue.Products, "CODE\tNAME\tPRICE\tDAYS\tMONTHS\tITEMS\tRETIRED", func(p api.Product) []any {
		var items []string
		for _, item := range p.Items {
			items = append(items, cmp.Or(cell(item.Visits), "unlimited"), cell(item.Services))
			for _, limit := range item.Limits {
				items = append(items, fmt.Sprintf("(%d a %s)", limit.Max, limit.Per))
			}
		}
		return []any{p.Code, p.Name, o.words().Money(p.Price), p.ValidDays, p.ValidMonths, items, p.Retired}
	})
}

type settingsCommand struct {
	connection
	IdleLockMinutes    *int `help:"Lock a desk after this long without a key."`
	UnconfirmedPerCard *int `help:"How many swipes of one card a desk may hold unconfirmed; 0 for no cap."`
}

func (c *settingsCommand) Run(o *owner) error {
	settings := o.catalogue.Settings
	settings.IdleLockMinutes = *cmp.Or(c.IdleLockMinutes, &settings.IdleLockMinutes)
	settings.UnconfirmedPerCard = *cmp.Or(c.UnconfirmedPerCard, &settings.UnconfirmedPerCard)
	if !reflect.DeepEqual(settings, o.catalogue.Settings) {
		if _, err := client.Do(o.ctx, o.hq, api.SettingEdits, settings); err != nil {
			return err
		}
	}
	return o.say(settings, "--idle-lock-minutes %d\n--unconfirmed-per-card %d", settings.IdleLockMinutes, settings.UnconfirmedPerCard)
}
