package api

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Operations that bring members in from another system. Importing the same facts again adds nothing.
// ImportDetails fills in the names and phone numbers that HQ lacks.
var (
	Imports       = operation[Import, Imported]("imports", Traits{Entries: SometimesEntries, UndoneBy: AManager})
	ImportDetails = operation[Import, Saved]("import-details", movesNothing)
)

// ImportPreviews says what [Imports] and [ImportDetails] would do. The branches, services and products
// that the request names need not exist yet.
var ImportPreviews = Call[Import, ImportPreview]{"POST", "/v1/import-previews"}

// GetImportedMembers lists those who still hold something that an import brought.
var GetImportedMembers = Call[After, Page[ImportedMember]]{"GET", "/v1/imported-members"}

// An ImportedMember lists all of one member's cards, since an import file may name any of them.
type ImportedMember struct {
	Cards []CardNumber `json:"cards"`
}

// ZerosLost refuses card 123 when the same person was imported as 00123, or the other way round. A
// spreadsheet drops leading zeros when it saves a file, and importing that would add each member
// twice.
var ZerosLost = refusal("zeros_lost", "This member was imported under the same number with other leading zeros.")

// The limits of one import operation.
const (
	MaxOpenings     = 500
	MaxOpeningPacks = 1000
)

// Import is some members, as another system last knew them.
type Import struct {
	Members []Opening `json:"members" minItems:"1" maxItems:"500" nullable:"false"`
	Replace bool      `json:"replace,omitempty" doc:"Supersede what was imported before, if it differs and has not been used since."`
	Reverse bool      `json:"reverse,omitempty" doc:"Take these packs and balances back instead, if they have not been used since."`
}

// An Opening is a member and their opening balances. A balance that is left out is not compared with
// earlier imports, and stays as it is.
type Opening struct {
	Card   CardNumber     `json:"card"`
	Name   Name           `json:"name,omitempty" doc:"The default is the card number."`
	Phone  Phone          `json:"phone,omitempty"`
	Known  bool           `json:"known,omitempty" doc:"The member who has this card at HQ is the same person."`
	Packs  *[]OpeningPack `json:"packs,omitempty" maxItems:"1000" doc:"All of the member's packs."`
	Branch BranchCode     `json:"branch,omitempty" doc:"Where the wallet was filled, if that is known."`
	Cash   *Money         `json:"cash,omitempty"`
	Bonus  *Money         `json:"bonus,omitempty"`
	Points *Points        `json:"points,omitempty"`
}

// An OpeningPack is a pack that another system sold.
type OpeningPack struct {
	Product ProductCode   `json:"product"`
	Name    Name          `json:"name" doc:"The product's, by which a later import knows the pack again."`
	Branch  BranchCode    `json:"branch,omitempty" doc:"Where it was sold, if that is known."`
	LastDay Day           `json:"last_day,omitempty"`
	Items   []OpeningItem `json:"items" minItems:"1" maxItems:"20" nullable:"false"`
}

// An OpeningItem is what is left of one of a product's items.
type OpeningItem struct {
	Services []ServiceCode `json:"services" minItems:"1" maxItems:"200" uniqueItems:"true" nullable:"false"`
	Left     *Visits       `json:"left,omitempty" doc:"Leave it out for an unlimited pass."`
	Total    Visits        `json:"total,omitempty" doc:"The visits that were sold, if that is known."`
	Paid     *Money        `json:"paid,omitempty" doc:"For all the visits that were sold, if that is known."`
}

// Check reports an import that contradicts itself.
func (i Import) Check() error {
	if i.Replace && i.Reverse {
		return BadField("reverse", "cannot be given together with replace")
	}
	cards := map[CardNumber]bool{}
	for n, member := range i.Members {
		if cards[member.Card.Folded()] {
			return BadField(fmt.Sprintf("members[%d].card", n), "is given twice")
		}
		cards[member.Card.Folded()] = true
		if member.Packs != nil && slices.ContainsFunc(*member.Packs, OpeningPack.contradicts) {
			return BadField(fmt.Sprintf("members[%d].packs", n), "has an item twice, or a total that does not hold the visits left")
		}
	}
	return nil
}

// contradicts reports an item that is given twice, has more visits left than its total, or is a pass
// with a total.
func (p OpeningPack) contradicts() bool {
	for n, item := range p.Items {
		overTotal := item.Total > 0 && (item.Left == nil || *item.Left > item.Total)
		givenTwice := slices.ContainsFunc(p.Items[:n], item.SameKind)
		if overTotal || givenTwice {
			return true
		}
	}
	return false
}

// SameKind reports whether two items are for the same services, and either both count visits or both
// are passes.
func (i OpeningItem) SameKind(other OpeningItem) bool {
	return i.isFor(other.Services, other.Left == nil)
}

func (i OpeningItem) isFor(services []ServiceCode, unlimited bool) bool {
	return unlimited == (i.Left == nil) && len(services) == len(i.Services) &&
		!slices.ContainsFunc(i.Services, func(code ServiceCode) bool { return !slices.Contains(services, code) })
}

// PlaceIn is the index of the product's item of the same kind, or -1. The number of visits may differ,
// because other tills let the seller choose it.
func (i OpeningItem) PlaceIn(product Product) int {
	return slices.IndexFunc(product.Items, func(terms Item) bool { return i.isFor(terms.Services, terms.Visits == 0) })
}

// Fits reports whether the product has each of the pack's items.
func (p OpeningPack) Fits(product Product) bool {
	return !slices.ContainsFunc(p.Items, func(item OpeningItem) bool { return item.PlaceIn(product) < 0 })
}

// Folded is the form in which an import compares names. Tills pad 张三 to 张 三.
func (n Name) Folded() Name {
	return Name(strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(string(n)))), ""))
}

// Unpadded is the number without its leading zeros, as a spreadsheet would save it.
func (c CardNumber) Unpadded() CardNumber {
	return CardNumber(strings.TrimLeft(string(c.Folded()), "0"))
}

// Imported is the result of [Import]. Each member is a line, which can be reversed alone.
type Imported struct {
	Verdict
	NewMembers int                   `json:"new_members"`
	Outcomes   map[ImportOutcome]int `json:"outcomes" doc:"How many packs and balances had each outcome."`
}

// Matches implements [Refillable]. It always matches, since no member was told an import's result.
func (Imported) Matches(Imported) Match { return SameAsLost }

// ImportPreview has an item for each member of an [Import], in order.
type ImportPreview struct {
	Members []OpeningPreview `json:"members"`
}

// OpeningPreview is what an import would do to one member.
type OpeningPreview struct {
	New       bool            `json:"new,omitempty"`
	Refusal   Code            `json:"refusal,omitempty" doc:"card_taken if the card's holder has another name and phone number, or zeros_lost."`
	Details   bool            `json:"details,omitempty" doc:"It has a name or a phone number that HQ lacks."`
	HoldsMore bool            `json:"holds_more,omitempty" doc:"The member has packs or balances that no import brought."`
	Changes   []OpeningChange `json:"changes,omitempty" doc:"What is as it was imported before is left out."`
}

// An OpeningChange is what an import would do to one pack, wallet or balance of points. Unless it is
// being added, one of the Was fields shows how it was imported before.
type OpeningChange struct {
	Outcome   ImportOutcome `json:"outcome"`
	Pack      *int          `json:"pack,omitempty" doc:"Its place among the member's packs in the request, from 0."`
	WasPack   *OpeningPack  `json:"was_pack,omitempty"`
	WasWallet *Wallet       `json:"was_wallet,omitempty"`
	WasPoints Points        `json:"was_points,omitempty"`
}

// ImportOutcome is what an import does about one pack or balance.
type ImportOutcome string

// The outcomes. The last three change nothing.
const (
	ImportAdded     ImportOutcome = "added"
	ImportCompleted ImportOutcome = "completed" // with a price, a total or a branch that was unknown
	ImportReplaced  ImportOutcome = "replaced"
	ImportRemoved   ImportOutcome = "removed"
	ImportDiffers   ImportOutcome = "differs" // and replace was not asked for
	ImportAbsent    ImportOutcome = "absent"  // from this import, and replace was not asked for
	ImportUsedSince ImportOutcome = "used_since"
)

// ImportOutcomes lists them all.
var ImportOutcomes = []ImportOutcome{
	ImportAdded, ImportCompleted, ImportReplaced, ImportRemoved, ImportDiffers, ImportAbsent, ImportUsedSince,
}

// Writes reports whether the outcome changes the ledger.
func (o ImportOutcome) Writes() bool {
	return o != ImportDiffers && o != ImportAbsent && o != ImportUsedSince
}
