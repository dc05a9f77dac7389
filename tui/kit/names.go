package kit

import (
	"cmp"
	"strings"

	"example.com/punchcard/hq-server/api"
)

// nameOf falls back on the code, for what is newer than the desk's catalogue.
func nameOf[Code ~string, Thing api.Listed[Code]](things []Thing, code Code) string {
	thing, _ := api.Find(things, code)
	_, name := thing.Label()
	return cmp.Or(string(name), string(code))
}

// Codes lists the codes of some things in the catalogue.
func Codes[Code ~string, Thing api.Listed[Code]](things []Thing) []Code {
	return Each(things, func(thing Thing) Code {
		code, _ := thing.Label()
		return code
	})
}

// BranchName is a branch's name.
func (d *Desk) BranchName(code api.BranchCode) string {
	return nameOf(d.Cache.Catalogue().Branches, code)
}

// BranchNames names some branches, or says that it is all of them.
func (d *Desk) BranchNames(codes api.BranchList) string {
	return cmp.Or(strings.Join(Each(codes, d.BranchName), "/"), d.T("choice.all_branches"))
}

// ServiceName is a service's name.
func (d *Desk) ServiceName(code api.ServiceCode) string {
	return nameOf(d.Cache.Catalogue().Services, code)
}

// ServiceNames names some services.
func (d *Desk) ServiceNames(codes []api.ServiceCode) string {
	return strings.Join(Each(codes, d.ServiceName), "/")
}

// GoodsName is a good's name.
func (d *Desk) GoodsName(code api.GoodsCode) string { return nameOf(d.Cache.Catalogue().Goods, code) }

// BatchName is the name of a batch of coupons.
func (d *Desk) BatchName(code api.BatchCode) string { return nameOf(d.Cache.Catalogue().Batches, code) }

// LineName names what a line of a sale sells.
func (d *Desk) LineName(line api.SaleLine) string {
	return cmp.Or(nameOf(d.Cache.Catalogue().Products, line.Product), d.ServiceName(line.Service), d.GoodsName(line.Goods))
}

// StaffName is someone's name.
func (d *Desk) StaffName(code api.StaffCode) string { return nameOf(d.Cache.Catalogue().Staff, code) }

// ActorName is the person, or failing that the token, that made an operation.
func (d *Desk) ActorName(actor api.Actor) string {
	return cmp.Or(d.StaffName(actor.Staff), string(actor.Token), d.T("day.hq"))
}

// MethodName is a way to pay.
func (d *Desk) MethodName(method api.Method) string { return d.T("pay." + string(method)) }

// Offer says what a batch's coupons take off.
func (d *Desk) Offer(batch api.Batch) string {
	off := d.T("coupon.amount_off", "Amount", d.Money(batch.Amount))
	if batch.Percent > 0 {
		off = d.T("coupon.percent_off", "N", batch.Percent)
	}
	if batch.MinSpend > 0 {
		return d.T("coupon.from", "Off", off, "Amount", d.Money(batch.MinSpend))
	}
	return off
}

// Staff lists those at this branch who have a role or a higher one.
func (d *Desk) Staff(role api.Role) []api.Staff {
	return Where(d.Cache.Catalogue().Staff, func(s api.Staff) bool { return s.Role.AtLeast(role) })
}
