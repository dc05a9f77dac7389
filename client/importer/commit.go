package importer

import (
	"encoding/json"
	"fmt"
	"os"

	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

// Commit writes the plan, and makes its report say what was done. Bad rows stop
// it, unless it is given a file in which to save them. If it fails part of the
// way, importing the file again does the rest.
func (p *Plan) Commit(skipTo string) error {
	if p.BadRows > 0 && skipTo == "" {
		return wording.Say("stop.bad_rows", "N", p.BadRows)
	}
	if p.Outcomes[api.ImportDiffers] > 0 {
		return wording.Say("stop.differs", "N", p.Outcomes[api.ImportDiffers])
	}
	if p.BadRows > 0 {
		if err := p.saveSkipped(skipTo); err != nil {
			return err
		}
	}
	done, err := p.write()
	if err != nil {
		if p.BadRows > 0 {
			_ = os.Remove(skipTo) // so that the same command can save it again
		}
		return wording.Say("stop.interrupted", "Done", done, "N", p.queued, "Cause", err)
	}
	p.Committed = true
	return nil
}

// write sends HQ the catalogue's additions, then the new names and phone numbers, and then the
// balances. It returns how many members' balances were written, even after an error.
func (p *Plan) write() (done int, err error) {
	// The preview's forecast gives way to what HQ says that it did.
	p.NewMembers = 0
	p.Outcomes = p.unqueuedOutcomes
	if err := addAll(p, api.Branches, p.Additions.Branches); err != nil {
		return 0, err
	}
	if err := addAll(p, api.Services, p.Additions.Services); err != nil {
		return 0, err
	}
	if err := addAll(p, api.Products, p.Additions.Products); err != nil {
		return 0, err
	}
	if err := sendQueue(p, api.ImportDetails, func(api.Saved, int) {}); err != nil {
		return 0, err
	}
	err = sendQueue(p, api.Imports, func(result api.Imported, members int) {
		done += members
		p.tally(result)
		_ = p.progress(Writing, done, p.queued) // if the import was interrupted, the next call to HQ fails
	})
	return done, err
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

// sendQueue sends the members who are queued for a route, in batches, and calls sent after each batch.
func sendQueue[Result any](p *Plan, route api.Route[api.Import, Result], sent func(result Result, members int)) error {
	members := batch[api.Opening]{send: func(members []api.Opening) error {
		result, err := do(p, route, p.request(members))
		if err != nil {
			return err
		}
		sent(result, len(members))
		return nil
	}}
	for encoded, err := range p.spool.queued(route.Kind) {
		if err != nil {
			return err
		}
		var member api.Opening
		if err := json.Unmarshal(encoded, &member); err != nil {
			return fmt.Errorf("reading a queued member: %w", err)
		}
		if err := members.add(member, len(encoded)); err != nil {
			return err
		}
	}
	return members.flush()
}
