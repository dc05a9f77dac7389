// Package members keeps members and their cards, and looks them up.
package members

import (
	"crypto/rand"
	"fmt"
	"math/big"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/catalogue"
	"example.com/punchcard/hq-server/internal/db"
)

// Add makes a member with one card.
func Add(e catalogue.Edit, member api.NewMember) (api.AddedMember, error) {
	card := member.Card
	for taken := true; taken; {
		var err error
		if member.Card == "" {
			if card, err = newNumber(); err != nil {
				return api.AddedMember{}, err
			}
		}
		if taken, err = e.Tx.Exists(`SELECT 1 FROM cards WHERE folded = $1`, card.Folded()); err != nil {
			return api.AddedMember{}, err
		}
		if taken && member.Card != "" {
			return api.AddedMember{}, api.NewProblem(api.CardTaken, "another member has this card number")
		}
	}
	return api.AddedMember{Verdict: e.Op.Verdict(), Card: card}, e.Tx.Run(
		db.Statement(`INSERT INTO members VALUES ($1, $2, $3, $4, $5)`, e.Op.ID, e.Op.Key, member.Name, member.Phone, searchText(member)),
		db.Statement(`INSERT INTO cards VALUES ($1, $2, $3)`, card.Folded(), card, e.Op.ID),
	)
}

// newNumber survives a spreadsheet: 12 digits and no leading zero. The last is
// a Luhn check digit, so one wrong digit is never another issued card.
func newNumber() (api.CardNumber, error) {
	random, err := rand.Int(rand.Reader, big.NewInt(9e10))
	if err != nil {
		return "", err
	}
	digits := fmt.Sprint(1e10 + random.Int64())
	sum := 0
	for i, digit := range digits {
		n := int(digit-'0') * (2 - i%2)
		sum += n/10 + n%10
	}
	return api.CardNumber(fmt.Sprint(digits, (10-sum%10)%10)), nil
}
