package importer

import (
	"cmp"
	"encoding/json"
	"os"

	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

// Commit writes the plan, and makes its report say what was done. Bad rows stop
// it, unless it is given a file in which to save them. If it fails part of the
// way, importing the file again does the rest.
func (p *Plan) Commit(skipTo string) error {
	switch {
	case p.BadRows > 0 && skipTo == "":
		return wording.Say("stop.bad_rows", "N", p.BadRows)
	case p.Outcomes[api.ImportDiffers] > 0:
		return wording.Say("stop.differs", "N", p.Outcomes[api.ImportDiffers])
	case p.BadRows > 0:
		if err := p.saveSkipped(skipTo); err != nil {
			return err
		}
	}
	done := 0
	p.NewMembers = 0
	p.Outcomes = p.settled
	for _, step := range []func() error{
		func() error { return addAll(p, api.Branches, p.Additions.Branches) },
		func() error { return addAll(p, api.Services, p.Additions.Services) },
		func() error { return addAll(p, api.Products, p.Additions.Products) },
		func() error { return sendQueue(p, api.ImportDetails, func(api.Saved, int) {}) },
		func() error {
			return sendQueue(p, api.Imports, func(result api.Imported, members int) {
				done += members
				p.tally(result)
				_ = p.progress(Writing, done, p.queued) // the next call notices an interruption
			})
		},
	} {
		if err := step(); err != nil {
			if p.BadRows > 0 {
				_ = os.Remove(skipTo) // so that the same command can save it again
			}
			return wording.Say("stop.interrupted", "Done", done, "N", p.queued, "Cause", err)
		}
	}
	p.Committed = true
	return nil
}

func (r *Report) tally(result api.Imported) {
	r.NewMembers += result.NewMembers
	r.Operations = append(r.Operations, result.ID)
	for outcome, count := range result.Outcomes {
		r.Outcomes[outcome] += count
	}
}

func addAll[Thing any](p *Plan, route api.Route[Thing, api.Saved], things []*Thing) error {
	for _, thing := range things {
		if _, err := do(p, route, *thing); err != nil {
			return err
		}
	}
	return nil
}

func sendQueue[Result any](p *Plan, route api.Route[api.Import, Result], sent func(result Result, members int)) error {
	members := batch[api.Opening]{send: func(members []api.Opening) error {
		result, err := do(p, route, p.request(members))
		if err == nil {
			sent(result, len(members))
		}
		return err
	}}
	for encoded, err := range p.spool.queued(route.Kind) {
		var member api.Opening
		if err := cmp.Or(err, json.Unmarshal(encoded, &member)); err != nil {
			return err
		}
		if err := members.add(member, len(encoded)); err != nil {
			return err
		}
	}
	return members.flush()
}
