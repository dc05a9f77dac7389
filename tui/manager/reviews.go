package manager

import (
	"slices"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

type reviewsScreen struct{ branchPager[api.OpenReview] }

// Reviews opens the refusals that came after the member had left.
func Reviews(d *kit.Desk, branch api.BranchCode) {
	s := &reviewsScreen{}
	s.Desk, s.branch = d, branch
	s.Fetch = func(after api.Cursor, then func(api.Page[api.OpenReview], error)) {
		kit.Ask(d, kit.Patiently, api.GetReviews, api.ReviewQuery{Branch: s.branch, After: after}, then)
	}
	if allowed(d) {
		d.Open(s)
	}
}

func (s *reviewsScreen) Actions() (actions []kit.Action) {
	if review, chosen := s.Chosen(); chosen {
		actions = append(actions, s.UpDown(), kit.Action{Key: "enter", Label: s.T("review.decide"), Do: func() { decide(s.Desk, review) }})
	}
	return append(actions, s.branchActions()...)
}

func (s *reviewsScreen) Draw(p *kit.Page) {
	p.Title(kit.Join(s.T("review.title"), s.branchName()))
	head := []string{s.T("field.time"), s.T("field.member"), s.T("field.card"), s.T("field.what"), s.T("field.by")}
	s.Rows(p, s.T("review.empty"), head, func(r api.OpenReview) []string {
		return []string{
			s.When(r.Happened, s.Outbox.Now()), string(r.Name), string(r.Card), flow.Describe(s.Desk, entryOf(r))[0],
			s.StaffName(r.Staff),
		}
	}, func(r api.OpenReview) []string { return whatWentWrong(s.Desk, r) })
}

func whatWentWrong(d *kit.Desk, review api.OpenReview) []string {
	if review.Undone {
		return []string{d.T("review.undone")}
	}
	// HQ takes an offline top-up over the cap, since the money is in the till.
	if topUp, _, _ := outbox.Read(entryOf(review), api.TopUps); topUp.Offline && review.Problem.Code == api.WalletFull {
		return []string{d.T("review.over_cap", "Amount", d.Money(review.Problem.Amount))}
	}
	return flow.Refusal(d, &review.Problem)
}

func entryOf(review api.OpenReview) outbox.Entry {
	return outbox.Entry{Operation: client.Operation{Key: review.Operation, Kind: review.Kind, Body: review.Request}}
}

// decide offers every way to end a review. None leaves without a record.
func decide(d *kit.Desk, review api.OpenReview) {
	who := api.Who{Card: review.Card}
	resolve := func(ending api.Resolve) {
		ending.When, ending.Review = d.Now(), review.ID
		flow.Submit(d, flow.Draft(d, api.Resolutions, ending, who, review.Name))
	}
	lines := slices.Concat(
		[]string{
			kit.Join(d.Stamp(review.Happened), string(review.Name), string(review.Phone), string(review.Card)),
			kit.Join(d.StaffName(review.Staff), string(review.Desk)),
		},
		flow.Describe(d, entryOf(review)), whatWentWrong(d, review),
	)
	options := []kit.Option{kit.Answer(d.T("review.later"), nil)}
	swipe, isSwipe := flow.SwipeOf(entryOf(review))
	settled := d.T("review.put_right")
	if isSwipe && !review.Undone {
		settled = d.T("review.same_service")
	}
	options = append(options, kit.Answer(settled, func() { resolve(api.Resolve{As: api.AlreadySettled}) }))
	// HQ lets a desk charge only at its own branch.
	if isSwipe && !review.Undone && review.Branch == d.Here().Branch {
		swipe.Again = append(swipe.Again, flow.Shown(&review.Problem)...)
		if len(review.Problem.Earlier) > 0 && review.Problem.Code != api.OrderConflict {
			options = append(options, kit.Answer(d.T("review.charge_again"), func() { charge(d, review, swipe, review.Name) }))
		}
		options = append(options, kit.Answer(d.T("review.other_pack"), func() { chooseCard(d, review, swipe) }))
	}
	if undo, _, is := outbox.Read(entryOf(review), api.Reversals); is && review.Problem.Code == api.NeedsManager {
		options = append(options, kit.Answer(d.T("review.undo_now"), func() {
			undo.When = d.Now()
			flow.Submit(d, flow.Draft(d, api.Reversals, undo, who, review.Name))
		}))
	}
	brief := []string{lines[0], flow.Describe(d, entryOf(review))[0]}
	d.Choose(d.T("review.title"), lines, append(options,
		kit.Answer(d.T("review.other_payment"), func() { otherPayment(d, brief, resolve) }),
		kit.Answer(d.T("review.write_off"), func() {
			flow.AskReason(
				d, d.T("review.write_off"), brief,
				func(reason api.Name) { resolve(api.Resolve{As: api.WrittenOff, Reason: reason}) },
			)
		}))...)
}

func charge(d *kit.Desk, review api.OpenReview, swipe api.Redeem, name api.Name) {
	flow.Submit(d, flow.Draft(d, api.ReviewCharges, api.ChargeReview{Redeem: swipe, Review: review.ID}, swipe.Who, name))
}

// chooseCard asks whose pack pays, since the card itself may have been the mistake.
func chooseCard(d *kit.Desk, review api.OpenReview, swipe api.Redeem) {
	flow.AskCard(d, d.T("review.other_pack"), nil, review.Card, func(card api.Card) {
		if options := packOptions(d, review, swipe, card); len(options) > 0 {
			d.Choose(d.T("review.other_pack"), []string{flow.Holder(d, card)}, options...)
		} else {
			d.Notice = d.T("review.no_pack", "Service", d.ServiceName(swipe.Service))
		}
	})
}

// packOptions charge today, because the pack may have been sold since the visit.
func packOptions(d *kit.Desk, review api.OpenReview, swipe api.Redeem, card api.Card) (options []kit.Option) {
	for _, pack := range card.Packs {
		for _, item := range pack.Items {
			enough := item.Remaining == nil || *item.Remaining >= swipe.Visits()*item.Cost(swipe.Service)
			if !slices.Contains(item.Services, swipe.Service) || !pack.ValidOn(d.Today()) || !pack.Branches.Has(swipe.Branch) || !enough {
				continue
			}
			left := flow.Left(d, item.Remaining)
			options = append(options, kit.Option{Cells: []string{string(pack.Name), left, string(pack.LastDay)}, Do: func() {
				swipe.Who, swipe.When, swipe.Pack = api.Who{Card: card.Number, Member: card.Member}, d.Now(), pack.ID
				if review.Problem.Code == api.OrderConflict {
					swipe.Order = ""
				}
				charge(d, review, swipe, card.Name)
			}})
		}
	}
	return options
}

func otherPayment(d *kit.Desk, lines []string, resolve func(api.Resolve)) {
	var paid api.Payment
	d.Fill(d.T("review.other_payment"), lines, func() { resolve(api.Resolve{As: api.OtherPayment, Paid: &paid}) },
		d.MoneyField(d.T("field.amount"), &paid.Amount, 1, api.MaxMoney), flow.MethodField(d, &paid.With))
}
