package importer

import (
	"fmt"
	"strings"
	"unicode"

	"example.com/punchcard/client/importer/cell"
	"example.com/punchcard/hq-server/api"
)

// A nameKey is the form in which names are compared: folded, and without spaces or a final full stop.
type nameKey string

func keyOf[Text ~string](name Text) nameKey {
	return nameKey(strings.TrimRight(strings.ReplaceAll(cell.Fold(string(name)), " ", ""), ".。"))
}

// A shelf holds the branches, the services or the products: those that HQ has, and
// those that only the file names.
type shelf[Code ~string, Thing any] struct {
	things map[Code]*Thing
	named  map[nameKey][]Code // by name, and also by code
	absent map[Code]bool      // not at HQ
	wanted map[Code]bool      // not at HQ, and needed by a member who will be imported
}

func newShelf[Code ~string, Thing api.Listed[Code]](things []Thing) shelf[Code, Thing] {
	s := shelf[Code, Thing]{
		things: map[Code]*Thing{},
		named:  map[nameKey][]Code{},
		absent: map[Code]bool{},
		wanted: map[Code]bool{},
	}
	for _, thing := range things {
		code, name := thing.Label()
		s.things[code] = &thing
		s.named[keyOf(name)] = append(s.named[keyOf(name)], code)
	}
	// Codes go in second, so that a thing with that name is found before a thing with that code.
	for _, thing := range things {
		code, name := thing.Label()
		if keyOf(code) != keyOf(name) {
			s.named[keyOf(code)] = append(s.named[keyOf(code)], code)
		}
	}
	return s
}

// add shelves a thing that HQ lacks, under a code made from its name. "South Gate" gets
// South-Gate, or South-Gate-2 if that is taken.
func (s shelf[Code, Thing]) add(name api.Name, thing func(Code) Thing) Code {
	words := strings.FieldsFunc(string(name), func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	base := fmt.Sprintf("%.*s", api.MaxNumber-8, strings.Join(words, "-"))
	code := Code(base)
	for n := 2; s.things[code] != nil; n++ {
		code = Code(fmt.Sprint(base, "-", n))
	}
	s.things[code] = new(thing(code))
	s.named[keyOf(name)] = append(s.named[keyOf(name)], code)
	s.absent[code] = true
	return code
}

func (s shelf[Code, Thing]) findOrAdd(name api.Name, thing func(Code) Thing) Code {
	if codes := s.named[keyOf(name)]; len(codes) > 0 {
		return codes[0]
	}
	return s.add(name, thing)
}

// want appends a thing that HQ lacks to the list, unless it is there already, and returns
// the thing. It returns nil for a thing that HQ has.
func (s shelf[Code, Thing]) want(code Code, list *[]*Thing) *Thing {
	if !s.absent[code] {
		return nil
	}
	if !s.wanted[code] {
		s.wanted[code] = true
		*list = append(*list, s.things[code])
	}
	return s.things[code]
}
