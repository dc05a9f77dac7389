package catalogue

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// Add stores a thing under a new code.
func Add[ID ~int64, Code ~string, Thing any](
	e store.Edit, table string, index *ledger.Index[ID, Code, Thing], code Code, thing Thing,
) (api.Saved, error) {
	if err := index.Free(code); err != nil {
		return api.Saved{}, err
	}
	return insert(e, table, string(code), db.JSON{}, db.JSON{Of: thing})
}

func insert(e store.Edit, table, code string, before, after db.JSON) (api.Saved, error) {
	return e.Change(before, after, `INSERT INTO `+table+` (id, code, fields) VALUES ($1, $2, $3)`, e.Op.ID, code, after)
}

// Replace stores a thing in place of the one with its code.
func Replace[ID ~int64, Code ~string, Thing any](
	e store.Edit, table string, index *ledger.Index[ID, Code, Thing], code Code, thing Thing,
) (api.Saved, error) {
	id, err := index.Find(code)
	if err != nil {
		return api.Saved{}, err
	}
	after := db.JSON{Of: thing}
	return e.Change(db.JSON{Of: index.Get(id)}, after, `UPDATE `+table+` SET fields = $2 WHERE id = $1`, id, after)
}

// AddBranch opens a branch.
func AddBranch(e store.Edit, branch api.Branch) (api.Saved, error) {
	return Add(e, "branches", &e.Branches, branch.Code, branch)
}

// EditBranch renames a branch.
func EditBranch(e store.Edit, branch api.Branch) (api.Saved, error) {
	return Replace(e, "branches", &e.Branches, branch.Code, branch)
}

// AddService adds a service.
func AddService(e store.Edit, service api.Service) (api.Saved, error) {
	return Add(e, "services", &e.Services, service.Code, service)
}

// EditService changes a service's name or list price.
func EditService(e store.Edit, service api.Service) (api.Saved, error) {
	return Replace(e, "services", &e.Services, service.Code, service)
}

// AddProduct puts a product on sale.
func AddProduct(e store.Edit, product api.Product) (api.Saved, error) {
	if err := checkCodes(e, product); err != nil {
		return api.Saved{}, err
	}
	product.Version = api.Version(e.Op.ID)
	return Add(e, "terms", &e.Products, product.Code, product)
}

// EditProduct adds new terms, and leaves the old ones to the packs sold on them.
func EditProduct(e store.Edit, product api.Product) (api.Saved, error) {
	old, err := e.Products.Find(product.Code)
	if err != nil {
		return api.Saved{}, err
	}
	if err := checkCodes(e, product); err != nil {
		return api.Saved{}, err
	}
	product.Version = api.Version(e.Op.ID)
	return insert(e, "terms", string(product.Code), db.JSON{Of: e.Products.Get(old)}, db.JSON{Of: product})
}

func checkCodes(e store.Edit, product api.Product) error {
	if err := e.Branches.FindAll(product.Branches); err != nil {
		return err
	}
	for _, item := range product.Items {
		if err := e.Services.FindAll(item.Services); err != nil {
			return err
		}
	}
	return nil
}

// AddGoods adds a good, with no stock.
func AddGoods(e store.Edit, goods api.Goods) (api.Saved, error) {
	if err := checkBarcode(e, goods); err != nil {
		return api.Saved{}, err
	}
	return Add(e, "goods", &e.Goods, goods.Code, goods)
}

// EditGoods changes a good, or retires it.
func EditGoods(e store.Edit, goods api.Goods) (api.Saved, error) {
	if err := checkBarcode(e, goods); err != nil {
		return api.Saved{}, err
	}
	return Replace(e, "goods", &e.Goods, goods.Code, goods)
}

func checkBarcode(e store.Edit, goods api.Goods) error {
	for _, other := range e.Goods.All() {
		if goods.Barcode != "" && other.Barcode.Folded() == goods.Barcode.Folded() && other.Code != goods.Code {
			return api.NewProblem(api.CodeTaken, "%q has this barcode", other.Code)
		}
	}
	return nil
}

// AddBatch makes a batch of coupons.
func AddBatch(e store.Edit, batch api.Batch) (api.Saved, error) {
	if err := e.Services.FindAll(batch.Services); err != nil {
		return api.Saved{}, err
	}
	if err := e.Branches.FindAll(batch.Branches); err != nil {
		return api.Saved{}, err
	}
	return Add(e, "batches", &e.Batches, batch.Code, batch)
}

// EditBatch changes how many more of a batch may be issued.
func EditBatch(e store.Edit, change api.EditBatch) (api.Saved, error) {
	batch := e.Batches.Get(e.Batches.ID(change.Code))
	batch.Total = change.Total
	batch.Stopped = change.Stopped
	return Replace(e, "batches", &e.Batches, change.Code, batch)
}

// EditSettings replaces the chain's settings.
func EditSettings(e store.Edit, settings api.Settings) (api.Saved, error) {
	after := db.JSON{Of: settings}
	return e.Change(db.JSON{Of: e.Settings}, after, `UPDATE chain SET settings = $1 WHERE id = 1`, after)
}
