package flow

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

func corrections(d *kit.Desk, entry outbox.Entry, name api.Name) []kit.Action {
	if !Undoable(d, entry) {
		return nil
	}
	var actions kit.HarmlessActions
	actions.Add("f4", d.T("undo.title"), func() { Undo(d, entry, name) })
	_, redeems := visitsOf(entry)
	hasPerformers := len(d.Staff(api.Performer)) > 0
	actions.AddIf(redeems, "f5", d.T("change.title"), func() { changeService(d, entry, name) })
	actions.AddIf(redeems && hasPerformers, "f6", d.T("field.performer"), func() { namePerformer(d, entry, name) })
	return actions
}

// closeOutcome closes the outcome of the entry that is being corrected. Otherwise, closing
// the correction's outcome would lead back to it.
func closeOutcome(d *kit.Desk) {
	if _, showing := d.Top().(*Outcome); showing {
		d.Back()
	}
}

func changeService(d *kit.Desk, entry outbox.Entry, name api.Name) {
	swipe, _ := visitsOf(entry)
	var options []kit.Option
	for _, service := range d.Cache.Catalogue().Services {
		if service.Code != swipe.Service {
			options = append(options, kit.Answer(string(service.Name), func() {
				closeOutcome(d)
				change := api.ChangeService{When: d.Now(), Operation: entry.Key, Service: service.Code}
				Submit(d, Draft(d, api.ServiceChanges, change, entry.Who, name))
			}))
		}
	}
	d.Choose(d.T("change.title"), []string{d.T("change.question", "Service", d.ServiceName(swipe.Service))}, options...)
}

func namePerformer(d *kit.Desk, entry outbox.Entry, name api.Name) {
	var options []kit.Option
	for _, person := range d.Staff(api.Performer) {
		options = append(options, kit.Answer(string(person.Name), func() {
			closeOutcome(d)
			named := api.NamePerformer{When: d.Now(), Operation: entry.Key, Performer: person.Code}
			Submit(d, Draft(d, api.Performers, named, entry.Who, name))
		}))
	}
	d.Choose(d.T("field.performer"), Describe(d, entry)[:1], options...)
}

// EarlierIDs is the ids of the earlier operations that a refusal lists.
func EarlierIDs(problem *api.Problem) (ids []api.Key) {
	for _, earlier := range problem.Earlier {
		ids = append(ids, earlier.ID)
	}
	return ids
}

// again submits a refused entry under a new key, naming the earlier operations that the cashier was shown.
func again(d *kit.Desk, refused outbox.Entry, name api.Name) {
	handlers[refused.Kind].again(d, refused, repeat{who: refused.Who, name: name, earlier: EarlierIDs(refused.Problem)})
}
