package main

import (
	"errors"
	"fmt"
	"strings"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/words"
)

type reconcileCommand struct{ connection }

func (*reconcileCommand) Run(o *owner) error {
	books, err := client.Ask(o.ctx, o.hq, api.GetReconciliation, api.Nothing{})
	if err != nil {
		return err
	}
	var text strings.Builder
	if books.Reviews > 0 {
		fmt.Fprintf(&text, "New reviews for the managers, of possible double charges or uses of a blocked card: %d\n", books.Reviews)
	}
	if len(books.Differences) == 0 {
		return o.say(books.Differences, "%sThe books agree.", text.String())
	}
	for _, difference := range books.Differences {
		text.WriteString(o.describeDifference(difference))
	}
	printErr := o.say(books.Differences, "%s", text.String())
	total := len(books.Differences) + int(books.More)
	return errors.Join(fmt.Errorf("the books do not agree: %d differences", total), printErr)
}

// describeDifference gives a difference, the entries behind it, and the command that ends it.
func (o *owner) describeDifference(d api.Difference) string {
	var text strings.Builder
	w := o.words()
	fmt.Fprintf(&text, "%s, of %s: stored %d, computed %d\n", d.Figure, words.Plain(d.Subject), d.Stored, d.Computed)
	for _, e := range d.Entries {
		fmt.Fprintf(&text, "  %s  lot %d  %-11s %+6d %12s  %s\n", w.Stamp(e.At), e.Lot, e.Cause, e.Quantity, w.Money(e.Value), e.Operation)
	}
	if d.Repair != nil {
		fmt.Fprintf(&text, "  To end it: punchcard repair %s --reason \"...\"\n", repairFlags(*d.Repair))
	}
	return text.String()
}

func repairFlags(damage api.Damage) string {
	switch {
	case damage.Lot != 0:
		return fmt.Sprint("--lot ", damage.Lot)
	case damage.Totals:
		return "--totals"
	default:
		return fmt.Sprintf("--desk %s --day %s", damage.Desk, damage.Day)
	}
}

type repairCommand struct {
	connection
	Lot    int64         `help:"Make this lot what its entries add up to."`
	Totals bool          `help:"Work the daily totals out again."`
	Desk   api.TokenName `and:"record" help:"Accept what differs between this desk's record of --day and HQ's."`
	Day    api.Day       `and:"record" placeholder:"YYYY-MM-DD"`
	Reason api.Name      `required:""`
}

func (c *repairCommand) Run(o *owner) error {
	return save(o, api.Repairs, api.Repair{Damage: api.Damage{Lot: c.Lot, Totals: c.Totals, Desk: c.Desk, Day: c.Day}, Reason: c.Reason})
}
