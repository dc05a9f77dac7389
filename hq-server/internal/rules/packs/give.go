package packs

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// Transfer moves visits, and the value that goes with them, to a new pack of
// another member. It keeps its terms, its dates and its selling branch.
func Transfer(d *ledger.Draft, request api.Transfer) (api.PackChange, error) {
	var given []ledger.Lot
	result, err := onPack(d, request.OnPack, func(lots []ledger.Lot) error {
		to, err := otherMember(d, request.To, lots[0])
		if err != nil {
			return err
		}
		taken, err := takeOut(d, lots, request)
		if err != nil {
			return err
		}
		for _, entry := range taken {
			lot := d.Lot(entry.Lot)
			lot.Member = to.ID
			lot.Ref = ledger.Ref(d.Op.Key + ".1")
			lot.Closed = false
			given = append(given, d.Open(lot, ledger.Transferred, -entry.Quantity, -entry.Value))
		}
		return nil
	})
	if err != nil {
		return result, err
	}
	result.Given = &describe(d.Catalogue, given, given[0].Member)[0]
	return result, nil
}

// takeOut takes what a transfer gives away, and returns the entries. It leaves an
// emptied item open, so that a reversal can still give a visit back to it.
func takeOut(d *ledger.Draft, lots []ledger.Lot, request api.Transfer) ([]ledger.Entry, error) {
	if request.Visits > 0 {
		item, err := countedItem(d, lots, request.Item, request.Visits)
		if err != nil {
			return nil, err
		}
		return d.Draw(item.lots, ledger.Transferred, ledger.Quantity(request.Visits)), nil
	}
	items := itemsOf(d.Catalogue, lots)
	if request.Item > len(items) {
		return nil, api.NewProblem(api.UnknownItem, "the pack has no item %d", request.Item)
	}
	if request.Item > 0 {
		lots = items[request.Item-1].lots
	}
	for _, lot := range lots {
		if lot.Kind == ledger.Pass {
			d.Close(lot.ID, ledger.Transferred)
		} else {
			d.Draw([]ledger.Lot{lot}, ledger.Transferred, lot.Remaining)
		}
	}
	if len(d.Effects.Entries) == 0 {
		return nil, api.NewProblem(api.NoVisitsLeft, "no visits are left")
	}
	return d.Effects.Entries, nil
}

// Share lets another member use a pack, or stops that. All who use a pack count against the same
// limits.
func Share(d *ledger.Draft, request api.Share) (api.PackChange, error) {
	return onPack(d, request.OnPack, func(lots []ledger.Lot) error {
		with, err := otherMember(d, request.With, lots[0])
		// A share can be stopped though the card is blocked, or losing a card would keep the share alive.
		stopsKnownMember := request.Stop && with.ID != 0
		if err != nil && !stopsKnownMember {
			return err
		}
		shares := slices.DeleteFunc(d.LotsOf(with.ID, ledger.Share), func(share ledger.Lot) bool { return share.Ref != lots[0].Ref })
		switch {
		case request.Stop && len(shares) == 0:
			return api.NewProblem(api.NotShared, "the pack is not shared with this member")
		case request.Stop:
			for _, share := range shares {
				d.Close(share.ID, ledger.Shared)
			}
		case len(shares) > 0:
			return api.NewProblem(api.AlreadyShared, "the pack is shared with this member already")
		default:
			d.Open(ledger.Lot{Kind: ledger.Share, Member: with.ID, Ref: lots[0].Ref, Terms: lots[0].Terms}, ledger.Shared, 1, 0)
		}
		return nil
	})
}

func otherMember(d *ledger.Draft, card api.CardNumber, pack ledger.Lot) (ledger.Member, error) {
	other, err := d.Member(api.Who{Card: card})
	if err == nil && other.ID == pack.Member {
		err = api.NewProblem(api.SameMember, "the pack is this member's own")
	}
	return other, err
}
