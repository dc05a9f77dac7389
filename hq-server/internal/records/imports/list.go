package imports

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/rules/opening"
	"example.com/punchcard/hq-server/internal/store"
)

const memberPage = 5000

// Members is a page of those who have something left of an import.
func Members(r store.Reading, after api.After) (api.Page[api.ImportedMember], error) {
	page := api.Page[api.ImportedMember]{Items: []api.ImportedMember{}}
	var last int64
	err := r.Tx.Run(db.Query(func(row db.Row) error {
		var id int64
		var card api.CardNumber
		err := row.Scan(&id, &card)
		if id != last {
			last = id
			page.Items = append(page.Items, api.ImportedMember{})
		}
		member := &page.Items[len(page.Items)-1]
		member.Cards = append(member.Cards, card)
		return err
	}, `
		SELECT member_id, number FROM cards WHERE member_id IN (
			SELECT DISTINCT member_id FROM lots
			WHERE member_id > $1 AND ref LIKE $2 AND NOT closed AND (remaining > 0 AND kind <> 'share' OR kind = 'pass')
			ORDER BY member_id LIMIT $3
		) ORDER BY member_id, folded`, after.After.Position(), opening.RefPrefix+"%", memberPage))
	if len(page.Items) == memberPage {
		page.Next = api.CursorAt(last)
	}
	return page, err
}
