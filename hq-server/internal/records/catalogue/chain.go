package catalogue

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/bojanz/currency"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger/calendar"
)

// CheckChain reports what is wrong with a chain that is about to be made.
func CheckChain(chain api.Chain) error {
	if strings.TrimSpace(string(chain.Name)) == "" || utf8.RuneCountInString(string(chain.Name)) > api.MaxName {
		return fmt.Errorf("the chain needs a name of 1 to %d characters", api.MaxName)
	}
	if _, known := currency.GetDigits(chain.Currency); !known {
		return fmt.Errorf("unknown currency %q: use a code such as CNY or USD", chain.Currency)
	}
	_, err := calendar.New(chain.Timezone, chain.Cutoff)
	return err
}

// AddChain stores the database's one chain.
func AddChain(tx *db.Tx, chain api.Chain) error {
	taken, err := tx.Exists(`SELECT 1 FROM chain`)
	if err != nil {
		return err
	}
	if taken {
		return errors.New("this database already holds a chain; nothing was changed")
	}
	return tx.Exec(
		`INSERT INTO chain (id, name, timezone, cutoff, currency, settings, edition, seed) VALUES (1, $1, $2, $3, $4, $5, $6, $7)`,
		chain.Name,
		chain.Timezone,
		chain.Cutoff,
		chain.Currency,
		db.JSON{Of: api.Settings{IdleLockMinutes: 15}},
		rand.Text(),
		rand.Text(),
	)
}
