// Package records holds what HQ keeps with plain SQL because it is not value: the
// catalogue, members and their cards, and what an import has brought in.
package records
