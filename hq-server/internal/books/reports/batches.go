package reports

import (
	"fmt"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// Batches counts each batch's coupons.
func Batches(r store.Reading, _ api.Nothing) (api.Page[api.BatchCount], error) {
	counts := map[ledger.TermsID]api.BatchCount{}
	err := r.Tx.Run(db.Query(func(row db.Row) error {
		var batch ledger.TermsID
		var count api.BatchCount
		err := row.Scan(&batch, &count.Issued, &count.Used)
		counts[batch] = count
		return err
	}, `SELECT terms_id, SUM(issued), SUM(issued - remaining) FROM lots WHERE ref >= $1 AND ref < $2 AND kind = 'coupon' GROUP BY terms_id`,
		api.CouponPrefix, api.CouponPrefix+"~"))
	if err != nil {
		return api.Page[api.BatchCount]{}, fmt.Errorf("counting coupons: %w", err)
	}
	page := api.Page[api.BatchCount]{Items: []api.BatchCount{}}
	for _, batch := range r.Batches.All() {
		count := counts[r.Batches.ID(batch.Code)]
		count.Batch = batch
		if !batch.Stopped {
			count.Left = max(0, batch.Total-count.Issued)
		}
		page.Items = append(page.Items, count)
	}
	return page, nil
}
