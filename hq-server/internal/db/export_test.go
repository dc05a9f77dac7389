package db

// Texts is the SQL that a bulk step sends to each engine.
type Texts struct{ SQLiteOne, SQLiteEight, Postgres string }

// TextsOf takes a bulk step of at least one row.
func TextsOf(step Step) Texts {
	return Texts{SQLiteOne: step.spread.single, SQLiteEight: step.spread.stacked, Postgres: step.spread.forArrays(step.args[0])}
}
