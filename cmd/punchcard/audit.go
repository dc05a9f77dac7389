package main

import (
	"cmp"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

type auditCommand struct{ connection }

func (*auditCommand) Run(o *owner) error {
	var changes []api.Change
	next := api.Cursor("0")
	for next != "" {
		page, err := client.Ask(o.ctx, o.hq, api.GetAudit, api.After{After: next})
		if err != nil {
			return err
		}
		changes = append(changes, page.Items...)
		next = page.Next
	}
	return list(o.output, changes, "AT\tWHAT\tTOKEN\tSTAFF\tFROM\tBEFORE\tAFTER", func(c api.Change) []any {
		return []any{o.words().Stamp(c.At), c.Kind, cmp.Or(c.Token, "(database)"), c.Staff, c.Address, string(c.Before), string(c.After)}
	})
}
