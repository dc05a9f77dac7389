package members

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mozillazg/go-pinyin"
	"golang.org/x/text/unicode/norm"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// SearchKeysOf lists the keys by which a member is found. A search matches the start of a key. The
// keys are the name from each word or Chinese character on, its pinyin initials, and the phone number
// both forwards and backwards.
func SearchKeysOf(member api.NewMember) []string {
	const mostOfName, mostOfPhone = 5, 2 // a phone's second key skips its country code
	keys := slices.Concat(tails(string(member.Name), mostOfName), tails(string(member.Phone), mostOfPhone))
	if digits := member.Phone.Digits(); digits != "" {
		keys = append(keys, digits, backwards(digits))
	}
	// A surname may have several readings: 曾 is Zeng as a name, and céng in the dictionary.
	readings := pinyin.Pinyin(string(member.Name), pinyin.Args{Style: pinyin.FirstLetter, Heteronym: true})
	if len(readings) > 0 {
		given := strings.Join(pinyin.LazyPinyin(string(member.Name), pinyin.Args{Style: pinyin.FirstLetter})[1:], "")
		for _, surname := range readings[0] {
			keys = append(keys, surname+given)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// tails is the text from the start of each word on: "Ann Lee" gives "annlee" and "lee".
func tails(text string, most int) (tails []string) {
	text = norm.NFKC.String(text)
	between := true
	for i, letter := range text {
		inWord := unicode.IsLetter(letter) || unicode.IsDigit(letter)
		if inWord && (between || unicode.Is(unicode.Han, letter)) && len(tails) < most {
			tails = append(tails, fold(text[i:]))
		}
		between = !inWord
	}
	return tails
}

// fold is the form in which a search compares text: only letters and digits, in lower case.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(text))
}

// backwards turns a phone number round, so that its end can be found as a prefix. It
// begins with a mark, so that it matches only a search that is turned round too.
func backwards(text string) string {
	letters := []rune(text)
	slices.Reverse(letters)
	return "<" + string(letters)
}

// A Range is the keys from one text up to another.
type Range struct{ From, To string }

// RangesOf is the keys that a search matches: those that start with it, and phone numbers that end with it.
func RangesOf(search api.Name) (start, end Range) {
	text := fold(string(search))
	if text == "" {
		return start, end
	}
	last := string(unicode.MaxRune)
	return Range{text, text + last}, Range{backwards(text), backwards(text) + last}
}

// StoreDetails is the steps that store a member's name and phone number, their search keys and a new
// version.
func StoreDetails(id ledger.MemberID, details api.NewMember, by ledger.OperationID) []db.Step {
	steps := []db.Step{
		db.Statement(`UPDATE members SET name = $2, phone = $3, version = $4 WHERE id = $1`, id, details.Name, details.Phone, by),
		db.Statement(`DELETE FROM search_terms WHERE member_id = $1`, id),
	}
	for _, key := range SearchKeysOf(details) {
		steps = append(steps, db.Statement(`INSERT INTO search_terms VALUES ($1, $2)`, key, id))
	}
	return steps
}
