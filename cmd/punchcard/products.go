package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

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

// Run checks all the flags before it adds any service, so that a mistake changes nothing.
func (c addProduct) Run(o *owner) error {
	item, err := c.item()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(o.catalogue.Products, func(p api.Product) bool { return p.Code == c.Code }) {
		return fmt.Errorf("there is already a product %q", c.Code)
	}
	price, err := o.price(c.Price, 0)
	if err != nil {
		return err
	}
	var newServices []api.Service
	for _, text := range c.Service {
		service, isNew, err := o.parseService(text)
		if err != nil {
			return err
		}
		item.Services = append(item.Services, service.Code)
		if isNew {
			newServices = append(newServices, service)
		}
	}
	for _, service := range newServices {
		if _, err := client.Do(o.ctx, o.hq, api.Services, service); err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Added the service %s.\n", service.Code)
	}
	return save(o, api.Products, api.Product{
		Code: c.Code, Name: c.Name, Price: price, ValidDays: c.ValidDays, ValidMonths: c.ValidMonths, Items: []api.Item{item},
	})
}

// item is the product's one item, with its visits and limits but no services yet.
func (c addProduct) item() (api.Item, error) {
	var item api.Item
	if c.Visits != nil {
		if *c.Visits < 1 {
			return item, api.BadField("--visits", "must be at least 1; for a pass, use --unlimited")
		}
		item.Visits = *c.Visits
	}
	limits := []api.Limit{{Per: api.PerDay, Max: c.PerDay}, {Per: api.PerWeek, Max: c.PerWeek}, {Per: api.PerMonth, Max: c.PerMonth}}
	item.Limits = slices.DeleteFunc(limits, func(limit api.Limit) bool { return limit.Max == 0 })
	return item, nil
}

// parseService reads CODE or CODE=PRICE. With a price, an unknown code is a new service.
func (o *owner) parseService(text string) (service api.Service, isNew bool, err error) {
	name, listPrice, priced := strings.Cut(text, "=")
	code := api.ServiceCode(name)
	exists := slices.ContainsFunc(o.catalogue.Services, func(s api.Service) bool { return s.Code == code })
	if priced && !exists {
		price, err := o.price(listPrice, 0)
		return api.Service{Code: code, Name: api.Name(name), Price: price}, true, err
	}
	known, err := o.service(code)
	if err != nil {
		return known, false, err
	}
	price, err := o.price(listPrice, known.Price)
	if err != nil {
		return known, false, err
	}
	if price != known.Price {
		return known, false, fmt.Errorf("%s already has the list price %s; `service edit` changes it", code, o.words().Money(known.Price))
	}
	return known, false, nil
}

type editProduct struct {
	Code    api.ProductCode `arg:""`
	Name    api.Name
	Price   string
	Retired *bool `negatable:"" help:"Take it off sale."`
	validity
}

func (c editProduct) Run(o *owner) error {
	product, err := findByCode(o.catalogue.Products, c.Code, func(p api.Product) api.ProductCode { return p.Code })
	if err != nil {
		return err
	}
	price, err := o.price(c.Price, product.Price)
	if err != nil {
		return err
	}
	product.Name = cmp.Or(c.Name, product.Name)
	product.Price = price
	if c.Retired != nil {
		product.Retired = *c.Retired
	}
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
