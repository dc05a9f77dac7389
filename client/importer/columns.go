package importer

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"
	"github.com/xuri/excelize/v2"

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

type knownName struct {
	field Field
	rank  int
}

//go:embed columns.toml
var columnNames string

var knownNames = func() map[string]knownName {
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
}()

// Other brackets can change the meaning, as in 余额(赠送).
var units = regexp.MustCompile(`[(\[【/](单位:?)?(元|次|分|点|堂|必填|选填|required|optional|rmb|nt\$|hk\$|[a-z]{3}|\p{Sc}|[ymd年月日/.-]+)([)\]】]|$)`)

func lettersOf(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, units.ReplaceAllString(cell.Fold(header), ""))
}

var han = regexp.MustCompile(`\p{Han}+`)

// recognise also takes a header in both languages, if the two agree.
func recognise(header string) knownName {
	letters := lettersOf(header)
	if known, is := knownNames[letters]; is {
		return known
	}
	chinese := knownNames[han.FindString(letters)]
	english := knownNames[han.ReplaceAllString(letters, "")]
	if chinese.field != english.field {
		return knownName{}
	}
	return chinese
}

// A header is a table's column names, and the column of each field that it has.
type header struct {
	row     int
	names   []string
	columns map[Field]int
	doubt   error // why it cannot be used, should it turn out to be the header
}

func readHeader(row int, names []string, mapping Mapping) header {
	h := header{row: row, names: names, columns: map[Field]int{}}
	mapped := map[int]bool{}
	for field, name := range mapping {
		if column := find(names, name); column >= 0 {
			h.columns[field] = column
			mapped[column] = true
		} else if name != "" {
			h.doubt = wording.Say("file.unknown_column", "Value", name, "Columns", strings.Join(names, ", "))
		}
	}
	ranks := map[Field]int{}
	twice := map[Field]bool{}
	for column, name := range names {
		known := recognise(name)
		if _, chosen := mapping[known.field]; chosen || mapped[column] || known.field == "" {
			continue
		}
		if best := ranks[known.field]; best == 0 || known.rank <= best {
			h.columns[known.field] = column
			ranks[known.field] = known.rank
			twice[known.field] = known.rank == best
		}
	}
	for _, field := range fields {
		if twice[field] {
			h.doubt = wording.Say("file.column_twice", "Value", h.name(field), "Field", field, "Letter", letter(h.columns[field]))
		}
	}
	return h
}

func find(names []string, wanted string) int {
	if wanted == "" {
		return -1
	}
	if column := slices.IndexFunc(names, func(name string) bool { return cell.Fold(name) == cell.Fold(wanted) }); column >= 0 {
		return column
	}
	if number, err := excelize.ColumnNameToNumber(wanted); err == nil && number <= len(names) {
		return number - 1
	}
	return -1
}

func letter(column int) string {
	name, _ := excelize.ColumnNumberToName(column + 1) // a table has far fewer columns than a sheet can
	return name
}

func (h header) has(field Field) bool {
	_, has := h.columns[field]
	return has
}

// hasPacks reports whether the file says what is left of any.
func (h header) hasPacks() bool { return h.has(Left) || h.has(Used) && h.has(Total) }

func (h header) name(field Field) string { return h.cell(h.names, field) }

func (h header) cell(cells []string, field Field) string {
	if column, has := h.columns[field]; has && column < len(cells) {
		return cells[column]
	}
	return ""
}
