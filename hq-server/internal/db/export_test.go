package db

// Texts is the SQL that a bulk step sends to each engine.
type Texts struct{ SQLiteOne, SQLiteEight, Postgres string }

// TextsOf takes a bulk step of at least one row.
func TextsOf(step Step) Texts {
	return Texts{SQLiteOne: step.bulk.single, SQLiteEight: step.bulk.stacked, Postgres: step.bulk.forPostgres(step.args[0])}
}
