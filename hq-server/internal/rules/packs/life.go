package packs

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// onPack finds a pack's open lots, calls change on them, and describes the pack as it then is.
func onPack(d *ledger.Draft, request api.OnPack, change func(lots []ledger.Lot) error) (api.PackChange, error) {
	result := api.PackChange{Verdict: d.Op.Verdict(), Reason: request.Reason}
	ref := ledger.Ref(request.Pack)
	lots := d.Pack(ref)
	switch {
	case len(d.Named(ref, ledger.Visits, ledger.Pass)) == 0:
		return result, api.NewProblem(api.UnknownPack, "there is no pack %s", ref)
	case len(lots) == 0:
		return result, api.NewProblem(api.PackClosed, "pack %s is closed", ref)
	}
	d.Effects.Member = lots[0].Member
	if err := d.Op.CheckTime(); err != nil {
		return result, err
	}
	if err := change(lots); err != nil {
		return result, err
	}
	after := d.Pack(ref)
	if len(after) == 0 { // all of it was given away, and its closed lots describe it
		for _, lot := range lots {
			after = append(after, d.Lot(lot.ID))
		}
	}
	result.Pack = describe(d.Catalogue, after, d.Effects.Member)[0]
	result.Pack.SharedWith = SharedWith(d, request.Pack)
	return result, nil
}

// Pause stops a pack from being used, and from expiring, until it is resumed.
func Pause(d *ledger.Draft, request api.OnPack) (api.PackChange, error) {
	return onPack(d, request, func(lots []ledger.Lot) error {
		if lots[0].Paused != 0 {
			return api.NewProblem(api.PackPaused, "the pack is paused already")
		}
		if lots[0].Expired(d.Op.Day) {
			return obstacle(d, lots[0], request.Branch)
		}
		d.Redate(lots, func(lot *ledger.Lot) { lot.Paused = d.Op.At })
		return nil
	})
}

// Resume moves a paused pack's last day on by the days that have passed.
func Resume(d *ledger.Draft, request api.OnPack) (api.PackChange, error) {
	return onPack(d, request, func(lots []ledger.Lot) error {
		if lots[0].Paused == 0 {
			return api.NewProblem(api.PackNotPaused, "the pack is not paused")
		}
		days := max(0, d.Op.Day.Since(d.Calendar.Day(lots[0].Paused)))
		d.Redate(lots, func(lot *ledger.Lot) {
			lot.Paused = 0
			if lot.LastDay != "" {
				lot.LastDay = lot.LastDay.Plus(days)
			}
		})
		return nil
	})
}

// Extend gives a pack another last day. An earlier one takes an extension back.
func Extend(d *ledger.Draft, request api.Extend) (api.PackChange, error) {
	return onPack(d, request.OnPack, func(lots []ledger.Lot) error {
		const longest = 36600 // days
		head := lots[0]
		switch {
		case head.LastDay == "":
			return api.NewProblem(api.PackHasNoEnd, "the pack has no last day")
		case request.LastDay == head.LastDay || request.LastDay < head.FirstDay || request.LastDay > d.Op.Day.Plus(longest):
			return api.NewProblem(api.WrongLastDay, "give another last day, from the pack's first to 100 years ahead")
		}
		d.Redate(lots, func(lot *ledger.Lot) { lot.LastDay = request.LastDay })
		return nil
	})
}

// Adjust gives free visits, or takes visits away, the free ones first.
func Adjust(d *ledger.Draft, request api.Adjust) (api.PackChange, error) {
	return onPack(d, request.OnPack, func(lots []ledger.Lot) error {
		item, err := countedItem(d, lots, request.Item, request.Take)
		if err != nil {
			return err
		}
		if *item.remaining()+request.Add > api.MaxVisits {
			return api.BadField("add", "would take the item over the limit of %d visits", api.MaxVisits)
		}
		if request.Add > 0 {
			free := item.head()
			free.Free = true
			free.Unknowns = 0
			d.Open(free, ledger.Adjusted, ledger.Quantity(request.Add), 0)
		}
		slices.Reverse(item.lots)
		d.Draw(item.lots, ledger.Adjusted, ledger.Quantity(request.Take))
		return nil
	})
}

// countedItem finds an item, counted from 1, that has at least so many visits.
func countedItem(d *ledger.Draft, lots []ledger.Lot, number int, wanted api.Visits) (item, error) {
	items := itemsOf(d.Catalogue, lots)
	i := max(number, 1) - 1
	if i >= len(items) || items[i].remaining() == nil {
		return item{}, api.NewProblem(api.UnknownItem, "the pack has no item %d that counts visits", i+1)
	}
	left := items[i].remaining()
	if *left < wanted {
		refusal := api.NewProblem(api.NoVisitsLeft, "%d visits are left", *left)
		refusal.Remaining = left
		return item{}, refusal
	}
	return items[i], nil
}
