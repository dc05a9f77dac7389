package ledger

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger/calendar"
)

// Catalogue is what changes rarely and is small enough to keep in memory. It is
// never changed: an edit makes a new edition.
type Catalogue struct {
	Chain    api.Chain
	Calendar calendar.Calendar
	Settings api.Settings
	Recovery Recovery
	Edition  api.Edition
	Seed     api.Secret // makes card numbers, coupon codes and consents unguessable, and yet the same each time
	Branches Index[BranchID, api.BranchCode, api.Branch]
	Services Index[ServiceID, api.ServiceCode, api.Service]
	Products Index[TermsID, api.ProductCode, api.Product]
	Goods    Index[GoodsID, api.GoodsCode, api.Goods]
	Batches  Index[TermsID, api.BatchCode, api.Batch]
	Staff    Index[StaffID, api.StaffCode, api.Staff]
	Tokens   Index[TokenID, api.TokenName, api.Token]
}

// An Index holds things that have both an id and a code.
type Index[ID ~int64, Code ~string, Thing any] struct {
	noun    string
	unknown api.Code
	codes   []Code
	ids     map[Code]ID
	things  map[ID]Thing
}

// NewIndex makes an empty index. Find refuses an unknown code with the given refusal, and calls the
// thing by the given noun, such as "branch".
func NewIndex[ID ~int64, Code ~string, Thing any](noun string, unknown api.Code) Index[ID, Code, Thing] {
	return Index[ID, Code, Thing]{noun, unknown, nil, map[Code]ID{}, map[ID]Thing{}}
}

// Add stores a thing under its id and its code. If the code was in use, it now leads to this thing,
// and the earlier one can still be read by its id, as a product's old terms are.
func (x *Index[ID, Code, Thing]) Add(id ID, code Code, thing Thing) {
	if x.ids[code] == 0 {
		x.codes = append(x.codes, code)
	}
	x.ids[code] = id
	x.things[id] = thing
}

// Find returns a code's id, or refuses an unknown code. The empty code gives id zero, and no error.
func (x *Index[ID, Code, Thing]) Find(code Code) (ID, error) {
	if x.ids[code] == 0 && code != "" {
		return 0, api.NewProblem(x.unknown, "there is no %s %q", x.noun, code)
	}
	return x.ids[code], nil
}

// FindAll refuses the first unknown code.
func (x *Index[ID, Code, Thing]) FindAll(codes []Code) error {
	for _, code := range codes {
		if _, err := x.Find(code); err != nil {
			return err
		}
	}
	return nil
}

// Free refuses a code that is in use.
func (x *Index[ID, Code, Thing]) Free(code Code) error {
	if x.ids[code] != 0 {
		return api.NewProblem(api.CodeTaken, "there is already a %s %q", x.noun, code)
	}
	return nil
}

// ID is zero for an unknown code.
func (x *Index[ID, Code, Thing]) ID(code Code) ID { return x.ids[code] }

// Get is the zero thing for an unknown id.
func (x *Index[ID, Code, Thing]) Get(id ID) Thing { return x.things[id] }

// All lists each code's thing, oldest code first.
func (x *Index[ID, Code, Thing]) All() []Thing {
	all := make([]Thing, len(x.codes))
	for i, code := range x.codes {
		all[i] = x.things[x.ids[code]]
	}
	return all
}

// ID identifies the chain. A desk's outbox stores it, so that its operations cannot go to another
// chain's HQ.
func (c *Catalogue) ID() api.ChainID { return api.ChainID(c.Seed.Derive("chain")) }

// ConsentTo is the proof that a member gave their PIN for one operation.
func (c *Catalogue) ConsentTo(operation api.Key, card api.CardNumber) api.Consent {
	return api.Consent(c.Seed.Derive("consent " + string(operation) + " " + string(card.Folded())))
}

// Describe gives an actor's ids their names.
func (c *Catalogue) Describe(actor Actor) api.Actor {
	return api.Actor{
		Source:     actor.Source,
		Token:      c.Tokens.Get(actor.Token).Name,
		Staff:      c.Staff.Get(actor.Staff).Code,
		Approver:   c.Staff.Get(actor.Approver).Code,
		Unverified: actor.Unverified,
	}
}
