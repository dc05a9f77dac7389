package importer

import (
	"cmp"
	"iter"

	"example.com/punchcard/client"
	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

// check understands each member's rows, and has HQ compare those who are sound.
func (p *Plan) check() error {
	sound := batch[*member]{send: p.compare}
	var last api.Opening
	for m, err := range p.members() {
		if err != nil {
			return err
		}
		if len(m.faults) == 0 {
			m.assemble(p.layout.header, p.catalogue)
			m.checkWhole(last)
			last = m.Opening
		}
		if len(m.faults) > 0 {
			err = p.reject(m)
		} else {
			err = sound.add(m, len(m.encoded))
		}
		if err := cmp.Or(err, p.catalogue.check()); err != nil {
			return err
		}
	}
	if err := sound.flush(); err != nil {
		return err
	}
	return cmp.Or(p.noteUnmentioned(), p.conclude())
}

// members gives each card's rows. A row without a readable card stands alone.
func (p *Plan) members() iter.Seq2[*member, error] {
	return func(yield func(*member, error) bool) {
		m := &member{}
		done := 0
		for spooled, err := range p.spool.byCard() {
			done++
			if cmp.Or(err, p.progress(Checking, done, p.Rows)) != nil {
				yield(nil, cmp.Or(err, p.ctx.Err()))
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

// checkWhole takes the member before this one, in the order of their cards without leading zeros.
func (m *member) checkWhole(last api.Opening) {
	m.encoded = encode(m.Opening)
	if len(m.encoded) > maxMemberBytes {
		m.refuse(m.rows[0].Number, "", wording.Say("row.too_large"))
	}
	if last.Card != "" && m.Name.Folded() == last.Name.Folded() && m.Card.Unpadded() == last.Card.Unpadded() {
		m.refuse(m.rows[0].Number, Card, wording.Say("row.zeros_differ", "Value", m.Card, "Other", last.Card))
	}
}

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

func (p *Plan) compare(members []*member) error {
	openings := make([]api.Opening, len(members))
	for i, m := range members {
		openings[i] = m.Opening
	}
	preview, err := ask(p.ctx, p.hq, api.ImportPreviews, p.request(openings))
	if err == nil && len(preview.Members) != len(members) {
		err = client.ErrNotHQ
	}
	for i := 0; err == nil && i < len(members); i++ {
		err = p.accept(members[i], preview.Members[i])
	}
	return err
}

// accept counts a member in, and queues them if there is anything to write.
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
		} else if err := p.noteChange(m, change); err != nil {
			return err
		}
	}
	if preview.New {
		p.NewMembers++
	} else {
		m.Known = true
		m.encoded = encode(m.Opening)
	}
	var err error
	if adds && preview.HoldsMore {
		err = p.note(Note, m.rows[0].Number, m.folded, "", wording.Say("note.holds_more", "Value", m.Card))
	}
	if preview.Details {
		p.NewDetails++
		err = cmp.Or(err, p.spool.enqueue(api.ImportDetails.Kind, encode(api.Opening{Card: m.Card, Name: m.Name, Phone: m.Phone})))
	}
	if !writes {
		for _, change := range preview.Changes {
			p.settled[change.Outcome]++
		}
		return err
	}
	p.queued++
	p.catalogue.want(m.Opening, preview.Changes, &p.Additions)
	return cmp.Or(err, p.spool.enqueue(api.Imports.Kind, m.encoded))
}
