package importer

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/BurntSushi/toml"

	"example.com/punchcard/client/importer/cell"
	"example.com/punchcard/client/importer/wording"
)

// A Field is what a column holds.
type Field string

// The fields. Only the card is required.
const (
	Card      Field = "card"
	Name      Field = "name"
	FirstName Field = "first_name"
	LastName  Field = "last_name"
	Phone     Field = "phone"
	Product   Field = "product"
	Service   Field = "service"
	Total     Field = "total"
	Left      Field = "left"
	Used      Field = "used"
	Paid      Field = "paid"
	Expires   Field = "expires"
	Branch    Field = "branch"
	Wallet    Field = "wallet"
	Bonus     Field = "bonus"
	Points    Field = "points"
	Status    Field = "status"
)

var (
	fields = []Field{
		Card, Name, FirstName, LastName, Phone, Product, Service, Total, Left, Used, Paid, Expires, Branch, Wallet, Bonus, Points, Status,
	}
	numericFields = []Field{Total, Left, Used, Paid, Wallet, Bonus, Points}
)

// A Mapping names a field's column by its header or its letter. An empty name
// leaves the field out.
type Mapping map[Field]string

func (m Mapping) check() error {
	for field := range m {
		if !slices.Contains(fields, field) {
			return wording.Say("file.unknown_field", "Value", field, "Fields", fields)
		}
	}
	return nil
}

// A knownName is a name that tills give to a column.
type knownName struct {
	field Field
	rank  int // its place in the field's list in columns.toml, from 1. The lowest wins.
}

//go:embed columns.toml
var columnNames string

// knownNames is keyed by [lettersOf] each name. It is built when an import first needs it.
var knownNames = sync.OnceValue(func() map[string]knownName {
	var lists map[Field]string
	if _, err := toml.Decode(columnNames, &lists); err != nil {
		panic(err)
	}
	known := map[string]knownName{}
	for field, list := range lists {
		for rank, name := range strings.Split(list, ",") {
			known[lettersOf(name)] = knownName{field, rank + 1}
		}
	}
	return known
})

// units matches a unit or a hint in a header, such as (元) or [USD]. Other text in brackets is
// kept, because it can change the meaning: 余额 is the wallet, but 余额(赠送) is its bonus.
var units = regexp.MustCompile(`[(\[【/](单位:?)?(元|次|分|点|堂|必填|选填|required|optional|rmb|nt\$|hk\$|[a-z]{3}|\p{Sc}|[ymd年月日/.-]+)([)\]】]|$)`)

// lettersOf keeps only a header's letters and digits, folded: "CARD_NO." gives "cardno".
func lettersOf(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, units.ReplaceAllString(cell.Fold(header), ""))
}

var han = regexp.MustCompile(`\p{Han}+`)

// recognise finds the field that a header names, if any. A header in both languages, such
// as "卡号 Card No", is recognised if both halves name the same field.
func recognise(header string) knownName {
	letters := lettersOf(header)
	if known, found := knownNames()[letters]; found {
		return known
	}
	chinese := knownNames()[han.FindString(letters)]
	english := knownNames()[han.ReplaceAllString(letters, "")]
	if chinese.field != english.field {
		return knownName{}
	}
	return chinese
}
