package catalogue

import (
	"cmp"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// A Reading is a call that changes nothing, on one snapshot of the database.
type Reading struct {
	*ledger.Catalogue
	Tx    *db.Tx
	Actor ledger.Actor
	Now   api.Instant
}

// Today is the business day now.
func (r Reading) Today() api.Day { return r.Calendar.Day(r.Now) }

// NameOf is the name of someone on the staff, or of a token. Their ids never clash.
func (r Reading) NameOf(id int64) api.Name {
	return cmp.Or(r.Staff.Get(ledger.StaffID(id)).Name, api.Name(r.Tokens.Get(ledger.TokenID(id)).Name))
}

// Branch is the branch whose list was asked for: by default the reader's own,
// or with zero all, if all are theirs.
func (r Reading) Branch(code api.BranchCode) (ledger.BranchID, error) {
	branch, unknown := r.Branches.Find(code)
	if unknown != nil {
		return 0, api.BadField("branch", "%q does not exist", code)
	}
	if !r.Actor.Reaches(branch) {
		return 0, api.NewProblem(api.Forbidden, "branch %q is not one of yours", code)
	}
	if r.Actor.Branches == nil {
		return branch, nil
	}
	return cmp.Or(branch, r.Actor.Home), nil
}

// Read is the catalogue, with the staff who work where the reader does.
func Read(r Reading, _ api.Nothing) (api.Catalogue, error) {
	staff := slices.DeleteFunc(r.Staff.All(), func(person api.Staff) bool {
		return r.Actor.Branches != nil && !slices.ContainsFunc(r.Actor.Branches, func(branch ledger.BranchID) bool {
			return person.WorksAt(r.Branches.Get(branch).Code)
		})
	})
	return api.Catalogue{
		Chain: r.Chain, Edition: r.Edition, Settings: r.Settings,
		Branches: r.Branches.All(), Services: r.Services.All(), Products: r.Products.All(), Staff: staff,
		Goods: r.Goods.All(), Batches: r.Batches.All(),
	}, nil
}

// ActorColumns are an operation's actor, for [ActorFields] to scan.
const ActorColumns = `source, token_id, staff_id, approver_id, unverified`

// ActorFields scans [ActorColumns].
func ActorFields(a *ledger.Actor) []any {
	return []any{&a.Source, &a.Token, &a.Staff, &a.Approver, &a.Unverified}
}

// PageSize is the length of a page. Query one row more, and [PageOf] will know
// whether another page follows.
const PageSize = 200

// PageOf makes a page from rows, given each row's item and position.
func PageOf[Row, Item any](rows []Row, describe func(Row) (Item, int64)) api.Page[Item] {
	page := api.Page[Item]{Items: make([]Item, min(len(rows), PageSize))}
	var position int64
	for i := range page.Items {
		page.Items[i], position = describe(rows[i])
	}
	if len(rows) > PageSize {
		page.Next = api.CursorAt(position)
	}
	return page
}
