package db

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/pressly/goose/v3"
)

// A migration named 0001_name.sql is for both engines; 0001_name.postgres.sql
// and 0001_name.sqlite3.sql are each for one.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

func migrate(ctx context.Context, pool *sql.DB, dialect goose.Dialect, words *strings.Replacer, options ...goose.ProviderOption) error {
	migrations, err := migrationsFor(dialect, words)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, pool, nil, append(options, goose.WithGoMigrations(migrations...))...)
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("opening the database: %w", err)
	}
	if stored > known {
		return fmt.Errorf("the database is from a newer Punchcard (format %d; this one knows %d); nothing was changed", stored, known)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("opening the database: %w", err)
	}
	return nil
}

func migrationsFor(dialect goose.Dialect, words *strings.Replacer) (migrations []*goose.Migration, err error) {
	names, err := fs.Glob(migrationFiles, "migrations/*.sql")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		onlyFor := path.Ext(strings.TrimSuffix(name, ".sql"))
		if onlyFor != "" && onlyFor != "."+string(dialect) {
			continue
		}
		version, err := goose.NumericComponent(name)
		if err != nil {
			return nil, err
		}
		script, err := migrationFiles.ReadFile(name)
		if err != nil {
			return nil, err
		}
		up := &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, words.Replace(string(script)))
			return err
		}}
		migrations = append(migrations, goose.NewGoMigration(version, up, nil))
	}
	return migrations, nil
}
