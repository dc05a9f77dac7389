package store

import "example.com/punchcard/hq-server/api"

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
