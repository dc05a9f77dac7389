package members

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// freeNumber returns the wanted number, or refuses if someone has it. If none is wanted, it issues a
// new one.
func freeNumber(d *ledger.Draft, wanted api.CardNumber) (api.CardNumber, error) {
	if wanted != "" {
		if d.Holder(wanted).ID != 0 {
			return "", api.NewProblem(api.CardTaken, "another member has this card number")
		}
		return wanted, nil
	}
	// The number follows from the operation's key, so that a refill is issued the same one.
	for try := 0; ; try++ {
		issued := numberFrom(d.Seed.Derive(fmt.Sprintln("card", d.Op.Key, try)))
		if d.Holder(issued).ID == 0 {
			return issued, nil
		}
	}
}

// numberFrom makes a number that survives a spreadsheet: 12 digits and no leading zero.
// The last is a Luhn check digit, so one wrong digit is never another issued card.
func numberFrom(secret api.Secret) api.CardNumber {
	random := sha256.Sum256([]byte(secret))
	digits := fmt.Sprint(1e10 + binary.BigEndian.Uint64(random[:])%9e10)
	sum := 0
	for i, digit := range digits {
		n := int(digit-'0') * (2 - i%2)
		sum += n/10 + n%10
	}
	return api.CardNumber(fmt.Sprint(digits, (10-sum%10)%10))
}

func blockAt(at api.Instant, card api.CardNumber) db.Step {
	return db.Statement(`UPDATE cards SET blocked = $2 WHERE folded = $1`, card.Folded(), at)
}

// AddCard gives a member another card. No balance is touched.
func AddCard(e store.Edit, request api.NewCard) (api.AddedMember, error) {
	p, err := find(e, request.Card)
	if err != nil {
		return api.AddedMember{}, err
	}
	request.Number, err = journal.Look(e.Reading(), func(d *ledger.Draft) (api.CardNumber, error) {
		d.Op = e.Op
		return freeNumber(d, request.Number)
	})
	if err != nil {
		return api.AddedMember{}, err
	}
	steps := []db.Step{
		db.Statement(`INSERT INTO cards (folded, number, member_id) VALUES ($1, $2, $3)`, request.Number.Folded(), request.Number, p.ID),
		audited(e, request),
	}
	if request.Replace && p.Blocked == 0 {
		steps = append(steps, blockAt(e.Op.Received, request.Card))
	}
	_, err = p.save(e, steps...)
	return api.AddedMember{Verdict: e.Op.Verdict(), Card: request.Number}, err
}

// Block stops a card, such as one that was lost.
func Block(e store.Edit, request api.OnCard) (api.Saved, error) {
	p, err := find(e, request.Card)
	if err != nil {
		return api.Saved{}, err
	}
	// After a restore, someone may block the card again before the first block is refilled. The
	// earlier time then wins.
	lostEarlier := e.Op.Refill != nil && e.Op.Received < p.Blocked
	if p.Blocked != 0 && !lostEarlier {
		return api.Saved{}, api.NewProblem(api.CardBlocked, "this card is blocked already")
	}
	return p.save(e, blockAt(e.Op.Received, request.Card), audited(e, request))
}

// Unblock makes a card work again.
func Unblock(e store.Edit, request api.OnCard) (api.Saved, error) {
	p, err := find(e, request.Card)
	if err != nil {
		return api.Saved{}, err
	}
	if p.Blocked == 0 {
		return api.Saved{}, api.NewProblem(api.CardNotBlocked, "this card is not blocked")
	}
	return p.save(e, blockAt(0, request.Card), audited(e, request))
}
