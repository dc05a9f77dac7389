package main

import (
	"fmt"
	"strings"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

type closeDayCommand struct {
	connection
	Branch api.BranchCode `arg:""`
	Day    api.Day        `arg:"" help:"The business day, as YYYY-MM-DD."`
	Cash   string         `help:"The cash in the till, without its float. Leave it out to see the figures and close nothing."`
	Note   api.Name
}

func (c *closeDayCommand) Run(o *owner) error {
	if c.Cash == "" {
		return c.showDay(o)
	}
	counted, err := o.price(c.Cash, 0)
	if err != nil {
		return err
	}
	request := api.CloseDay{Where: api.Where{Branch: c.Branch}, Day: c.Day, Counted: counted, Note: c.Note}
	closed, err := client.Do(o.ctx, o.hq, api.DayCloses, request)
	if err != nil {
		return err
	}
	return o.say(closed, "%s", o.describeClose(closed))
}

// showDay prints the day's figures, and closes nothing.
func (c *closeDayCommand) showDay(o *owner) error {
	day, err := client.Ask(o.ctx, o.hq, api.GetSummary, api.SummaryQuery{Day: c.Day, Branch: c.Branch})
	if err != nil {
		return err
	}
	switch {
	case day.Close == nil:
		return o.say(day, "%s%sNot closed. Give --cash to close it.", o.describeFigures(day.Figures), o.describeLooseEnds(day.Loose))
	case day.Additions == nil:
		return o.say(day, "%s", o.describeClose(*day.Close))
	default:
		return o.say(day, "%s\n\nSince the close:\n%s", o.describeClose(*day.Close), o.describeFigures(*day.Additions))
	}
}

func (o *owner) describeFigures(f api.Figures) string {
	var text strings.Builder
	money := o.words().Money
	fmt.Fprintf(&text, "Sales %s, top-ups %s, refunds %s\n", money(f.Sales), money(f.TopUps), money(f.Refunds))
	for _, takings := range f.Takings {
		fmt.Fprintf(&text, "  %-8s %12s\n", takings.With, money(takings.Amount))
	}
	fmt.Fprintf(&text, "Redemptions %d, worth %s\n", f.Redemptions.Count, money(f.Redemptions.Value))
	return text.String()
}

func (o *owner) describeLooseEnds(loose api.Loose) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Open reviews %d\n", loose.OpenReviews)
	for _, desk := range loose.Desks {
		fmt.Fprintf(&text, "Desk %s may hold unsent swipes: %d at its last contact\n", desk.Name, desk.Queued)
	}
	return text.String()
}

func (o *owner) describeClose(c api.DayClose) string {
	w := o.words()
	return fmt.Sprintf("%s%sClosed at %s. Cash counted %s, expected %s, difference %s.",
		o.describeFigures(c.Figures), o.describeLooseEnds(c.Loose), w.Stamp(c.At), w.Money(c.Counted), w.Money(c.Cash()), w.Money(c.Over))
}
