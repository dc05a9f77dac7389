package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"sync/atomic"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/ledger/calendar"
)

// ErrNoChain means that the database has not been through `punchcard init`.
var ErrNoChain = errors.New("this database holds no chain")

// A Cache keeps the edition of the catalogue that was last asked for. Editions are random, not
// counted, so one that was rolled back can never be taken for a later one.
type Cache struct {
	last atomic.Pointer[ledger.Catalogue]
}

// Current is the catalogue as the transaction sees it.
func (c *Cache) Current(tx *db.Tx) (*ledger.Catalogue, error) {
	var edition api.Edition
	if _, err := tx.Get([]any{&edition}, `SELECT edition FROM chain WHERE id = 1`); err != nil {
		return nil, err
	}
	return c.At(tx, edition)
}

// At is [Cache.Current] for a caller that has just read the edition.
func (c *Cache) At(tx *db.Tx, edition api.Edition) (*ledger.Catalogue, error) {
	last := c.last.Load()
	if last != nil && last.Edition == edition {
		return last, nil
	}
	loaded, err := load(tx)
	if err != nil {
		return nil, err
	}
	c.last.Store(loaded)
	return loaded, nil
}

func load(tx *db.Tx) (*ledger.Catalogue, error) {
	c := &ledger.Catalogue{
		Branches: ledger.NewIndex[ledger.BranchID, api.BranchCode, api.Branch]("branch", api.UnknownBranch),
		Services: ledger.NewIndex[ledger.ServiceID, api.ServiceCode, api.Service]("service", api.UnknownService),
		Products: ledger.NewIndex[ledger.TermsID, api.ProductCode, api.Product]("product", api.UnknownProduct),
		Goods:    ledger.NewIndex[ledger.GoodsID, api.GoodsCode, api.Goods]("good", api.UnknownGoods),
		Batches:  ledger.NewIndex[ledger.TermsID, api.BatchCode, api.Batch]("batch of coupons", api.UnknownBatch),
		Staff:    ledger.NewIndex[ledger.StaffID, api.StaffCode, api.Staff]("member of staff", api.UnknownStaff),
		Tokens:   ledger.NewIndex[ledger.TokenID, api.TokenName, api.Token]("token or desk", api.UnknownToken),
	}
	err := tx.Run(
		db.Query(func(row db.Row) error {
			return row.Scan(
				&c.Chain.Name, &c.Chain.Timezone, &c.Chain.Cutoff, &c.Chain.Currency, &db.JSON{Of: &c.Settings}, &c.Edition,
				&c.Seed, &db.JSON{Of: &c.Recovery},
			)
		}, `SELECT name, timezone, cutoff, currency, settings, edition, seed, recovery FROM chain WHERE id = 1`),
		fill(&c.Branches, "branches"), fill(&c.Services, "services"), fill(&c.Products, "terms"),
		fill(&c.Goods, "goods"), fill(&c.Batches, "batches"), fill(&c.Staff, "staff"), fill(&c.Tokens, "tokens"),
	)
	if err != nil {
		return nil, fmt.Errorf("reading the catalogue: %w", err)
	}
	if c.Edition == "" {
		return nil, ErrNoChain
	}
	c.Calendar, err = calendar.New(c.Chain.Timezone, c.Chain.Cutoff)
	return c, err
}

func fill[ID ~int64, Code ~string, Thing any](index *ledger.Index[ID, Code, Thing], table string) db.Step {
	return db.Query(func(row db.Row) error {
		var id ID
		var code Code
		var thing Thing
		err := row.Scan(&id, &code, &db.JSON{Of: &thing})
		index.Add(id, code, thing)
		return err
	}, `SELECT id, code, fields FROM `+table+` ORDER BY id`)
}

// NewEdition is the step that has every HQ process and every desk read the catalogue again.
func NewEdition() db.Step {
	return db.Statement(`UPDATE chain SET edition = $1 WHERE id = 1`, rand.Text())
}

// SaveRecovery is the step that stores a recovery, and begins a new edition. The recovery is part of
// the catalogue so that every operation can check it without a query.
func SaveRecovery(state ledger.Recovery) db.Step {
	return db.Statement(`UPDATE chain SET recovery = $1, edition = $2 WHERE id = 1`, db.JSON{Of: state}, rand.Text())
}
