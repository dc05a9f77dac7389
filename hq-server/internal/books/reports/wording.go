package reports

import (
	"embed"
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/language"
)

//go:embed *.toml
var files embed.FS

var messages = language.Load(files)

// A messageID names a message in en.toml and zh.toml, such as "column.card".
type messageID string

// say is a message in the language that the report was asked for.
func (s *sheet) say(id messageID) api.Cell {
	text, found := s.said[id]
	if !found {
		text = messages.Say(language.Language(s.query.Lang), string(id))
		s.said[id] = text
	}
	return word(text)
}

// term translates one of the ledger's own words by its name: the cause "sold" is the message
// "term.sold". A name that has no message, such as a way of paying that is new, is shown
// as it is in both languages, with spaces for its underscores.
func term[Text ~string](s *sheet, name Text) api.Cell {
	text, found := s.translated[string(name)]
	if !found {
		text = messages.Say(language.Language(s.query.Lang), "term."+string(name))
		if text == "" {
			text = strings.ReplaceAll(string(name), "_", " ")
		}
		s.translated[string(name)] = text
	}
	return word(text)
}

// A mark is something that may be true of a row, such as that it was reversed.
type mark struct {
	id      messageID
	applies bool
}

// marks lists the marks that apply, as in "reversed, late".
func (s *sheet) marks(all ...mark) api.Cell {
	var said []string
	for _, m := range all {
		if m.applies {
			said = append(said, s.say(m.id).Text)
		}
	}
	return word(strings.Join(said, ", "))
}
