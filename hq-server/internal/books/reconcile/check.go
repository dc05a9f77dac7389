package reconcile

import (
	"fmt"
	"strings"

	"example.com/punchcard/hq-server/internal/db"
)

// A check compares figures that are stored with the same figures computed another way.
type check struct {
	figures []figure
	// rows is a query with a row for each thing that is checked. Its columns lot, operation
	// and subject say what that is, and those that do not apply are 0 or empty.
	rows string
}

// A figure is what a difference is called, and the two columns of a check's rows that must be equal.
type figure struct{ name, stored, computed string }

// sql is the query for the rows in which any figure differs.
func (c check) sql() string {
	var stored, computed []string
	for _, figure := range c.figures {
		stored = append(stored, figure.stored)
		computed = append(computed, figure.computed)
	}
	return fmt.Sprintf(
		`SELECT lot, operation, subject, %[1]s, %[2]s FROM (%[3]s) AS checked WHERE (%[1]s) <> (%[2]s) ORDER BY lot, operation, subject`,
		strings.Join(stored, ", "), strings.Join(computed, ", "), c.rows,
	)
}

// run adds a finding for each figure that differs.
func (f *findings) run(tx *db.Tx, checks ...check) error {
	for _, c := range checks {
		if err := tx.Run(db.Query(func(row db.Row) error { return f.addRow(c, row) }, c.sql())); err != nil {
			return fmt.Errorf("checking %q: %w", c.figures[0].name, err)
		}
	}
	return nil
}

func (f *findings) addRow(c check, row db.Row) error {
	var found finding
	values := make([]int64, 2*len(c.figures))
	fields := []any{&found.lot, &found.operation, &found.Subject}
	for i := range values {
		fields = append(fields, &values[i])
	}
	if err := row.Scan(fields...); err != nil {
		return err
	}
	stored := values[:len(c.figures)]
	computed := values[len(c.figures):]
	for i, figure := range c.figures {
		found.Figure = figure.name
		found.Stored = stored[i]
		found.Computed = computed[i]
		f.add(found)
	}
	return nil
}
