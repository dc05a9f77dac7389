package flow

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

// Undoable reports whether an entry took or gave something that it still has.
func Undoable(d *kit.Desk, entry outbox.Entry) bool {
	visit, redeems := redemptionOf(entry)
	return (redeems || entry.Kind == api.Sales.Kind) && !entry.Failed() && !visit.Duplicate && !d.Outbox.Undone(entry.Key)
}

func corrections(d *kit.Desk, entry outbox.Entry, name api.Name) []kit.Action {
	if !Undoable(d, entry) {
		return nil
	}
	actions := []kit.Action{{Key: "f4", Label: d.T("undo.title"), Do: func() { Undo(d, entry, name) }}}
	if _, redeems := redemptionOf(entry); redeems {
		actions = append(actions, kit.Action{Key: "f5", Label: d.T("change.title"), Do: func() { changeService(d, entry, name) }})
		if len(d.Staff(api.Performer)) > 0 {
			actions = append(actions, kit.Action{Key: "f6", Label: d.T("field.performer"), Do: func() { namePerformer(d, entry, name) }})
		}
	}
	return actions
}

// instead closes the entry's own screen, so that Enter on the correction's leads on.
func instead(d *kit.Desk) {
	if _, showing := d.Top().(*Outcome); showing {
		d.Back()
	}
}

// Undo queues an entry's reversal behind it, since HQ may have it already.
func Undo(d *kit.Desk, entry outbox.Entry, name api.Name) {
	draft := func(reason api.Name) outbox.Entry {
		instead(d)
		return Draft(d, api.Reversals, api.Reverse{When: d.Now(), Operation: entry.Key, Reason: reason}, entry.Who, name)
	}
	what := []string{kit.Join(string(name), string(entry.Card), d.When(entry.At, d.Outbox.Now())), Describe(d, entry)[0]}
	plain := entry.Kind == api.Redemptions.Kind || entry.Kind == api.Sales.Kind // not a change of service, or a review's ending
	if !plain || entry.Cashier() != d.Session.Staff.Code || entry.At.Apart(d.Outbox.Now()) > api.UndoWindow {
		AskReason(
			d, d.T("undo.title"), append(what, d.T("undo.needs_manager")),
			func(reason api.Name) { SubmitAsManager(d, draft(reason)) },
		)
		return
	}
	d.Choose(d.T("undo.question"), what,
		kit.Answer(d.T("undo.yes"), func() { Submit(d, draft(api.Name(d.T("undo.reason")))) }),
		kit.Answer(d.T("undo.no"), nil))
}

func changeService(d *kit.Desk, entry outbox.Entry, name api.Name) {
	swipe, _ := SwipeOf(entry)
	if change, _, is := outbox.Read(entry, api.ServiceChanges); is {
		swipe.Service = change.Service
	}
	var options []kit.Option
	for _, service := range d.Cache.Catalogue().Services {
		if service.Code != swipe.Service {
			options = append(options, kit.Answer(string(service.Name), func() {
				instead(d)
				Submit(
					d,
					Draft(
						d, api.ServiceChanges,
						api.ChangeService{When: d.Now(), Operation: entry.Key, Service: service.Code},
						entry.Who, name,
					),
				)
			}))
		}
	}
	d.Choose(d.T("change.title"), []string{d.T("change.question", "Service", d.ServiceName(swipe.Service))}, options...)
}

func namePerformer(d *kit.Desk, entry outbox.Entry, name api.Name) {
	var options []kit.Option
	for _, person := range d.Staff(api.Performer) {
		options = append(options, kit.Answer(string(person.Name), func() {
			instead(d)
			Submit(
				d,
				Draft(d, api.Performers, api.NamePerformer{When: d.Now(), Operation: entry.Key, Performer: person.Code}, entry.Who, name),
			)
		}))
	}
	d.Choose(d.T("field.performer"), Describe(d, entry)[:1], options...)
}

// Shown is the ids of the redemptions that a refusal lists.
func Shown(problem *api.Problem) (ids []api.Key) {
	for _, earlier := range problem.Earlier {
		ids = append(ids, earlier.ID)
	}
	return ids
}

// again is a refused entry under a new key, naming what the person was shown.
func again(d *kit.Desk, refused outbox.Entry, name api.Name) outbox.Entry {
	shown := Shown(refused.Problem)
	if change, _, is := outbox.Read(refused, api.ServiceChanges); is {
		change.Again = append(change.Again, shown...)
		return Draft(d, api.ServiceChanges, change, refused.Who, name)
	}
	if charge, _, is := outbox.Read(refused, api.ReviewCharges); is {
		charge.Again = append(charge.Again, shown...)
		return Draft(d, api.ReviewCharges, charge, refused.Who, name)
	}
	swipe, _ := SwipeOf(refused)
	swipe.Again = append(swipe.Again, shown...)
	return Draft(d, api.Redemptions, swipe, refused.Who, name)
}
