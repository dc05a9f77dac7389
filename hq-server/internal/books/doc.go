// Package books holds the readers of the ledger: daily totals, statements, reports,
// the manager's day, the event feed, and the checks that the books add up.
package books
