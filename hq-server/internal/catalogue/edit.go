package catalogue

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// An Edit is an operation that moves no value, and so is plain SQL.
type Edit struct {
	*ledger.Catalogue
	Tx *db.Tx
	Op ledger.Operation
}

// Reading lets an edit read as a call would.
func (e Edit) Reading() Reading { return Reading{e.Catalogue, e.Tx, e.Op.Actor, e.Op.Received} }

// Change runs a statement that changes something in the catalogue, adds it to
// the audit trail, and begins a new edition.
func (e Edit) Change(before, after db.JSON, sql string, args ...any) (api.Saved, error) {
	return e.Op.Saved(), e.Tx.Run(db.Statement(sql, args...), e.Audit(before, after), NewEdition())
}

// Audit is the step that adds the edit to the audit trail.
func (e Edit) Audit(before, after db.JSON) db.Step {
	return db.Statement(`INSERT INTO audit VALUES ($1, $2, $3, $4)`, e.Op.ID, e.Op.Address, before, after)
}

// Add stores a thing under a new code.
func Add[ID ~int64, Code ~string, Thing any](
	e Edit, table string, index *ledger.Index[ID, Code, Thing], code Code, thing Thing,
) (api.Saved, error) {
	if err := index.Free(code); err != nil {
		return api.Saved{}, err
	}
	return e.insert(table, string(code), db.JSON{}, db.JSON{Of: thing})
}

func (e Edit) insert(table, code string, before, after db.JSON) (api.Saved, error) {
	return e.Change(before, after, `INSERT INTO `+table+` (id, code, fields) VALUES ($1, $2, $3)`, e.Op.ID, code, after)
}

// Replace stores a thing in place of the one with its code.
func Replace[ID ~int64, Code ~string, Thing any](
	e Edit, table string, index *ledger.Index[ID, Code, Thing], code Code, thing Thing,
) (api.Saved, error) {
	id, err := index.Find(code)
	if err != nil {
		return api.Saved{}, err
	}
	after := db.JSON{Of: thing}
	return e.Change(db.JSON{Of: index.Get(id)}, after, `UPDATE `+table+` SET fields = $2 WHERE id = $1`, id, after)
}

// AddBranch opens a branch.
func AddBranch(e Edit, branch api.Branch) (api.Saved, error) {
	return Add(e, "branches", &e.Branches, branch.Code, branch)
}

// EditBranch renames a branch.
func EditBranch(e Edit, branch api.Branch) (api.Saved, error) {
	return Replace(e, "branches", &e.Branches, branch.Code, branch)
}

// AddService adds a service.
func AddService(e Edit, service api.Service) (api.Saved, error) {
	return Add(e, "services", &e.Services, service.Code, service)
}

// EditService changes a service's name or list price.
func EditService(e Edit, service api.Service) (api.Saved, error) {
	return Replace(e, "services", &e.Services, service.Code, service)
}

// AddProduct puts a product on sale.
func AddProduct(e Edit, product api.Product) (api.Saved, error) {
	if err := e.checkCodes(product); err != nil {
		return api.Saved{}, err
	}
	product.Version = api.Version(e.Op.ID)
	return Add(e, "terms", &e.Products, product.Code, product)
}

// EditProduct adds new terms, and leaves the old ones to the packs sold on them.
func EditProduct(e Edit, product api.Product) (api.Saved, error) {
	old, err := e.Products.Find(product.Code)
	if err != nil {
		return api.Saved{}, err
	}
	if err := e.checkCodes(product); err != nil {
		return api.Saved{}, err
	}
	product.Version = api.Version(e.Op.ID)
	return e.insert("terms", string(product.Code), db.JSON{Of: e.Products.Get(old)}, db.JSON{Of: product})
}

func (e Edit) checkCodes(product api.Product) error {
	err := e.Branches.FindAll(product.Branches)
	for _, item := range product.Items {
		err = cmp.Or(err, e.Services.FindAll(item.Services))
	}
	return err
}

// AddGoods adds a good, with no stock.
func AddGoods(e Edit, goods api.Goods) (api.Saved, error) {
	if err := e.checkBarcode(goods); err != nil {
		return api.Saved{}, err
	}
	return Add(e, "goods", &e.Goods, goods.Code, goods)
}

// EditGoods changes a good, or retires it.
func EditGoods(e Edit, goods api.Goods) (api.Saved, error) {
	if err := e.checkBarcode(goods); err != nil {
		return api.Saved{}, err
	}
	return Replace(e, "goods", &e.Goods, goods.Code, goods)
}

func (e Edit) checkBarcode(goods api.Goods) error {
	for _, other := range e.Goods.All() {
		if goods.Barcode != "" && other.Barcode.Folded() == goods.Barcode.Folded() && other.Code != goods.Code {
			return api.NewProblem(api.CodeTaken, "%q has this barcode", other.Code)
		}
	}
	return nil
}

// AddBatch makes a batch of coupons.
func AddBatch(e Edit, batch api.Batch) (api.Saved, error) {
	if err := cmp.Or(e.Services.FindAll(batch.Services), e.Branches.FindAll(batch.Branches)); err != nil {
		return api.Saved{}, err
	}
	return Add(e, "batches", &e.Batches, batch.Code, batch)
}

// EditBatch changes how many more of a batch may be issued.
func EditBatch(e Edit, change api.EditBatch) (api.Saved, error) {
	batch := e.Batches.Get(e.Batches.ID(change.Code))
	batch.Total = change.Total
	batch.Stopped = change.Stopped
	return Replace(e, "batches", &e.Batches, change.Code, batch)
}

// EditSettings replaces the chain's settings.
func EditSettings(e Edit, settings api.Settings) (api.Saved, error) {
	after := db.JSON{Of: settings}
	return e.Change(db.JSON{Of: e.Settings}, after, `UPDATE chain SET settings = $1 WHERE id = 1`, after)
}
