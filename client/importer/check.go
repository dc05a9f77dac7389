package importer

import (
	"iter"

	"example.com/punchcard/client"
	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

// check puts each member together from their rows. It rejects those whose rows have faults,
// and asks HQ what importing the others would change.
func (p *Plan) check() error {
	sound := batch[*member]{send: p.compare}
	var previous api.Opening
	for m, err := range p.members() {
		if err != nil {
			return err
		}
		if len(m.faults) == 0 {
			m.assemble(p.layout.header, p.catalogue)
			m.checkWhole(previous)
			previous = m.Opening
		}
		if len(m.faults) > 0 {
			err = p.reject(m)
		} else {
			err = sound.add(m, len(m.encoded))
		}
		if err != nil {
			return err
		}
		if err := p.catalogue.checkSize(); err != nil {
			return err
		}
	}
	if err := sound.flush(); err != nil {
		return err
	}
	if err := p.noteUnmentioned(); err != nil {
		return err
	}
	return p.conclude()
}

// members gives each card's rows. A row without a readable card stands alone.
func (p *Plan) members() iter.Seq2[*member, error] {
	return func(yield func(*member, error) bool) {
		m := &member{}
		done := 0
		for spooled, err := range p.spool.byCard() {
			if err != nil {
				yield(nil, err)
				return
			}
			done++
			if err := p.progress(Checking, done, p.Rows); err != nil {
				yield(nil, err)
				return
			}
			if len(m.rows) > 0 && (spooled.card != m.folded || m.folded == "") {
				if !yield(m, nil) {
					return
				}
				m = &member{}
			}
			if len(m.rows) == api.MaxOpeningPacks {
				yield(nil, wording.Say("file.too_many_rows_of_card", "Value", m.folded, "Max", api.MaxOpeningPacks))
				return
			}
			row, faults := p.layout.parse(spooled.Row)
			m.folded = spooled.card
			m.rows = append(m.rows, row)
			m.faults = append(m.faults, faults...)
		}
		yield(m, nil)
	}
}

// checkWhole refuses a member who is too large to send, or who seems to be the previous member
// again with different leading zeros, as with cards 010 and 10 under one name. The spool
// sorts such cards next to each other.
func (m *member) checkWhole(previous api.Opening) {
	m.encoded = encode(m.Opening)
	if len(m.encoded) > maxMemberBytes {
		m.refuse(m.rows[0].Number, "", wording.Say("row.too_large"))
	}
	if previous.Card != "" && m.Name.Folded() == previous.Name.Folded() && m.Card.Unpadded() == previous.Card.Unpadded() {
		m.refuse(m.rows[0].Number, Card, wording.Say("row.zeros_differ", "Value", m.Card, "Other", previous.Card))
	}
}

// reject leaves a member out of the import, and notes each of their faults.
func (p *Plan) reject(m *member) error {
	p.SkippedRows += len(m.rows)
	bad := map[int]bool{}
	for _, f := range m.faults {
		bad[f.row] = true
		if err := p.note(Bad, f.row, m.folded, f.field, f.cause); err != nil {
			return err
		}
	}
	p.BadRows += len(bad)
	return nil
}

// compare asks HQ what importing these members would change.
func (p *Plan) compare(members []*member) error {
	openings := make([]api.Opening, len(members))
	for i, m := range members {
		openings[i] = m.Opening
	}
	preview, err := ask(p.ctx, p.hq, api.ImportPreviews, p.request(openings))
	if err != nil {
		return err
	}
	if len(preview.Members) != len(members) {
		return client.ErrNotHQ
	}
	for i, m := range members {
		if err := p.accept(m, preview.Members[i]); err != nil {
			return err
		}
	}
	return nil
}

// accept adds a member to the report, and queues them if there is anything to write.
func (p *Plan) accept(m *member, preview api.OpeningPreview) error {
	if preview.Refusal != "" {
		m.refuse(m.rows[0].Number, Card, wording.Say("refusal."+string(preview.Refusal), "Value", m.Card))
		return p.reject(m)
	}
	if err := p.noteRows(m); err != nil {
		return err
	}
	p.Totals.add(m.Opening)
	writes := preview.New
	adds := false
	for _, change := range preview.Changes {
		p.Outcomes[change.Outcome]++
		writes = writes || change.Outcome.Writes()
		if change.Outcome == api.ImportAdded {
			adds = true
			continue
		}
		if err := p.noteChange(m, change); err != nil {
			return err
		}
	}
	if preview.New {
		p.NewMembers++
	} else {
		m.Known = true
		m.encoded = encode(m.Opening)
	}
	if adds && preview.HoldsMore {
		if err := p.note(Note, m.rows[0].Number, m.folded, "", wording.Say("note.holds_more", "Value", m.Card)); err != nil {
			return err
		}
	}
	if preview.Details {
		p.NewDetails++
		details := api.Opening{Card: m.Card, Name: m.Name, Phone: m.Phone}
		if err := p.spool.enqueue(api.ImportDetails.Kind, encode(details)); err != nil {
			return err
		}
	}
	if !writes {
		for _, change := range preview.Changes {
			p.unqueuedOutcomes[change.Outcome]++
		}
		return nil
	}
	p.queued++
	p.catalogue.want(m.Opening, preview.Changes, &p.Additions)
	return p.spool.enqueue(api.Imports.Kind, m.encoded)
}
