package importer

import (
	"regexp"
	"slices"
	"strings"

	"example.com/punchcard/client/importer/cell"
	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

// unnamedProduct is the name for a pack whose row names neither a product nor a service. It is
// the same in every language, so that a later import finds it.
const unnamedProduct = "次卡 Visits"

const maxServices = 200

// pack reads the row's pack, if it holds one.
func (r *rowReader) pack(row *Row) {
	before := len(r.faults)
	row.Product = r.label(Product)
	row.Services = r.services()
	row.Total = r.visits(Total)
	row.Left = r.visits(Left)
	used := r.visits(Used)
	row.Unlimited = cell.Unlimited(r.text(Total)) || cell.Unlimited(r.text(Left))
	readable := len(r.faults) == before
	noVisits := !row.Unlimited && orZero(row.Total)+orZero(row.Left)+orZero(used) == 0
	if readable && noVisits && row.holdsNoPack() {
		row.NotAPack = row.Product
		row.Product = ""
		row.Total = nil
		row.Left = nil
		return
	}
	row.Paid = optional(r, Paid, r.numbers.Money)
	row.LastDay = value(r, Expires, r.dates.LastDay)
	if readable {
		r.refuse(Left, row.completeVisits(used))
	}
	if row.Product == "" {
		row.Product = unnamedProduct
		if len(row.Services) > 0 {
			row.Product = row.Services[0]
		}
	}
}

// passName matches a name such as 年卡 or "Monthly pass". Some tills give a pass no visits at all.
var passName = regexp.MustCompile(`[年季月周週期天]|pass|annual|year|month|week|unlimited`)

// holdsNoPack decides whether a row that has no visits is only there for its wallet or points.
// Tills put the kind of such a card, such as 储值卡, in the product's column. But a row is a pack
// if it names a service, or a product that sounds like a pass or has 0 left of an unknown total.
func (row Row) holdsNoPack() bool {
	if row.Services != nil {
		return false
	}
	if row.Product == "" {
		return true
	}
	usedUp := row.Left != nil && row.Total == nil
	hasBalance := row.Wallet != nil || row.Bonus != nil || row.Points != nil
	return hasBalance && !usedUp && !passName.MatchString(cell.Fold(string(row.Product)))
}

func (r *rowReader) services() (services []api.Name) {
	if cell.Empty(r.text(Service)) {
		return nil
	}
	for text := range strings.FieldsFuncSeq(cell.Text(r.text(Service)), func(r rune) bool { return r == '|' || r == '｜' }) {
		name, err := cell.Name(text)
		r.refuse(Service, err)
		if len(services) == maxServices {
			r.refuse(Service, wording.Say("row.too_many_services", "Max", maxServices))
			break
		}
		if name != "" && !slices.Contains(services, name) {
			services = append(services, name)
		}
	}
	return services
}

// completeVisits works out the total or the visits left, if one is missing, and checks that
// the figures agree.
func (row *Row) completeVisits(used *api.Visits) error {
	switch {
	case row.Unlimited && orZero(row.Total)+orZero(row.Left) > 0:
		return wording.Say("row.counted_and_unlimited")
	case row.Unlimited:
		row.Total = nil
		row.Left = nil
		return nil
	case row.Left == nil && row.Total != nil && used != nil && *used <= *row.Total:
		row.Left = new(*row.Total - *used)
	case row.Total == nil && row.Left != nil && used != nil:
		row.Total = new(*row.Left + *used)
	}
	switch {
	case row.Left == nil:
		return wording.Say("row.no_visits")
	case row.Total == nil:
		return nil
	case *row.Total+*row.Left == 0 && (row.Paid == nil || *row.Paid > 0):
		// 0 of 0 is how some tills write a pass, so it is refused. Only if the row says that
		// nothing was paid is it taken for a pack that was given away.
		return wording.Say("row.no_visits")
	case *row.Total > api.MaxVisits:
		return wording.Say("cell.too_large", "Value", *row.Total, "Max", api.MaxVisits)
	case *row.Left > *row.Total:
		return wording.Say("row.more_left_than_sold", "Left", *row.Left, "Total", *row.Total)
	case used != nil && *row.Left+*used != *row.Total:
		return wording.Say("row.visits_disagree", "Left", *row.Left, "Used", *used, "Total", *row.Total)
	default:
		return nil
	}
}
